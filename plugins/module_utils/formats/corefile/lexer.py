"""Split a Corefile into tokens as CoreDNS does, and remember where each one stands."""

from __future__ import annotations

import re
from typing import NamedTuple

MAX_SIZE = 4 * 1024 * 1024  # characters; a ConfigMap holds 1 MiB

# Go's unicode.IsSpace without the carriage return, which CoreDNS drops even in the middle of a word.
_SPACE = "\t\n\v\f \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_BETWEEN = re.compile(rf"[{_SPACE}\r]+|#[^\n]*")
_WORD_END = re.compile(rf"[{_SPACE}]")
_QUOTE_OR_ESCAPE = re.compile(r'"|\\.', re.DOTALL)


class CorefileError(ValueError):
    """A Corefile can't be read, or can't be edited as asked."""

    def __init__(self, line: int, reason: str, origin: str = "") -> None:
        super().__init__(line, reason, origin)
        self.line = line
        self.reason = reason
        self.origin = origin

    def __str__(self) -> str:
        where = f" (in {self.origin})" if self.origin else ""
        return f"line {self.line}: {self.reason}{where}"


class Token(NamedTuple):
    """A word without its quotes. `raw` is the source from `start` to `end`."""

    text: str
    raw: str
    start: int
    line: int
    starts_line: bool
    origin: str

    @property
    def end(self) -> int:
        return self.start + len(self.raw)

    def error(self, reason: str) -> CorefileError:
        return CorefileError(self.line, reason, self.origin)


def tokenize(text: str, origin: str = "") -> list[Token]:
    """Return the tokens of one file. `origin` is its name, or "" for the main Corefile."""
    if len(text) > MAX_SIZE:
        raise CorefileError(1, f"the file is longer than {MAX_SIZE} characters", origin)
    tokens: list[Token] = []
    position = 1 if text.startswith("\ufeff") else 0
    line, last_token_line = 1, 0
    while position < len(text):
        between = _BETWEEN.match(text, position)
        if between:
            line += between.group().count("\n")
            position = between.end()
            continue
        word, raw = _quoted(text, position, line, origin) if text[position] == '"' else _bare(text, position)
        tokens.append(Token(word, raw, position, line, line > last_token_line, origin))
        line = last_token_line = line + raw.count("\n")
        position += len(raw)
    return tokens


def _bare(text: str, start: int) -> tuple[str, str]:
    """Read an unquoted word. A comment that starts inside it ends with the word, not with the line."""
    end = _WORD_END.search(text, start)
    raw = text[start : end.start() if end else None].rstrip("\r")
    return raw.partition("#")[0].replace("\r", ""), raw


def _quoted(text: str, start: int, line: int, origin: str) -> tuple[str, str]:
    for match in _QUOTE_OR_ESCAPE.finditer(text, start + 1):
        if match.group() == '"':
            raw = text[start : match.end()]
            return raw[1:-1].replace('\\"', '"'), raw
    raise CorefileError(line, "a quote is never closed", origin)
