"""Between a Corefile and the values from which CoreDNS's chart builds one."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...module_utils.formats.corefile import parser
from ...module_utils.formats.corefile.parser import Directive, Server
from ...module_utils.formats.corefile.words import parse_key
from .documents import mapping_at, records_at, text_at
from .errors import InvalidInput
from .messages import message
from .releases import Release

Record = Mapping[str, Any]


def _stock(lameduck: str = "10s") -> list[Record]:
    plugins = [
        {"name": "errors"},
        {"name": "health", "configBlock": f"lameduck {lameduck}"},
        {"name": "ready"},
        {
            "name": "kubernetes",
            "parameters": "cluster.local in-addr.arpa ip6.arpa",
            "configBlock": "pods insecure\nfallthrough in-addr.arpa ip6.arpa\nttl 30",
        },
        {"name": "prometheus", "parameters": "0.0.0.0:9153"},
        {"name": "forward", "parameters": ". /etc/resolv.conf"},
        {"name": "cache", "parameters": 30},
        {"name": "loop"},
        {"name": "reload"},
        {"name": "loadbalance"},
    ]
    return [{"zones": [{"zone": ".", "use_tcp": True}], "port": 53, "plugins": plugins}]


def with_stock_servers(release: Release) -> Record:
    """Its values, with the `servers` of its version of the chart if it gives none."""
    return {"servers": _stock("5s") if release.newest < (1, 39, 2) else _stock(), **release.values}


def coredns_corefile(values: Record) -> str:
    extra = mapping_at(values, "extraConfig")
    lines = [f"{name} {text_at(extra, name, 'parameters')}".rstrip() + "\n" for name in sorted(extra, key=str)]
    return "".join(lines + [_render_server(server) for server in _servers(values)])


def coredns_values(values: Record, corefile: str) -> dict[str, Any]:
    """Those that must change, by path. A comment line becomes a plugin whose name starts with "#"."""
    return {"servers": _restate(corefile, _servers(values))}


def _servers(values: Record) -> list[Record]:
    return records_at(values, "servers") if "servers" in values else _stock()


def _keys(server: Record) -> list[str]:
    """The chart puts the port after the last zone only."""
    keys = [text_at(zone, "scheme") + (text_at(zone, "zone") or ".") for zone in records_at(server, "zones")] or ["."]
    port = f":{server['port']}" if server.get("port") else ""
    return " ".join([*keys[:-1], keys[-1] + port]).split()


def _render_server(server: Record) -> str:
    body = "".join(_render_plugin(plugin) + "\n" for plugin in records_at(server, "plugins"))
    gap = " " if server.get("port") else ""  # so without a port, the chart makes the brace a part of the zone
    return f"{' '.join(_keys(server))}{gap}{{\n{textwrap.indent(body, '    ')}}}\n"


def _render_plugin(plugin: Record) -> str:
    words = [text_at(plugin, "name"), text_at(plugin, "parameters")]
    block = text_at(plugin, "configBlock").rstrip()
    return " ".join(words).strip() + (f" {{\n{textwrap.indent(block, '    ')}\n}}" if block else "")


def _restate(text: str, old: Sequence[Record]) -> list[Record]:
    servers: list[Record] = []
    unused = list(old)
    parsed = parser.parse(text).servers
    new_keys = [list(server.keys) for server in parsed]
    for server in parsed:
        same = [item for item in unused if _keys(item) == list(server.keys)]
        renamed = [item for item in unused if _keys(item) not in new_keys and set(_keys(item)) & set(server.keys)]
        before = next(iter(same + renamed), {})
        if before in unused:
            unused.remove(before)
        plugins = _plugins(text, server, records_at(before, "plugins"))
        servers.append({**before, **({} if same else _address(server.keys, before)), "plugins": plugins})
    return servers


def _address(keys: Sequence[str], before: Record) -> dict[str, Any]:
    """The chart derives the Service's ports from these, so a server always has one."""
    port = parse_key(keys[-1]).port
    known = {text_at(zone, "scheme") + text_at(zone, "zone"): zone for zone in records_at(before, "zones")}
    zones = []
    for key in [*keys[:-1], keys[-1].removesuffix(f":{port}")]:
        scheme, separator, zone = key.rpartition("://")
        transport = {"scheme": scheme + separator} if scheme else {"use_tcp": True}
        zones.append(known.get(key) or {"zone": zone, **transport})
    return {"zones": zones, "port": port}


def _plugins(text: str, server: Server, old: Sequence[Record]) -> list[Record]:
    known = {_spelling(plugin): plugin for plugin in old}
    if not server.span.opening or not server.span.closing:
        raise InvalidInput(message("input.block-without-braces", line=server.line))
    plugins: list[Record] = []
    position = server.span.opening.end
    for directive in server.directives:
        plugins += [*_between(text[position : directive.span.start]), _plugin(text, directive)]
        position = directive.span.end
    plugins += _between(text[position : server.span.closing.start])
    return [known.get(_spelling(plugin), plugin) for plugin in plugins]


def _between(text: str) -> Iterator[Record]:
    """What the parser passes over: comments, and imports of files that it wasn't given."""
    for line in filter(None, map(str.strip, text.splitlines())):
        name, _, parameters = line.partition(" ")
        yield {"name": line} if line.startswith("#") else {"name": name, "parameters": parameters}


def _plugin(text: str, directive: Directive) -> Record:
    span = directive.span
    plugin = {"name": directive.name}
    words = [word.raw for word in span.words[1:]]
    if words:
        plugin["parameters"] = " ".join(words)
    if span.opening and span.closing and (block := text[span.opening.end : span.closing.start]).strip():
        plugin["configBlock"] = textwrap.dedent(block).strip()
    return plugin


def _spelling(plugin: Record) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(line.split()) for line in _render_plugin(plugin).splitlines() if line.strip())
