"""Read YAML and JSON on a node, and cut a document down to the keys that may leave it."""

from __future__ import annotations

import json
import re
from typing import Any, Callable, Dict

from .nodes import Mapping, Scalar, Sequence, YamlError, YamlNode
from .parser import documents

Rule = Callable[[YamlNode], YamlNode]  # gives the part of a value that may leave the node
Rules = Dict[str, Rule]

_BYTE_ORDER_MARKS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


class Overrun(Exception):
    """A value that should be a word took in the lines below it, which may hold anything."""

    def __init__(self, node: YamlNode) -> None:
        super().__init__()
        self.start = node.start


def encoding_of(content: bytes) -> tuple[bytes, str]:
    """The byte order mark, if any, and the encoding of what follows it."""
    return next((item for item in _BYTE_ORDER_MARKS.items() if content.startswith(item[0])), (b"", "utf-8"))


def decode(content: bytes, errors: str = "strict") -> str:
    """As Go's YAML library does: UTF-8, or UTF-16 after a byte order mark. Raises YamlError."""
    mark, encoding = encoding_of(content)
    try:
        return content[len(mark) :].decode(encoding, errors)
    except UnicodeDecodeError as error:
        raise YamlError(f"the text is not {encoding.upper()}", content.count(b"\n", 0, error.start) + 1) from None


def parse(text: str) -> YamlNode:
    """The tree of the first document. Raises YamlError."""
    return next(documents(text), YamlNode())


def load(text: str | bytes) -> Any:
    """The first document as dicts, lists, strings, integers, booleans and None. Raises YamlError."""
    return parse(decode(text) if isinstance(text, bytes) else text.lstrip("\ufeff")).value()


def word(node: YamlNode) -> YamlNode:
    """The rule for a scalar. A collection in its place is emptied, so the controller still sees the wrong type."""
    if node.items or node.pairs:
        return type(node)(node.start)
    if node.folded and re.search(r"[^\s,]\s+[^\s,]", node.text):
        raise Overrun(node)
    return node


def each(rule: Rule) -> Rule:
    """The rule for a list of what `rule` takes."""

    def apply(node: YamlNode) -> YamlNode:
        return Sequence(node.start, items=map(rule, node.items)) if isinstance(node, Sequence) else rule(node)

    return apply


words = each(word)


def keys(rules: Rules) -> Rule:
    """The rule for a mapping: only the keys of `rules` stay, repeated ones too."""

    def apply(node: YamlNode) -> YamlNode:
        if not isinstance(node, Mapping):
            return Scalar("", node.start, node.start, '"') if node.text else word(node)
        kept = [(key, rules[key.text](value)) for key, value in node.entries() if key.text in rules]
        return Mapping(node.start, pairs=kept)

    return apply


def excerpt(text: str, document: YamlNode, rule: Rule) -> str:
    """What `rule` keeps of a document of `text`, as JSON with each key on its old line. Raises YamlError."""
    try:
        kept = rule(document)
    except Overrun as error:
        line = text.count("\n", 0, error.start) + 1
        raise YamlError("this value runs on over several lines; check the quotes and the indentation", line) from None
    return _Writer(text).json_of(kept) + "\n"


class _Writer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.pos = 0

    def move_to(self, node: YamlNode) -> str:
        """The line breaks on the way there."""
        breaks = self.text.count("\n", self.pos, node.start)
        self.pos = max(self.pos, node.start)
        return "\n" * breaks

    def json_of(self, node: YamlNode) -> str:
        lead = self.move_to(node)
        if isinstance(node, Mapping):
            pairs = [f"{self.move_to(key)}{json.dumps(key.text)}: {self.json_of(value)}" for key, value in node.pairs]
            return lead + "{" + ", ".join(pairs) + "}"
        if isinstance(node, Sequence):
            return lead + "[" + ", ".join(map(self.json_of, node.items)) + "]"
        return lead + json.dumps(node.value())
