"""A directive's options and zones, as CoreDNS's plugins read them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from ....module_utils.dns.addresses import is_within
from ....module_utils.formats.corefile.parser import Directive
from ....module_utils.formats.corefile.routing import Block, zones_in
from ...model.addresses import parse_address
from ...model.names import ROOT

T = TypeVar("T")
_TYPES = {4: "A", 6: "AAAA"}
# These read one argument, and take the next word on the line for another option.
_TAKE_ONE = {
    "forward": ("max_fails", "max_concurrent", "max_connect_attempts", "max_idle_conns", "max_age", "expire", "policy",
                "tls_servername", "read_timeout", "doh_method", "source_address"),
    "grpc": ("policy", "tls_servername"),
    "template": ("rcode",),
}  # fmt: skip


def options(directive: Directive, *names: str) -> list[Directive]:
    """Those with one of the names, or all. A closing brace on an option's line is one more argument to CoreDNS."""
    lines = list(directive.children)
    if lines and directive.span.closing and not directive.span.closing.starts_line and not lines[-1].span.closing:
        lines[-1] = replace(lines[-1], args=(*lines[-1].args, "}"))
    found = []
    for line in lines:
        while line.name in _TAKE_ONE.get(directive.name, ()) and len(line.args) > 1:
            found.append(replace(line, args=line.args[:1]))
            line = replace(line, name=line.args[1], args=line.args[2:])
        found.append(line)
    return [line for line in found if line.name != "}" and (not names or line.name in names)]


def closed_options(directive: Directive) -> list[Directive]:
    """Those without a placeholder."""
    return [line for line in options(directive) if not is_open(line.name, *line.args)]


def values(directive: Directive, name: str) -> list[str]:
    """The arguments of every option of that name."""
    return [word for option in options(directive, name) for word in option.args]


def is_open(*texts: str) -> bool:
    """Whether any holds a placeholder whose value is not known."""
    return any(re.search(r"\{[$%]|\$\{[a-z_]|__pillar__", text, re.IGNORECASE) for text in texts)


def zones_after(skipped: int, directive: Directive, block: Block) -> tuple[str, ...]:
    """The zones that follow so many other arguments, or else the block's."""
    return zones_in(directive.args[skipped:]) or block.zones


def overlaps(zone: str, zones: Sequence[str]) -> bool:
    return any(is_within(zone, other) or is_within(other, zone) for other in zones)


def fallthrough(directive: Directive) -> tuple[str, ...]:
    lines = options(directive, "fallthrough")
    return (zones_in(lines[-1].args) or (ROOT,)) if lines else ()


def path_of(word: str, block: Block) -> str:
    """CoreDNS's images run it in /."""
    root = [folder for directive in block.named("root") for folder in directive.args]
    return posixpath.normpath(posixpath.join("/", *root, word))


def parents(name: str) -> list[str]:
    """The name itself and each zone above it, the nearest first."""
    labels = [] if name == ROOT else name.split(".")
    return [*(".".join(labels[start:]) for start in range(len(labels))), ROOT]


def labels_below(name: str, zone: str) -> list[str]:
    if name == zone:
        return []
    return (name if zone == ROOT else name[: -len(zone) - 1]).split(".")


def absolute(name: str) -> str:
    return name if name.endswith(".") else f"{name}."


def reverse_name(text: str) -> str:
    address = parse_address(text)
    return address.reverse_pointer if address else ""


def of_type(addresses: Iterable[str], record_type: str) -> tuple[str, ...]:
    """The addresses that answer a question of that type."""
    parsed = filter(None, map(parse_address, addresses))
    return tuple(dict.fromkeys(str(address) for address in parsed if _TYPES[address.version] == record_type))


class ZoneIndex(Generic[T]):
    """Finds the items whose zones hold a name, in their own order, without a look at the others."""

    def __init__(self, items: Iterable[tuple[Sequence[str], T]]) -> None:
        self._items: dict[str, dict[int, T]] = defaultdict(dict)
        for number, (its_zones, item) in enumerate(items):
            for zone in its_zones:
                self._items[zone][number] = item

    def holding(self, name: str) -> list[T]:
        found = {number: item for zone in parents(name) for number, item in self._items.get(zone, {}).items()}
        return [found[number] for number in sorted(found)]
