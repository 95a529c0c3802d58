"""The file plugin, for the one kind of zone that is evaluated: one that holds no name but its own."""

import re
from collections.abc import Iterator
from functools import partial

from .....module_utils.formats.corefile.parser import Directive
from .....module_utils.formats.corefile.routing import Block
from ....model.messages import Decision
from ....model.names import longest_match
from .. import arguments, words
from ..facts import ClusterFacts
from ..outcomes import Handler, Outcome, step_of
from ..plugin import Plugin
from .back_ends import unseen_data

_APEX_RECORD = re.compile(r"(@|\.)?\s+(?:(?:\d\w*|IN)\s+){0,2}(SOA|NS)\s.*", re.IGNORECASE)


class FileDecision(Decision):
    APEX = "coredns.file-apex"
    EMPTY = "coredns.file-empty"
    FALLS_THROUGH = "coredns.file-falls-through"


def _handler(directive: Directive, block: Block, cluster: ClusterFacts) -> Handler:
    zones = words.zones_after(1, directive, block)
    path = words.path_of("".join(directive.args[:1]), block)
    types = _apex_types(cluster.files.get(path, ""))
    if "SOA" not in types:
        return unseen_data(directive, zones)

    def run(query: Outcome) -> Iterator[Outcome]:
        zone = longest_match(query.name, zones)
        if not zone:
            yield query
        elif query.name == zone and query.type in ("SOA", "NS"):
            yield query.ends(
                "static" if query.type in types else "nodata", step_of(directive, FileDecision.APEX, path=path)
            )
        elif longest_match(query.name, words.fallthrough(directive)):
            yield query.after(step_of(directive, FileDecision.FALLS_THROUGH, path=path))
        else:
            yield query.ends("nxdomain", step_of(directive, FileDecision.EMPTY, path=path))

    return run


def _apex_types(text: str) -> set[str]:
    """Nothing if the zone has any other record."""
    joined = re.sub(r"\([^()]*\)", " ", re.sub(r";.*", "", text))
    lines = [line for line in joined.splitlines() if line.strip() and not line.startswith(("$TTL", "$ORIGIN"))]
    records = [record for record in map(_APEX_RECORD.fullmatch, lines) if record]
    return {record[2].upper() for record in records} if len(records) == len(lines) else set()


PLUGIN = Plugin(
    "file",
    forms={"": arguments.SOME},
    handlers=lambda block, cluster: [_handler(directive, block, cluster) for directive in block.named("file")],
    zones=partial(words.zones_after, 1),
)
