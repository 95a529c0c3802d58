"""A Corefile's server blocks and forwards as plain data, and the edit that changes one zone's forward."""

from __future__ import annotations

from typing import Any, Sequence

from . import edits, parser
from .lexer import CorefileError
from .parser import Corefile, Directive
from .routing import Forward, Router
from .words import zones_of

MAX_UPSTREAMS = 15  # the forward plugin's own limit


def describe_servers(corefile: Corefile) -> list[dict[str, Any]]:
    """Name each block's plugins without their arguments, since some plugins take secrets."""
    return [
        {
            "keys": list(block.server.keys),
            "zones": list(block.zones),
            "ports": list(dict.fromkeys(port for _, port in block.keys)),
            "bind": [address for bind in block.named("bind") for address in bind.args],
            "plugins": list(dict.fromkeys(directive.name for directive in block.server.directives)),
            "line": block.server.line,
            "file": block.server.origin,
        }
        for block in Router(corefile, {}).blocks
    ]


def describe_forwards(corefile: Corefile) -> list[dict[str, Any]]:
    return [
        {
            "server": list(forward.block.keys),
            "from": forward.directive.args[0],
            "zones": list(forward.zones),
            "to": list(forward.directive.args[1:]),
            "targets": [forward.targets[word]._asdict() for word in forward.directive.args[1:]],
            "options": _options(forward.directive),
            "line": forward.directive.line,
            "file": forward.directive.origin,
        }
        for forward in _forwards(corefile)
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
    block = Router(corefile, {}).block_for(zone, port)
    if block and (zone, port) in block.keys:
        source = "." if block.zones == (zone,) else zone
        return edits.add_directive(text, block.server, [f"forward {source} /etc/resolv.conf"])
    binds = [edits.source_of(text, bind) for bind in block.named("bind")] if block else []
    body = "".join(f"    {line}\n" for line in ["errors", "cache 30", *binds, "forward . /etc/resolv.conf"])
    return edits.append_server(text, f"{zone}:{port} {{\n{body}}}\n")


def _refuse_if_shared(text: str, forward: Directive, zone: str) -> None:
    uses = [other for other in _forwards(parser.parse(text)) if other.directive.span == forward.span]
    others = sorted({served for use in uses for served in use.zones} - {zone})
    if others:
        raise CorefileError(forward.line, f"this forward also serves {', '.join(others)}; give {zone} its own block")


def _forwards(corefile: Corefile) -> list[Forward]:
    """Those of the plugin forward, which must all be complete."""
    router = Router(corefile, {})
    for block in router.blocks:
        for directive in block.named("forward"):
            if len(directive.args) < 2:
                raise CorefileError(directive.line, "forward needs a zone and an upstream", directive.origin)
    return [forward for forward in router.forwards if forward.directive.name == "forward"]


def _forwards_of(corefile: Corefile, zone: str, port: int) -> list[Directive]:
    return [forward.directive for forward in _forwards(corefile) if (zone, port) in forward.keys]


def _options(forward: Directive) -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    for child in forward.children:
        options.setdefault(child.name, []).extend(child.args)
    return options
