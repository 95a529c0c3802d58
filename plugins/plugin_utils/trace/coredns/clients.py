"""Sets of clients, as subnets."""

from collections.abc import Iterable
from ipaddress import ip_network

from ...model.addresses import Subnet

Clients = tuple[Subnet, ...]
ANYONE: Clients = (ip_network("0.0.0.0/0"), ip_network("::/0"))


def subnet(text: str) -> Subnet | None:
    try:
        return ip_network(text, strict=False)
    except ValueError:
        return None


def split(clients: Clients, subnets: Iterable[Subnet]) -> tuple[Clients, Clients]:
    """Those inside any of the subnets, and the others."""
    inside: list[Subnet] = []
    for wanted in subnets:
        pending, others = list(clients), []
        while pending:
            part = pending.pop()
            if part.version != wanted.version or not part.overlaps(wanted):
                others.append(part)
            elif part.prefixlen >= wanted.prefixlen:
                inside.append(part)
            else:
                pending += part.subnets()
        clients = tuple(others)
    return tuple(inside), clients
