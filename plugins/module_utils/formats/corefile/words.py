"""What single words of a Corefile mean: server keys, zones and forward targets."""

from __future__ import annotations

import ipaddress
import re
from typing import NamedTuple

from ...dns.addresses import reverse_zones
from .parser import PLACEHOLDER

DEFAULT_PORTS = {"dns": 53, "tls": 853, "quic": 853, "grpc": 443, "https": 443, "https3": 443}

_PORT = re.compile(r"\+?[0-9]{1,9}")
_CIDR = re.compile(r"[0-9a-fA-F:.]+/[0-9]{1,3}")
_HOST_NAME = re.compile(r"[A-Za-z0-9_.-]+")


class Key(NamedTuple):
    """A server block's key. Zones are in lower case without the last dot; the root is "."."""

    scheme: str
    zones: tuple[str, ...]
    port: int


class Target(NamedTuple):
    """Where `forward` sends queries.

    `kind` is "address", "file", "name" or "placeholder". An address is in its shortest spelling, without
    the text after "%" (an interface, or a TLS server name), which is in `suffix`.
    """

    kind: str
    host: str
    port: int
    scheme: str
    suffix: str = ""


def parse_key(key: str) -> Key:
    """Read `[scheme://]zone[:port]`. A port that is an unknown placeholder counts as the scheme's own."""
    scheme, rest = _split_scheme(key)
    zone, colon, port = rest.rpartition(":")
    if colon and _PORT.fullmatch(port):
        return Key(scheme, _zones(zone), int(port))
    if colon and PLACEHOLDER.fullmatch(port):
        rest = zone
    return Key(scheme, _zones(rest), DEFAULT_PORTS[scheme])


def zones_of(word: str) -> tuple[str, ...]:
    """Return the zones that a plugin's argument stands for."""
    return parse_key(word).zones


def parse_target(word: str) -> Target:
    """Read one upstream of `forward`. What is neither an address nor a host name is a file, as for CoreDNS."""
    scheme, rest = _split_scheme(word)
    default_port = DEFAULT_PORTS[scheme]
    if PLACEHOLDER.search(word):
        return Target("placeholder", rest, default_port, scheme)
    host, port = _split_port(rest)
    host, _, suffix = host.partition("%")
    port = default_port if port is None else port
    try:
        return Target("address", str(ipaddress.ip_address(host)), port, scheme, suffix)
    except ValueError:
        if _HOST_NAME.fullmatch(host) and not host.endswith(".conf"):
            return Target("name", host.lower().rstrip("."), port, scheme, suffix)
        return Target("file", rest, default_port, scheme)


def _split_scheme(word: str) -> tuple[str, str]:
    scheme, separator, rest = word.partition("://")
    return (scheme, rest) if separator and scheme in DEFAULT_PORTS else ("dns", word)


def _split_port(text: str) -> tuple[str, int | None]:
    host, colon, port = text.rpartition(":")
    one_address = ":" not in host or host.endswith("]") or "%" in host
    if colon and one_address and _PORT.fullmatch(port) and int(port) <= 65535:
        return host.strip("[]"), int(port)
    return text.strip("[]"), None


def _zones(text: str) -> tuple[str, ...]:
    if PLACEHOLDER.search(text):
        return (text,)
    zones = reverse_zones(text) if _CIDR.fullmatch(text) else []  # none for the name of a classless delegation
    return tuple(zones or [text.lower().rstrip(".") or "."])
