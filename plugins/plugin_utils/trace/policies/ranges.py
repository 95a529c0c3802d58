"""Sets of addresses of both families, as a policy's blocks and their exceptions make them."""

from collections.abc import Iterable
from ipaddress import ip_network

from ...model.addresses import Subnet
from .selectors import Maybe

Ranges = tuple[range, ...]


def span(subnet: Subnet | str) -> range:
    """Raises ValueError for text that is no address or CIDR."""
    network = ip_network(subnet, strict=False)
    first = int(network.network_address) + (1 << 32 if network.version == 6 else 0)
    return range(first, first + network.num_addresses)


def without(kept: Iterable[Subnet | str], removed: Iterable[Subnet | str] = ()) -> Ranges:
    parts = list(map(span, kept))
    for hole in map(span, removed):
        sides = ((range(p.start, min(p.stop, hole.start)), range(max(p.start, hole.stop), p.stop)) for p in parts)
        parts = [side for pair in sides for side in pair if side]
    return tuple(parts)


def covers(block: Ranges, addresses: Ranges) -> Maybe:
    """None if it has only some of them."""
    shared = sum(max(0, min(a.stop, b.stop) - max(a.start, b.start)) for a in block for b in addresses)
    return shared > 0 and (shared == sum(part.stop - part.start for part in addresses) or None)
