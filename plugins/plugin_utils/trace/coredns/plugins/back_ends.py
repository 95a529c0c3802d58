"""Plugins that answer from data of their own, which no input shows."""

from collections.abc import Callable, Iterator
from functools import partial

from .....module_utils.formats.corefile.parser import Directive
from .....module_utils.formats.corefile.routing import Block, zones_in
from ....model.messages import message
from ....model.names import ROOT, longest_match
from .. import words
from ..facts import ClusterFacts
from ..outcomes import CommonDecision, Handler, Outcome, step_of
from ..plugin import Plugin


def unseen_data(directive: Directive, zones: tuple[str, ...]) -> Handler:
    def run(query: Outcome) -> Iterator[Outcome]:
        zone = longest_match(query.name, zones)
        where = message("coredns.any-name") if zone == ROOT else zone or ""
        step = step_of(directive, CommonDecision.UNSEEN_DATA, plugin=directive.name, zone=where)
        yield query.ends("unknown", step) if zone else query

    return run


def _back_end(name: str, zones: Callable[[Directive, Block], tuple[str, ...]], since: str = "") -> Plugin:
    def handlers(block: Block, cluster: ClusterFacts) -> list[Handler]:
        return [unseen_data(directive, zones(directive, block)) for directive in block.named(name)]

    return Plugin(name, releases=since, handlers=handlers, zones=zones)


def _cloud_zones(part: int, directive: Directive, block: Block) -> tuple[str, ...]:
    """Each argument joins a zone and the cloud's own names for it with colons."""
    return zones_in(word.split(":")[part] for word in directive.args)


ROUTE53 = _back_end("route53", partial(_cloud_zones, 0))
AZURE = _back_end("azure", partial(_cloud_zones, -1), ">=1.6.2")
CLOUDDNS = _back_end("clouddns", partial(_cloud_zones, 0), ">=1.6.3")
AUTO = _back_end("auto", partial(words.zones_after, 0))
SECONDARY = _back_end("secondary", partial(words.zones_after, 0))
ETCD = _back_end("etcd", partial(words.zones_after, 0))
ERRATIC = _back_end("erratic", lambda directive, block: (ROOT,))
NOMAD = _back_end("nomad", lambda directive, block: zones_in(directive.args[:1] or ["service.nomad"]), ">=1.13.0")
