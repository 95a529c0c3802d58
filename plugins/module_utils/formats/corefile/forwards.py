"""A Corefile's server blocks and forwards as plain data, and the edit that changes one zone's forward."""

from __future__ import annotations

from typing import Any, Iterator, Sequence

from ...dns.addresses import is_within
from . import edits, parser
from .lexer import CorefileError
from .parser import Corefile, Directive, Server
from .words import parse_key, parse_target, zones_of

MAX_UPSTREAMS = 15  # the forward plugin's own limit


def describe_servers(corefile: Corefile) -> list[dict[str, Any]]:
    """Name each block's plugins without their arguments, since some plugins take secrets."""
    return [
        {
            "keys": list(server.keys),
            "zones": _server_zones(server),
            "ports": list(dict.fromkeys(parse_key(key).port for key in server.keys)),
            "bind": [address for each in server.directives if each.name == "bind" for address in each.args],
            "plugins": list(dict.fromkeys(directive.name for directive in server.directives)),
            "line": server.line,
            "file": server.origin,
        }
        for server in corefile.servers
    ]


def describe_forwards(corefile: Corefile) -> list[dict[str, Any]]:
    return [
        {
            "server": list(server.keys),
            "from": forward.args[0],
            "zones": _forwarded_zones(server, forward),
            "to": list(forward.args[1:]),
            "targets": [parse_target(word)._asdict() for word in forward.args[1:]],
            "options": _options(forward),
            "line": forward.line,
            "file": forward.origin,
        }
        for server, forward in _forwards(corefile)
    ]


def set_forward(text: str, upstreams: Sequence[str], zone: str = ".", port: int = 53) -> str:
    """Send `zone` to `upstreams`: change its forward, or add one, or add a server block. Raises ValueError."""
    if not 1 <= len(upstreams) <= MAX_UPSTREAMS:
        raise ValueError(f"a forward takes 1 to {MAX_UPSTREAMS} upstreams, not {len(upstreams)}")
    zone = _one_zone(zone)
    text = _with_forward(text, zone, port)
    done = 0
    while forwards := _forwards_of(parser.parse(text), zone, port)[done:]:
        forward = forwards[0]
        if forward.args[1:] != tuple(upstreams):
            _refuse_if_shared(text, forward, zone)
            text = edits.set_args(text, forward, [forward.args[0], *upstreams])
        done += 1
    return text


def _one_zone(zone: str) -> str:
    zones = zones_of(zone)
    if not zone or len(zones) != 1 or not all(char.isalnum() or char in "._-/" for char in zones[0]):
        raise ValueError(f"{zone!r} is not one DNS zone")
    return zones[0]


def _with_forward(text: str, zone: str, port: int) -> str:
    """Return a Corefile that has a forward for the zone, whatever it points at."""
    corefile = parser.parse(text)
    if _forwards_of(corefile, zone, port):
        return text
    if not 0 < port < 65536:
        raise ValueError(f"{port} is no port")
    enclosing = [
        (len(served.strip(".")), served, server)
        for server in corefile.servers
        for served in _server_zones(server, port)
        if is_within(zone, served)
    ]
    _, served, server = max(enclosing, key=lambda entry: entry[0], default=(0, "", None))
    if server and served == zone:
        source = "." if _server_zones(server) == [zone] else zone
        return edits.add_directive(text, server, [f"forward {source} /etc/resolv.conf"])
    binds = [edits.source_of(text, item) for item in server.directives if item.name == "bind"] if server else []
    body = "".join(f"    {line}\n" for line in ["errors", "cache 30", *binds, "forward . /etc/resolv.conf"])
    return edits.append_server(text, f"{zone}:{port} {{\n{body}}}\n")


def _refuse_if_shared(text: str, forward: Directive, zone: str) -> None:
    users = [server for server, other in _forwards(parser.parse(text)) if other.span == forward.span]
    others = sorted({served for server in users for served in _forwarded_zones(server, forward)} - {zone})
    if others:
        raise CorefileError(forward.line, f"this forward also serves {', '.join(others)}; give {zone} its own block")


def _forwards(corefile: Corefile) -> Iterator[tuple[Server, Directive]]:
    for server in corefile.servers:
        for directive in server.directives:
            if directive.name != "forward":
                continue
            if len(directive.args) < 2:
                raise CorefileError(directive.line, "forward needs a zone and an upstream", directive.origin)
            yield server, directive


def _forwards_of(corefile: Corefile, zone: str, port: int) -> list[Directive]:
    return [forward for server, forward in _forwards(corefile) if zone in _forwarded_zones(server, forward, port)]


def _forwarded_zones(server: Server, forward: Directive, port: int | None = None) -> list[str]:
    """Return the zones that are both the block's and the forward's."""
    source = zones_of(forward.args[0])[0]
    nested = [zone for zone in _server_zones(server, port) if is_within(zone, source) or is_within(source, zone)]
    return list(dict.fromkeys(zone if is_within(zone, source) else source for zone in nested))


def _server_zones(server: Server, port: int | None = None) -> list[str]:
    keys = map(parse_key, server.keys)
    return list(dict.fromkeys(zone for key in keys if port in (None, key.port) for zone in key.zones))


def _options(forward: Directive) -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    for child in forward.children:
        options.setdefault(child.name, []).extend(child.args)
    return options
