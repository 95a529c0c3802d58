"""The server blocks that noloop.dns keeps in k3s's ConfigMap coredns-custom."""

import posixpath
from collections.abc import Iterator

from ...model.cluster import DnsServer
from ...model.routing import Block
from ...planner.declared import marks, zones
from ...reading.settings import ZONE_VARIABLES
from .predict import ADDED_KEYS

_OF_A_ZONE = {"errors", "bind", "prometheus", "rewrite", "forward", "cache"}


def declared_blocks(server: DnsServer, domain: str) -> Iterator[str]:
    """Those that were written for a variable. In this key, a zone's block is that even without a mark."""
    for block in server.router.blocks:
        if posixpath.basename(block.server.origin) == ADDED_KEYS[0]:
            text = marks.source_of(server, block)
            if marks.owner(server, block):
                yield f"{text}\n"
            elif _is_zone(block, domain):
                yield f"{zones.adopted(text, ZONE_VARIABLES['coredns'])}\n"


def _is_zone(block: Block, domain: str) -> bool:
    is_plain = {line.name for line in block.server.directives} <= _OF_A_ZONE and domain not in block.zones
    return is_plain and bool(block.forwards) and not block.forwards[0].reads_resolv_conf


def is_same(old: str, new: str) -> bool:
    """The order of blocks means nothing to CoreDNS, and marks alone are not worth a restart."""
    return _blocks(old) in (_blocks(new), _blocks(marks.without_marks(new)))


def _blocks(text: str) -> list[str]:
    return sorted(filter(None, map(str.strip, f"{text}\n".split("\n}\n"))))
