"""A small parser for YAML and JSON, since nodes have none."""

from __future__ import annotations

import copy
import re
from typing import Callable, Iterator

from .nodes import Mapping, Scalar, Sequence, YamlError, YamlNode
from .scalars import fold, join_block, unquote

MAX_DEPTH = 100
MAX_NODES = 100_000
MAX_ALIASED = 500_000  # characters that aliases may stand for

_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_MARKER = re.compile(r"^(---|\.\.\.)(?!\S)", re.MULTILINE)
_PROPERTY = re.compile(r"&[\w-]+|![^\s,\]}]*")
_ALIAS = re.compile(r"\*([\w-]+)")
_KEY = re.compile(
    r"""(?:[&!]\S*[ \t]+){0,2}
        (?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*'|[^\s"'\[{|>#&!](?:[^\n#]|(?<=\S)\#)*?)[ \t]*:(?!\S)""",
    re.VERBOSE,
)
_BLOCK_STOP = re.compile(r":(?!\S)|[ \t]#|\r?\n|\Z")
_FLOW_STOP = re.compile(r":(?![^\s,\[\]{}])|[ \t]#|[,\[\]{}]|\r?\n|\Z")
_BLOCK_HEADER = re.compile(r"([|>][-+1-9]{0,2})[ \t]*(?:#.*)?\r?(?:\n|\Z)")
_LINE = re.compile(r"( *)(.*)\n?")


