"""Files of NAME=value lines, as systemd's EnvironmentFile= reads them. It is no shell: `export` spoils a line."""

from __future__ import annotations

import re
from typing import NamedTuple

_ASSIGNMENT = re.compile(
    r"""[#;][^\r\n]*
      | (?P<name>[^\s=][^=\r\n]*)
        (?:=(?P<value>
            (?P<quoted>(?:[ \t]*(?:'[^']*'?|"[^"\\]*(?:\\.[^"\\]*)*"?))*)
            [ \t]*(?P<bare>[^\\\r\n]*(?:\\(?:\r\n|.)[^\\\r\n]*)*)
        ))?""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'?|"([^"\\]*(?:\\.[^"\\]*)*)"?""", re.DOTALL)


class Assignment(NamedTuple):
    name: str
    value: str
    start: int  # of the value as written, quotes included
    end: int


def assignments(text: str) -> list[Assignment]:
    found = []
    for match in _ASSIGNMENT.finditer(text):
        name = (match["name"] or "").rstrip()
        if match["value"] is not None and re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            parts = [single or _unescape(double, r'["\\`$]') for single, double in _QUOTED.findall(match["quoted"])]
            bare = match["bare"].rstrip(" \t")
            ends_in_escape = (len(bare) - len(bare.rstrip("\\"))) % 2  # which keeps the space after it
            value = "".join(parts) + _unescape(match["bare"][: len(bare) + ends_in_escape], ".")
            found.append(Assignment(name, value, *match.span("value")))
    return found


def parse(text: str) -> dict[str, str]:
    return {assignment.name: assignment.value for assignment in assignments(text)}


def parse_shell(text: str) -> dict[str, str]:
    """For a file that a shell reads, such as /etc/default/dnsmasq, as far as it only assigns."""
    return parse(re.sub(r"""(?m)^[ \t]*export[ \t]+|[ \t]#[^"'\n]*$""", "", text))


def _unescape(text: str, escapable: str) -> str:
    return re.sub(rf"\\(?:\r?\n|({escapable}))", lambda match: match.group(1) or "", text)
