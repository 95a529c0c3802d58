"""Between a Corefile and the values of the rke2-coredns chart, which builds one from a list of servers."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import yaml

from ....module_utils.formats.corefile import parser
from ....module_utils.formats.corefile.parser import Directive, Server
from ....module_utils.formats.corefile.words import parse_key
from ...model.documents import load_one, mapping_at, records_at, text_at
from ...model.errors import InvalidInput
from ...model.yaml_writer import dump

SOURCE = "valuesContent of the HelmChartConfig rke2-coredns"

Record = Mapping[str, Any]

_STOCK: list[Record] = [
    {
        "zones": [{"zone": ".", "use_tcp": True}],
        "port": 53,
        "plugins": [
            {"name": "errors"},
            {"name": "health", "configBlock": "lameduck 10s"},
            {"name": "ready"},
            {
                "name": "kubernetes",
                "parameters": "in-addr.arpa ip6.arpa",
                "configBlock": "pods insecure\nfallthrough in-addr.arpa ip6.arpa\nttl 30",
            },
            {"name": "prometheus", "parameters": "0.0.0.0:9153"},
            {"name": "forward", "parameters": ". /etc/resolv.conf"},
            {"name": "cache", "parameters": 30},
            {"name": "loop"},
            {"name": "reload"},
            {"name": "loadbalance"},
        ],
    }
]


def corefile_from_values(values_text: str, domain: str) -> str:
    """What the chart renders. No values give the stock Corefile."""
    values = load_one(values_text, SOURCE)
    domain = text_at(values, "global", "clusterDomain") or domain
    extra = mapping_at(values, "extraConfig")
    lines = [f"{name} {text_at(extra, name, 'parameters')}".rstrip() + "\n" for name in sorted(extra, key=str)]
    return "".join(lines + [_render_server(server, domain) for server in _servers(values)])


def values_with_corefile(values_text: str, corefile_text: str) -> str:
    """Values that render this Corefile. Whatever needn't change stays as it is written.

    The chart prints a plugin's name as it is, so a comment line becomes a plugin whose name starts with "#".
    """
    values = load_one(values_text, SOURCE)
    servers = _restate(corefile_text, _servers(values))
    if servers == _servers(values):
        return values_text
    wanted = {**values, "servers": servers}
    for text in _rewrites(values_text, servers):
        with suppress(InvalidInput):  # an alias lost its anchor, or the document is in flow style
            if load_one(text, SOURCE) == wanted:
                return text
    return dump(wanted)


def _servers(values: Record) -> list[Record]:
    servers = values.get("servers", _STOCK) or []
    if not isinstance(servers, list) or not all(isinstance(server, dict) for server in servers):
        raise InvalidInput(f"{SOURCE}: servers must be a list of mappings.")
    for server in servers:
        for key in ("zones", "plugins"):
            if (server.get(key) or []) != records_at(server, key):
                raise InvalidInput(f"{SOURCE}: each server's {key} must be a list of mappings.")
    return servers


def _keys(server: Record) -> list[str]:
    """The chart puts the port after the last zone only."""
    keys = [text_at(zone, "scheme") + (text_at(zone, "zone") or ".") for zone in records_at(server, "zones")] or ["."]
    port = f":{server['port']}" if server.get("port") else ""
    return " ".join([*keys[:-1], keys[-1] + port]).split()


def _render_server(server: Record, domain: str) -> str:
    body = "".join(_render_plugin(plugin, domain) + "\n" for plugin in records_at(server, "plugins"))
    return f"{' '.join(_keys(server))} {{\n{textwrap.indent(body, '    ')}}}\n"


def _render_plugin(plugin: Record, domain: str) -> str:
    words = [text_at(plugin, "name")]
    if plugin.get("parameters"):
        words += [domain] * (words == ["kubernetes"]) + [text_at(plugin, "parameters")]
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
        raise InvalidInput(f"{SOURCE} can't express the server block at line {server.line}: it has no braces.")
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
    if directive.name == "kubernetes" and words:
        words = words[1:] or words  # the chart puts the cluster domain first
    if words:
        plugin["parameters"] = " ".join(words)
    if span.opening and span.closing and (block := text[span.opening.end : span.closing.start]).strip():
        plugin["configBlock"] = textwrap.dedent(block).strip()
    return plugin


def _spelling(plugin: Record) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(line.split()) for line in _render_plugin(plugin, "").splitlines() if line.strip())


def _rewrites(text: str, servers: list[Record]) -> Iterator[str]:
    """Ways to put `servers` in the text, from the one that keeps most of it."""
    root = yaml.compose(text, yaml.SafeLoader)
    lines = (text if text.endswith("\n") or not text else text + "\n").splitlines(keepends=True)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    for key, node in pairs:
        if key.value == "servers":
            old = load_one(text, SOURCE)["servers"]
            yield "".join(_patched(lines, _list_edits(lines, node, old, servers)))
            yield "".join(_patched(lines, [_replacement(lines, key, node, {"servers": servers})]))
            return
    indent = " " * (pairs[0][0].start_mark.column if pairs else 0)
    yield "".join(lines) + textwrap.indent(dump({"servers": servers}), indent)


Edit = tuple[int, int, str]  # first line, the line after the last, and the text in their place


def _list_edits(lines: list[str], node: yaml.Node, old: Any, new: list[Record]) -> Iterator[Edit]:
    """Replace, add and remove single items of a block list. A server that keeps its address is edited inside."""
    if not isinstance(node, yaml.SequenceNode) or node.flow_style or len(node.value) != len(old):
        return
    items = node.value
    indent = " " * (len(lines[items[0].start_mark.line]) - len(lines[items[0].start_mark.line].lstrip()))
    matcher = SequenceMatcher(None, [*map(_identity, old)], [*map(_identity, new)], autojunk=False)
    for verb, first, last, new_first, new_last in matcher.get_opcodes():
        if verb == "equal":
            for item, before, after in zip(items[first:last], old[first:last], new[new_first:new_last], strict=True):
                for key, value in item.value if before != after else []:
                    if key.value == "plugins":
                        yield from _list_edits(lines, value, before["plugins"], after["plugins"])
            continue
        added = textwrap.indent(dump(new[new_first:new_last]), indent) if new_last > new_first else ""
        if first == last:
            at = _end(lines, items[first - 1]) if first else items[0].start_mark.line
            yield at, at, added
        for item in items[first:last]:
            yield item.start_mark.line, _end(lines, item), added
            added = ""


def _identity(item: Record) -> str:
    return repr({key: value for key, value in item.items() if key != "plugins"})


def _replacement(lines: list[str], key: yaml.Node, node: yaml.Node, value: Record) -> Edit:
    """Write a key anew, under the comment lines that it held."""
    first, end = key.start_mark.line, _end(lines, node)
    comments = [line.lstrip() for line in lines[first:end] if re.match(r"\s*#", line)]
    return first, end, textwrap.indent("".join(comments) + dump(value), " " * key.start_mark.column)


def _end(lines: list[str], node: yaml.Node) -> int:
    """The line after a value's last. PyYAML's own mark for a block runs on over the comments below it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    mark = node.end_mark
    started = mark.line < len(lines) and lines[mark.line][: mark.column].strip()
    return int(mark.line) + bool(started)


def _patched(lines: list[str], edits: Iterable[Edit]) -> list[str]:
    result = list(lines)
    for first, end, text in reversed(list(edits)):
        result[first:end] = [text]
    return result
