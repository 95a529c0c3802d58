"""Find the line of a source file that a line or a setting of a rendered object comes from.

Neither Kustomize nor Helm tells that. So the words are looked for in the object's sources, whatever YAML stands
between them: a Corefile's `forward . 10.0.0.1` is found in a patch, and as a chart's `name` and `parameters`.
"""

import re
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from ..model.origins import Origin, Spot, Variable

Words = tuple[str, ...]
_COMMENT = re.compile(r"(?:^|\s)#(?!.*\\n).*")
_BETWEEN = re.compile(r"\\[nrt]|[\s\\\"',{}\[\]|=]+")
_FILLERS = {"", "-", ">", ">-", "name", "parameters", "configBlock", "value", "path"}
_VARIABLE = re.compile(r"\$\{(\w+)(?::?[=-]([^}]*))?\}")


class Wanted(NamedTuple):
    words: Words
    skips: int = 0  # how often the same words stand before it in the rendering
    is_part: bool = False  # its one word may be a part of another, as a host is of a URL


class Hit(NamedTuple):
    path: str
    line: int
    variables: tuple[str, ...] = ()  # those that Flux puts into that line


def words_of(line: str) -> Words:
    words = (word.removesuffix(":") for word in _BETWEEN.split(_COMMENT.sub("", line)))
    return tuple(word for word in words if word not in _FILLERS)


def in_corefile(text: str, line: int) -> list[Wanted]:
    """The surest first."""
    lines = list(map(words_of, text.split("\n")[:line]))
    words = lines[-1] if lines else ()
    whole = [Wanted(words, lines.count(words) - 1)] if words else []
    targets = [word for word in words[1:] if re.search(r"\w[.:]\w", word)]
    parts = [Wanted(words[1:])] if words[2:] else []
    parts += [Wanted((word,)) for word in targets] + ([Wanted(words[:1])] if words[1:] else [])
    return [*whole, *parts, *(Wanted((key,)) for key in ("Corefile", "servers", "customConfig"))]


def _line_breaks(text: str) -> Sequence[int]:
    """With one before the text and one after it. The lines of a whole dump would take twice its size."""
    return array("i", chain([-1], (found.start() for found in re.finditer("\n", text)), [len(text)]))


class Sources:
    def __init__(self, text_of: Callable[[str], str]) -> None:
        self._text_of = text_of
        self._breaks = cache(lambda path: _line_breaks(text_of(path)))

    def find(self, origin: Origin, names: Sequence[str], wanted: Sequence[Wanted]) -> Hit | None:
        """A patch that names another object counts last. `names` are those of this one."""

        def is_own(spot: Spot) -> bool:
            text = "\n".join(line for _, line in self._lines(spot))
            return "kind" not in text or any(name in text for name in names)

        own = list(filter(is_own, origin.patches))
        spots = list(dict.fromkeys([*own, *origin.sources, *origin.patches]))
        if len(spots) == 1 and not origin.variables and self._is_one_line(spots[0].path):
            return None  # there is nothing to find, and compact JSON has a whole dump in that line
        hits = (self._in(spot, words, origin.variables) for words in wanted for spot in spots)
        return next(filter(None, hits), None)

    def _is_one_line(self, path: str) -> bool:
        breaks = self._breaks(path)
        return breaks[1] >= breaks[-1] - 1

    def definition(self, name: str, variable: Variable) -> Hit | None:
        wanted = [Wanted((name, *words_of(variable.value or ""))), Wanted((name,))]
        return next(filter(None, (self._in(spot, words, {}) for words in wanted for spot in variable.spots)), None)

    def _lines(self, spot: Spot) -> Iterator[tuple[int, str]]:
        first, text, breaks = max(spot.line, 1), self._text_of(spot.path), self._breaks(spot.path)
        for number in range(first, len(breaks)):
            line = text[breaks[number - 1] + 1 : breaks[number]]
            if spot.line and number > first and re.match(r"---(\s|$)", line):
                return
            if spot.end and number >= spot.end:
                return
            yield number, line

    def _in(self, spot: Spot, wanted: Wanted, variables: Mapping[str, Variable]) -> Hit | None:
        def value(use: re.Match[str]) -> str:
            known = variables.get(use[1])
            return (known and known.value) or use[2] or use[0]

        lines = dict(self._lines(spot))
        stream = [(word, number) for number, line in lines.items() for word in words_of(_VARIABLE.sub(value, line))]
        first, *rest = wanted.words
        in_longer = re.compile(rf"(?<![\w.-]){re.escape(first)}(?![\w-]|\.\w)")
        starts = [
            start
            for start, (word, _) in enumerate(stream)
            if word == first
            or (rest and word.endswith((f"/{first}", f".{first}")))
            or (wanted.is_part and in_longer.search(word))
            if [word for word, _ in stream[start + 1 : start + 1 + len(rest)]] == rest
        ]
        if not starts:
            return None
        line = stream[starts[min(wanted.skips, len(starts) - 1)] + len(rest)][1]
        return Hit(spot.path, line, tuple(use[1] for use in _VARIABLE.finditer(lines[line]) if use[1] in variables))
