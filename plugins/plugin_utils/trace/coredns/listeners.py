"""Which server blocks get the questions that arrive at an address and a port."""

from collections import defaultdict

from ....module_utils.formats.corefile.routing import Block, Router
from ....module_utils.formats.corefile.words import parse_key
from ...model.addresses import canonical, is_local, parse_address
from .versions import Build, releases
from .words import is_open

_KEYS_IN_ANY_CASE = releases(">=1.14.7")
Zones = dict[str, list[Block]]  # in the order of the file
OPEN = ""  # in place of a zone that is a placeholder
_EVERYWHERE = ("0.0.0.0", "::")


def keys_of(block: Block, build: Build) -> list[tuple[str, str, int]]:
    """Each scheme, zone and port. Where capitals keep a zone from fitting any name, it is given in capitals."""
    written = [(word, parse_key(word)) for word in block.server.keys]
    sources = [(word, key.scheme) for word, key in written for _ in key.zones]
    sources += sources[-1:] * len(block.keys)  # a placeholder may stand for several zones
    return [
        (scheme, zone if build.does(_KEYS_IN_ANY_CASE) or not _has_capitals(word) else zone.upper(), port)
        for (word, scheme), (zone, port) in zip(sources, block.keys, strict=False)
    ]


def _has_capitals(key: str) -> bool:
    return key != key.lower() and not is_open(key) and "/" not in key.rpartition("://")[2]


def listeners(router: Router, build: Build, scheme: str, port: int, address: str) -> list[Zones]:
    """The one socket that gets the question, or without an address each that others can reach."""
    keys = [(zone, block) for block in router.blocks for its_scheme, zone, its_port in keys_of(block, build)
            if (its_scheme, its_port) == (scheme, port)]  # fmt: skip
    bound = dict.fromkeys(bind for _, block in keys for bind in block.binds if parse_address(bind))
    if address:
        sockets = [canonical(address) if canonical(address) in bound else ""]
    else:
        sockets = ["", *(bind for bind in bound if not is_local(bind))]
    found: list[Zones] = []
    for socket in sockets:
        zones: Zones = defaultdict(list)
        for zone, block in keys:
            if _serves(block, socket):
                zones[OPEN if is_open(zone) else zone].append(block)
        if zones and zones not in found:
            found.append(dict(zones))
    return found


def _serves(block: Block, socket: str) -> bool:
    """The socket "" takes what no socket for one address takes. An interface or a placeholder may be any address."""
    binds = [bind for bind in block.binds if bind]
    if not all(map(parse_address, binds)):
        return True
    return socket in binds if socket else not binds or any(bind in _EVERYWHERE for bind in binds)
