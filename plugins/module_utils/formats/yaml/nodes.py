"""A YAML document as a tree that remembers where in the text each part stands."""

from __future__ import annotations

import re
from typing import Any, Iterable, Tuple

Pair = Tuple["YamlNode", "YamlNode"]  # a key and its value

_CONSTANTS = {
    spelling: value
    for words, value in (("true yes on", True), ("false no off", False), ("null ~", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}


class YamlError(ValueError):
    """The text is not YAML, or is past a limit. The reason never quotes the text, which may hold secrets."""

    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(f"line {line}: {reason}" if line else reason)
        self.reason = reason
        self.line = line


class YamlNode:
    """Any value. Asking a node for what it doesn't have gives nothing, so lookups chain without checks."""

    def __init__(
        self, start: int = 0, end: int = 0, items: Iterable[YamlNode] = (), pairs: Iterable[Pair] = ()
    ) -> None:
        self.start = start
        self.end = end
        self.text = ""
        self.items = list(items)
        self.pairs = list(pairs)
        self.style = ""  # the first character, if it is one of ' " | > [ {; "!" for a plain scalar tagged as text
        self.folded = False  # a scalar that is written on several lines

    def entries(self) -> list[Pair]:
        """`pairs` with what `<<` merges in. Of equal keys, the last wins."""
        own = [pair for pair in self.pairs if pair[0].text != "<<"]
        taken = {key.text for key, _ in own}
        merged: list[Pair] = []
        for key, value in self.pairs:
            for source in (value.items or [value]) if key.text == "<<" else []:
                merged += [pair for pair in source.entries() if pair[0].text not in taken]
                taken.update(pair[0].text for pair in merged)
        return merged + own

    def get(self, *keys: str) -> YamlNode:
        node = self
        for wanted in keys:
            node = next((value for key, value in reversed(node.entries()) if key.text == wanted), YamlNode())
        return node

    def value(self) -> Any:
        """As Python's dicts, lists, strings, integers, booleans and None. Keys and other numbers stay text."""
        return None


class Scalar(YamlNode):
    def __init__(self, text: str, start: int, end: int, style: str = "") -> None:
        super().__init__(start, end)
        self.text = text
        self.style = style

    def value(self) -> Any:
        if self.style:
            return self.text
        if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", self.text):
            return int(self.text)
        return _CONSTANTS.get(self.text, self.text) if self.text else None


class Sequence(YamlNode):
    def value(self) -> Any:
        return [item.value() for item in self.items]


class Mapping(YamlNode):
    def value(self) -> Any:
        return {key.text: value.value() for key, value in self.entries()}