def documents(text: str) -> Iterator[YamlNode]:
    """Each document of `text`, parsed when it is asked for. Raises YamlError."""
    return _Parser(re.sub(r"\r(?!\n)", "\n", text)).documents()  # a lone CR ends a line too


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.pos = 0
        self.anchors: dict[str, tuple[YamlNode, int, int]] = {}  # with its length and height, aliases expanded
        self.depth = self.deepest = self.nodes = self.aliased = 0

    def documents(self) -> Iterator[YamlNode]:
        self.skip()
        while self.pos < len(self.text):
            if self.peek() == "%" or self.text.startswith("...", self.pos):
                self.skip_line()
            else:
                self.pos += 3 if self.at_end() else 0
                node = self.block(-1)
                self.skip()
                if not self.at_end():
                    raise self.error("text that belongs to no key; check the indentation")
                yield node
            self.skip()

    def error(self, reason: str, pos: int | None = None) -> YamlError:
        return YamlError(reason, self.text.count("\n", 0, self.pos if pos is None else pos) + 1)

    def peek(self) -> str:
        return self.text[self.pos : self.pos + 1]

    def at(self, indicator: str) -> bool:
        return self.text[self.pos : self.pos + 2].rstrip() == indicator

    def at_end(self) -> bool:
        return self.pos >= len(self.text) or bool(_MARKER.match(self.text, self.pos))

    def at_key(self) -> bool:
        return self.at("?") or bool(_KEY.match(self.text, self.pos, self.pos + 1024))

    def margin(self) -> str:
        """What stands before the position on its line."""
        return self.text[self.text.rfind("\n", 0, self.pos) + 1 : self.pos]

    def skip_line(self) -> None:
        self.pos = self.text.find("\n", self.pos) + 1 or len(self.text)

    def skip_space(self) -> None:
        match = _NOT_SPACE.search(self.text, self.pos)
        self.pos = match.start() if match else len(self.text)

    def skip(self) -> None:
        self.skip_space()
        while self.peek() == "#":
            self.skip_line()
            self.skip_space()

    def nested(self, parse: Callable[[], YamlNode]) -> YamlNode:
        self.depth += 1
        self.nodes += 1
        self.deepest = max(self.deepest, self.depth)
        if self.depth > MAX_DEPTH or self.nodes > MAX_NODES:
            raise self.error(f"more than {MAX_DEPTH} levels or {MAX_NODES} values")
        node = parse()
        node.folded = node.folded or (bool(node.text) and self.text.find("\n", node.start, node.end) >= 0)
        self.depth -= 1
        return node

    def block(self, indent: int, same_line: bool = True, under_key: bool = False) -> YamlNode:
        """The value after an indicator in column `indent`. With `same_line`, a collection may start right there."""
        start = self.pos
        self.skip()
        margin = self.margin()
        new_line = not margin.strip()
        deep_enough = len(margin) > indent or (under_key and len(margin) == indent and self.at("-"))
        if self.at_end() or (new_line and not deep_enough):
            self.pos = start
            return self.nested(lambda: Scalar("", start, start))
        if (new_line or same_line) and (self.at("-") or self.at_key()):
            collection = self.sequence if self.at("-") else self.mapping
            return self.nested(lambda: collection(len(margin)))
        if self.peek() in "&!":
            return self.with_property(lambda: self.block(indent, False, under_key))
        return self.nested(lambda: self.block_scalar(indent) if self.peek() in "|>" else self.inline(indent))

    def continues(self, column: int) -> bool:
        """Move to the next entry, and say whether it belongs to the collection in `column`."""
        self.skip()
        if self.at_end():
            return False
        margin = self.margin()
        if "\t" in margin and not margin.strip():
            raise self.error("a tab in the indentation")
        if margin.strip() or len(margin) > column:
            raise self.error("unexpected text after a value; check the quotes and the indentation")
        return len(margin) == column

    def sequence(self, column: int) -> YamlNode:
        node = Sequence(self.pos)
        while not node.items or (self.continues(column) and self.at("-")):
            self.pos += 1
            node.items.append(self.block(column))
            node.end = node.items[-1].end
        return node

    def mapping(self, column: int) -> YamlNode:
        node = Mapping(self.pos)
        if "\t" in self.margin():
            raise self.error("a tab in the indentation")
        while not node.pairs or self.continues(column):
            explicit = self.at("?")
            if self.at("-") or not self.at_key():
                raise self.error("expected `key: value`")
            self.pos += explicit
            key = self.block(column) if explicit else self.inline(len(self.text))
            self.skip()
            if not self.at(":"):
                raise self.error("expected `key: value`")
            self.pos += 1
            node.pairs.append((key, self.block(column, explicit, under_key=True)))
            node.end = node.pairs[-1][1].end
        return node

    def with_property(self, parse: Callable[[], YamlNode]) -> YamlNode:
        match = _PROPERTY.match(self.text, self.pos)
        if not match:
            raise self.error("an anchor without a name")
        self.pos = match.end()
        aliased, deepest, self.deepest = self.aliased, self.deepest, self.depth
        node = self.nested(parse)
        if match.group()[0] == "&":
            length = node.end - node.start + self.aliased - aliased
            self.anchors[match.group()[1:]] = (node, length, self.deepest - self.depth)
        elif match.group() == "!!str":
            node.style = node.style or "!"
        self.deepest = max(self.deepest, deepest)
        return node

    def alias(self) -> YamlNode:
        match = _ALIAS.match(self.text, self.pos)
        if not match or match.group(1) not in self.anchors:
            raise self.error("an alias without an anchor")
        original, length, height = self.anchors[match.group(1)]
        self.aliased += length + 1
        self.deepest = max(self.deepest, self.depth + height)
        if self.aliased > MAX_ALIASED or self.deepest > MAX_DEPTH:
            raise self.error(f"aliases that stand for more than {MAX_ALIASED} characters or {MAX_DEPTH} levels")
        node = copy.copy(original)
        node.start, node.end = match.span()
        self.pos = match.end()
        return node

    def inline(self, indent: int, flow: bool = False) -> YamlNode:
        """A scalar, alias or flow collection. A plain scalar goes on over lines that are deeper than `indent`."""
        self.skip()
        first = self.peek()
        if first in ("&", "!"):
            return self.with_property(lambda: self.inline(indent, flow))
        if first == "*":
            return self.alias()
        if first in ("[", "{"):
            return self.flow_collection()
        if first in ("'", '"'):
            return self.quoted()
        if first in ",]}|>%@`" or self.at("-") or self.at(":"):
            raise self.error("a value is missing, or needs quotes")
        return self.plain(indent, flow)

    def flow_collection(self) -> YamlNode:
        node = Sequence(self.pos) if self.peek() == "[" else Mapping(self.pos)
        node.style = self.peek()
        closer = "]" if node.style == "[" else "}"
        self.pos += 1
        self.skip()
        while self.peek() != closer:
            self.flow_entry(node)
            self.skip()
            if self.peek() not in (",", closer):
                raise self.error(f"this `{node.style}` is not closed, or lacks a comma", node.start)
            self.pos += self.peek() == ","
            self.skip()
        self.pos += 1
        node.end = self.pos
        return node

    def flow_entry(self, parent: YamlNode) -> None:
        key = self.nested(lambda: self.inline(-1, flow=True))
        self.skip()
        value: YamlNode = Scalar("", key.end, key.end)
        if self.peek() == ":":
            if parent.style == "[" and "\n" in self.text[key.start : self.pos]:
                raise self.error("this `[` is not closed, or lacks a comma", parent.start)
            self.pos += 1
            value = Scalar("", self.pos, self.pos)
            self.skip()
            if self.peek() not in ",]}":
                value = self.nested(lambda: self.inline(-1, flow=True))
        elif parent.style == "[":
            parent.items.append(key)
            return
        if parent.style == "[":
            parent.items.append(Mapping(key.start, value.end))
            parent = parent.items[-1]
        parent.pairs.append((key, value))

    def quoted(self) -> YamlNode:
        start, quote = self.pos, self.peek()
        for match in re.compile(r'(?s)\\.|"' if quote == '"' else "''?").finditer(self.text, start + 1):
            if match.group() == quote:
                self.pos = match.end()
                try:
                    return Scalar(unquote(self.text[start + 1 : match.start()], quote), start, self.pos, quote)
                except ValueError:
                    raise self.error("an unknown escape between double quotes", start) from None
        raise self.error("this quote is not closed")

    def plain(self, indent: int, flow: bool) -> YamlNode:
        start = self.pos
        stop = _FLOW_STOP if flow else _BLOCK_STOP
        parts: list[str] = []
        while True:
            match = stop.search(self.text, self.pos)
            parts.append(self.text[self.pos : match.start() if match else None].rstrip(" \t"))
            end = self.pos = self.pos + len(parts[-1])
            self.skip_space()
            gap = self.text[end : self.pos]
            ends = self.at_end() or self.peek() == "#" or stop.match(self.text, self.pos)
            if ends or "\n" not in gap or len(self.margin()) <= indent:
                self.pos = end
                return Scalar("".join(parts), start, end)
            parts.append(fold(gap))

    def block_scalar(self, indent: int) -> YamlNode:
        header = _BLOCK_HEADER.match(self.text, self.pos)
        if not header:
            raise self.error("unexpected text after `|` or `>`")
        digit = header.group(1).strip("|>+-")
        width = max(indent, 0) + int(digit[0]) if digit else 0
        end, self.pos = header.end(1), header.end()
        lines = []
        for line in _LINE.finditer(self.text, self.pos):
            spaces, rest = line.group(1), line.group(2).rstrip("\r")
            if not line.group() or (rest and len(spaces) < (width or max(indent + 1, 1))):
                break
            if rest:
                width, end = width or len(spaces), line.start(2) + len(rest)
            lines.append((spaces + rest)[width:] if width else "")
            self.pos = line.end()
        text = join_block(lines, header.group(1), self.text[self.pos - 1] == "\n")
        return Scalar(text, header.start(), end, header.group()[0])
