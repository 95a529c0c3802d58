"""Between a Corefile and the values of the rke2-coredns chart, which builds one from a list of servers."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import yaml

from ....module_utils.formats.corefile import parser
from ...model.chart_corefiles import Record, coredns_corefile, coredns_values
from ...model.documents import load_one, records_at, text_at
from ...model.errors import InvalidInput
from ...model.messages import Location, message
from ...model.yaml_writer import dump

SOURCE = "valuesContent of the HelmChartConfig rke2-coredns"


def corefile_from_values(values_text: str, domain: str) -> str:
    """What the chart renders. No values give the stock Corefile."""
    values = load_one(values_text, SOURCE)
    domain = text_at(values, "global", "clusterDomain") or domain
    servers = [
        {**server, "plugins": [_as_rendered(plugin, domain) for plugin in records_at(server, "plugins")]}
        for server in _servers(values)
    ]
    return coredns_corefile({**values, "servers": servers})


def values_with_corefile(values_text: str, corefile_text: str) -> str:
    """Values that render this Corefile. Whatever needn't change stays as it is written.

    The chart prints a plugin's name as it is, so a comment line becomes a plugin whose name starts with "#".
    """
    values = load_one(values_text, SOURCE)
    servers = _restated({"servers": _servers(values)}, corefile_text)
    if servers == _servers(values):
        return values_text
    wanted = {**values, "servers": servers}
    for text in _rewrites(values_text, servers):
        with suppress(InvalidInput):  # an alias lost its anchor, or the document is in flow style
            if load_one(text, SOURCE) == wanted:
                return text
    return dump(wanted)


def _servers(values: Record) -> list[Record]:
    servers = (values["servers"] or []) if "servers" in values else _restated({}, coredns_corefile({}))
    if not isinstance(servers, list) or not all(isinstance(server, dict) for server in servers):
        raise InvalidInput(message("input.chart-servers", where=Location(SOURCE)))
    for server in servers:
        for key in ("zones", "plugins"):
            if (server.get(key) or []) != records_at(server, key):
                raise InvalidInput(message("input.chart-server-key", where=Location(SOURCE), name=key))
    return servers


def _as_rendered(plugin: Record, domain: str) -> Record:
    """Unlike CoreDNS's own chart, it puts the cluster domain before the parameters of `kubernetes`."""
    given = text_at(plugin, "parameters") if plugin.get("parameters") else ""
    return {**plugin, "parameters": f"{domain} {given}" if given and plugin.get("name") == "kubernetes" else given}


def _restated(values: Record, text: str) -> list[Record]:
    """The servers for this Corefile, less that domain."""
    directives = [directive for server in parser.parse(text).servers for directive in server.directives]
    for words in (
        directive.span.words
        for directive in reversed(directives)
        if directive.name == "kubernetes" and len(directive.args) > 1
    ):
        text = text[: words[1].start] + text[words[2].start :]
    return list(coredns_values(values, text)["servers"])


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
