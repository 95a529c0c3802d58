"""What a reader of one resolver manager gives."""

from __future__ import annotations

from typing import Iterable, Mapping, NamedTuple, Sequence

from ...dns.addresses import Upstream, distinct, endpoint, unscoped
from ..snapshot import FORWARDED, Listener, LocalZone, Manager, Record, Resolver, Socket

MAX_LOCAL_ZONES = 1000  # block lists hold far more; leaving one out can only show a route that isn't taken
MAX_RECORDS = 1000  # a zone with more counts as unread
NETWORK_MANAGER_DNSMASQ_PID = "/run/NetworkManager/dnsmasq.pid"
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
    sockets: Sequence[Socket] = ()  # those that its settings ask for, and that it shares with no other program


def manager(
    name: str,
    upstreams: list[Upstream],
    search: Iterable[str],
    upstream_file: str = "",
    fallback: bool = False,
    hands_off: bool = False,
) -> Manager:
    return Manager(
        name=name,
        upstream_file=upstream_file,
        upstreams=distinct(upstreams),
        search=list(dict.fromkeys(search)),
        fallback=fallback,
        hands_off=hands_off,
    )


def resolver(
    name: str, own: list[Listener], servers: list[Upstream], zones: Mapping[str, LocalZone | None], recursive: bool
) -> Resolver:
    """A local zone is None if its data was not read."""
    kept = list(zones)[:MAX_LOCAL_ZONES]
    data = {zone: known for zone in kept if (known := zones[zone]) and len(known["records"]) <= MAX_RECORDS}
    whole = [zone for zone in kept if zone not in data or data[zone]["otherwise"] != FORWARDED]
    return Resolver(
        name=name, listeners=own, upstreams=distinct(servers), local_zones=whole, local_data=data, recursive=recursive
    )


def local_zone(
    otherwise: str, source: str = "", records: Iterable[Record] = (), catch_all: bool = False, ptr_only: bool = False
) -> LocalZone:
    return LocalZone(records=list(records), catch_all=catch_all, otherwise=otherwise, ptr_only=ptr_only, source=source)


def address_record(name: str, address: str) -> Record:
    return Record(name=name, type="AAAA" if ":" in address else "A", address=address)


def other_than(itself: Iterable[tuple[str, int]], servers: list[Upstream]) -> list[Upstream]:
    """A resolver does not forward to its own addresses."""
    own = {(unscoped(address), port) for address, port in itself}
    return [server for server in servers if endpoint(server) not in own]


def listeners(endpoints: Iterable[tuple[str, int]]) -> list[Listener]:
    named = (("*" if address in ("0.0.0.0", "::", "::0") else address, port) for address, port in endpoints)
    return [Listener(address=address, port=port) for address, port in dict.fromkeys(named)]


def is_network_managers(dnsmasq_command: Sequence[str]) -> bool:
    return any(word.endswith(NETWORK_MANAGER_DNSMASQ_PID) for word in dnsmasq_command)
