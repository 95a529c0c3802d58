"""The acl plugin: the first line that fits the name, the type and the asker decides."""

from collections.abc import Iterator
from dataclasses import replace

from ....module_utils.formats.corefile.parser import Directive
from ...model.routing import Block, zones_in
from . import words
from .clients import ANYONE, split, subnet
from .outcomes import End, Outcome

_ACTIONS: dict[str, tuple[End, str]] = {
    "block": ("refused", "refuses the question"),
    "filter": ("nodata", "gives an empty answer"),
    "drop": ("dropped", "drops the question without a reply"),
}


def sections(line: Directive) -> list[tuple[str, list[str]]]:
    """Each `type` or `net` with its words. Words before the first come under ""."""
    found: list[tuple[str, list[str]]] = [("", [])]
    for word in line.args:
        if word.lower() in ("type", "net"):
            found.append((word.lower(), []))
        else:
            found[-1][1].append(word)
    return found


def listed(line: Directive, section: str) -> list[str]:
    return [word for name, found in sections(line) if name == section for word in found] or ["*"]


class Acl:
    def __init__(self, block: Block) -> None:
        self.lines = words.ZoneIndex(
            (zones_in(acl.args) or block.zones, replace(line, name="acl", args=(line.name, *line.args)))
            for acl in block.named("acl")
            for line in words.options(acl)
        )

    def __call__(self, query: Outcome) -> Iterator[Outcome]:
        for line in self.lines.holding(query.name):
            if {"*", query.type}.isdisjoint(listed(line, "type")):
                continue
            nets = listed(line, "net")
            subnets = [found for found in map(subnet, nets) if found]
            if "*" not in nets and len(subnets) < len(nets):
                yield query.ends("unknown", line, f"We can't tell which askers {' '.join(nets)} stands for.")
                return
            inside, others = split(query.client, ANYONE if "*" in nets else subnets)
            whom = "anyone" if "*" in nets else " or ".join(nets)
            if inside and (action := _ACTIONS.get(line.args[0].lower())):
                yield replace(query, client=inside).ends(action[0], line, f"From {whom}, acl {action[1]}.")
            elif inside:
                yield replace(query, client=inside).after(line, f"From {whom}, acl allows the question.")
            if not others:
                return
            query = replace(query, client=others)
        yield query
