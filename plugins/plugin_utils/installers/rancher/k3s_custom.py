"""The server blocks that noloop.dns keeps in k3s's ConfigMap coredns-custom."""

import re
from collections.abc import Iterator

from ....module_utils.formats.corefile.routing import FORWARDERS, Block
from ...model import stock
from ...model.cluster import DnsServer
from ...planner.declared import marks, zones
from ...reading.settings import ZONE_VARIABLES
from .predict import ADDED_KEYS

_OF_A_ZONE = {"errors", "bind", "prometheus", "rewrite", "forward", "cache"}
_OF_A_FIX = {
    *(*_OF_A_ZONE, *FORWARDERS, "kubernetes", "ready", "loadbalance", "acl"),
    *("template", "hosts", "k8s_external", "file", "auto", "secondary", "etcd"),
}
_OUTER_COMMENT = re.compile(r"^#.*\n?", re.MULTILINE)


def declared_blocks(server: DnsServer, domain: str) -> Iterator[str]:
    """Those that were written for a variable, and what no fix can have written.

    In this key, a zone's block was written for the variable even if it has no mark.
    """
    path = f"{stock.CUSTOM}/{ADDED_KEYS[0]}"
    whole, end = server.imports.get(path, ""), 0
    for block in (block for block in server.router.blocks if block.server.origin == path):
        yield _comments(whole[end : block.server.span.start])
        text, end = marks.source_of(server, block), block.server.span.end
        if marks.owner(server, block) or any(line.name not in _OF_A_FIX for line in block.server.directives):
            yield f"{text}\n"
        elif _is_zone(block, domain):
            yield f"{zones.adopted(text, ZONE_VARIABLES['coredns'])}\n"
    yield _comments(whole[end:])


def _comments(text: str) -> str:
    found = marks.others_comments(text)
    return found and f"{found}\n"


def _is_zone(block: Block, domain: str) -> bool:
    is_plain = {line.name for line in block.server.directives} <= _OF_A_ZONE and domain not in block.zones
    return is_plain and bool(block.forwards) and not block.forwards[0].reads_resolv_conf


def is_same(old: str, new: str) -> bool:
    """The order of blocks means nothing to CoreDNS, and marks alone are not worth a restart."""
    return _blocks(old) in (_blocks(new), _blocks(marks.without_marks(new)))


def _blocks(text: str) -> list[str]:
    blocks = f"{_OUTER_COMMENT.sub('', text)}\n".split("\n}\n")
    return sorted(filter(None, map(str.strip, [*blocks, *_OUTER_COMMENT.findall(text)])))
