"""Addresses, zones and URLs as configuration files spell them."""

from __future__ import annotations

import ipaddress
import re
from functools import lru_cache
from typing import TypedDict

_HOST_AND_PORT = r"(\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9][\w.-]{0,253})(:\d{1,5})?"


class Upstream(TypedDict):
    """A server that a resolver asks for one zone."""

    address: str  # as written, less port and server name
    port: int
    zone: str
    tls: bool
    source: str  # the file that names it


@lru_cache(maxsize=65536)
def parse_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The address in any spelling, without its IPv6 scope. An IPv4-mapped one is its IPv4 address."""
    try:
        address = ipaddress.ip_address(text.partition("%")[0] if ":" in text else text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


@lru_cache(maxsize=65536)
def canonical(text: str) -> str:
    """One spelling for each address. Other text stays as it is."""
    return str(parse_address(text) or text)


def unscoped(text: str) -> str:
    """As `canonical`, for a node's resolvers, which take "%interface" after an IPv4 address too."""
    return canonical(text.partition("%")[0]) if is_address(text) else text


def is_address(text: str) -> bool:
    return parse_address(text.partition("%")[0]) is not None


def is_loopback(text: str) -> bool:
    address = parse_address(unscoped(text))
    return address is not None and address.is_loopback


def port_number(text: str, default: int = 53) -> int:
    return int(text) if re.fullmatch(r"[0-9]{1,5}", text) else default


def zone_name(text: str) -> str:
    return text.strip().strip(".").lower() or "."


def is_within(name: str, zone: str) -> bool:
    return zone in (".", name) or name.endswith(f".{zone}")


def upstream(address: str, source: str, zone: str = ".", port: int = 53, tls: bool = False) -> Upstream:
    return Upstream(address=address, port=port, zone=zone_name(zone), tls=tls, source=source)


def endpoint(server: Upstream) -> tuple[str, int]:
    return unscoped(server["address"]), server["port"]


def distinct(servers: list[Upstream]) -> list[Upstream]:
    """The first mention of each server for each zone."""
    first: dict[tuple[str, tuple[str, int]], Upstream] = {}
    for server in servers:
        first.setdefault((server["zone"], endpoint(server)), server)
    return list(first.values())


def for_zone(servers: list[Upstream], zone: str) -> list[Upstream]:
    """The same servers, asked for another zone."""
    return [upstream(each["address"], each["source"], zone, each["port"], each["tls"]) for each in servers]


def route(servers: list[Upstream], name: str) -> list[Upstream]:
    """The servers of the longest zone that holds `name`."""
    zones = [server["zone"] for server in servers if is_within(name, server["zone"])]
    longest = max(zones, key=lambda zone: len(zone.strip(".")), default=None)
    return [server for server in servers if server["zone"] == longest]


def reverse_zones(subnet: str) -> list[str]:
    """The reverse zones that together cover a subnet; none for text that is no subnet."""
    try:
        network = ipaddress.ip_network(subnet, strict=False)
    except ValueError:
        return []
    step = 8 if network.version == 4 else 4
    length = -(-network.prefixlen // step) * step
    host_labels = (network.max_prefixlen - length) // step
    parts = network.subnets(new_prefix=length)
    return [part.network_address.reverse_pointer.split(".", host_labels)[-1] for part in parts]


def origin(url: str) -> str:
    """A URL's scheme, host and port; "" if it is no URL, or if a password could be taken for the host."""
    match = re.fullmatch(rf"([A-Za-z][\w+]{{0,20}}://)(?:[^/?#\s]*@)?{_HOST_AND_PORT}(?:[/?#][^@\s]*)?", url.strip())
    return "".join(match.groups("")) if match else ""


def public_host(url: str) -> str:
    """The lower-case host of a URL, or of `host:port/path`; "" wherever a password could be taken for it."""
    authority = origin(url if "://" in url else f"https://{url}").partition("://")[2]
    return re.sub(r":\d+$", "", authority).strip("[]").rstrip(".").lower()
