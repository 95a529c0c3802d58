"""What a reader of one resolver manager gives."""

from __future__ import annotations

from typing import Iterable, NamedTuple, Sequence

from ...dns.addresses import Upstream, distinct, endpoint, unscoped
from ..snapshot import Listener, Manager, Resolver

MAX_LOCAL_ZONES = 1000  # block lists hold far more; leaving one out can only show a route that isn't taken
PRIVATE_REVERSE_ZONES = (
    "10.in-addr.arpa",
    *(f"{second}.172.in-addr.arpa" for second in range(16, 32)),
    "168.192.in-addr.arpa",
    "254.169.in-addr.arpa",
    "d.f.ip6.arpa",
    *(f"{third}.e.f.ip6.arpa" for third in "89ab"),
)


class Found(NamedTuple):
    managers: Sequence[Manager] = ()
    resolvers: Sequence[Resolver] = ()


def manager(
    name: str, upstreams: list[Upstream], search: Iterable[str], upstream_file: str = "", fallback: bool = False
) -> Manager:
    return Manager(
        name=name,
        upstream_file=upstream_file,
        upstreams=distinct(upstreams),
        search=list(dict.fromkeys(search)),
        fallback=fallback,
    )


def resolver(name: str, own: list[Listener], servers: list[Upstream], zones: list[str], recursive: bool) -> Resolver:
    zones = zones[:MAX_LOCAL_ZONES]
    return Resolver(name=name, listeners=own, upstreams=distinct(servers), local_zones=zones, recursive=recursive)


def other_than(itself: Iterable[tuple[str, int]], servers: list[Upstream]) -> list[Upstream]:
    """A resolver does not forward to its own addresses."""
    own = {(unscoped(address), port) for address, port in itself}
    return [server for server in servers if endpoint(server) not in own]


def listeners(endpoints: Iterable[tuple[str, int]]) -> list[Listener]:
    named = (("*" if address in ("0.0.0.0", "::", "::0") else address, port) for address, port in endpoints)
    return [Listener(address=address, port=port) for address, port in dict.fromkeys(named)]
