"""The text that YAML's quoted and block scalars stand for."""

from __future__ import annotations

import re

_ESCAPES = dict(zip('0abt\tnvfre "/\\N_LP', '\0\a\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029'))
_BREAKS = r"(?<![ \t])[ \t]*\r?\n\s*"


def fold(breaks: str) -> str:
    """One line break becomes a space, and each further one stays."""
    return "\n" * (breaks.count("\n") - 1) or " "


def unquote(body: str, quote: str) -> str:
    """`body` is what stands between the quotes. Raises ValueError for an unknown escape."""
    if quote == "'":
        return re.sub(_BREAKS, lambda match: fold(match.group()), body).replace("''", "'")
    escapes = r"\\(?:\r?\n\s*|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
    text = re.sub(rf"{escapes}|[ \t]*\r?\n\s*|[ \t]+", lambda match: _unescape(match.group()), body)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins JSON's surrogate pairs


def _unescape(found: str) -> str:
    if found[0] != "\\":
        return fold(found) if "\n" in found else found
    if "\n" in found:
        return "\n" * (found.count("\n") - 1)
    if len(found) > 2 and int(found[2:], 16) <= 0x10FFFF:
        return chr(int(found[2:], 16))
    if found[1] not in _ESCAPES:
        raise ValueError("unknown escape")
    return _ESCAPES[found[1]]


def join_block(lines: list[str], header: str, ends_with_break: bool) -> str:
    """`lines` are those under a `|` or `>` header, less their indentation."""
    parts: list[str] = []
    previous = ""
    breaks = 0
    for line in lines:
        if line:
            folds = header[0] == ">" and previous and previous[0] not in " \t" and line[0] not in " \t"
            parts += [fold("\n" * breaks) if folds else "\n" * breaks, line]
            previous, breaks = line, 0
        breaks += 1
    breaks -= 0 if ends_with_break or not lines else 1
    if "+" not in header:
        breaks = 0 if "-" in header or not parts else min(breaks, 1)
    return "".join(parts) + "\n" * breaks
