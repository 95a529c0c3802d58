"""resolv.conf as the kubelet reads it, which is not quite how libc does."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Iterable

from ..dns.addresses import zone_name

# Go's idea of white space. Python's also takes in the control characters 0x1c to 0x1f.
_WORD = re.compile("[^\t\n\v\f\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
ORIGIN_MARK = "Its servers come from "  # in the header of noloop-resolv.conf, before a path
SEARCH_MARK = "Its search domains come from "  # likewise
DECLARED_MARK = "Its servers are those of upstream_dns_servers."  # a line of that header
_MOST_DOTS = 15
_KEYWORDS = ("nameserver", "search", "domain", "options")


@dataclass(frozen=True)
class ResolvConf:
    """Values are as written: the kubelet validates none. With an `error`, it starts no pod."""

    nameservers: tuple[str, ...] = ()
    search: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    error: str = ""
    error_line: int = 0


def parse(text: str) -> ResolvConf:
    """Read `text` as the kubelet does: `domain` is ignored, and a byte order mark spoils the first line."""
    nameservers: list[str] = []
    search: list[str] = []
    options: dict[str, str] = {}
    error_line = 0
    for number, line in enumerate(text.split("\n"), start=1):
        keyword, *values = _WORD.findall(line) or [""]
        if keyword == "nameserver" and values:
            nameservers.append(values[0])
        elif keyword == "nameserver":
            error_line = error_line or number
        elif keyword == "search":
            search = [name[:-1] if name.endswith(".") else name for name in values if name != "."]
        elif keyword == "options":
            options.update((option.partition(":")[0], option) for option in values)
    error = "a nameserver line has no address" if error_line else ""
    return ResolvConf(tuple(nameservers), tuple(search), tuple(options.values()), error, error_line)


def candidates(name: str, conf: ResolvConf) -> list[str]:
    """The names that glibc asks for, in its order."""
    ndots = [int(match[1]) for option in conf.options if (match := re.match(r"ndots:(\d+)", option))]
    searched = [] if name.endswith(".") else [zone_name(f"{name}.{domain.strip('.')}") for domain in conf.search]
    is_first = name.count(".") >= min([1, *ndots][-1], _MOST_DOTS)
    found = [zone_name(name), *searched] if is_first else [*searched, zone_name(name)]
    if searched and not is_first and "." not in name and "no-tld-query" in conf.options:
        found.pop()
    return list(dict.fromkeys(candidate for candidate in found if len(candidate) <= 253))


def render(
    nameservers: Iterable[str], search: Iterable[str] = (), options: Iterable[str] = (), header: str = ""
) -> str:
    """Write a resolv.conf under the comment `header`. Raises ValueError for a value that is not one word."""
    lines = [line if line.startswith("#") else f"# {line}".rstrip() for line in header.splitlines()]
    lines += [f"nameserver {_one_word(address)}" for address in nameservers]
    for keyword, values in (("search", search), ("options", options)):
        words = [_one_word(value) for value in values]
        if words:
            lines.append(" ".join([keyword, *words]))
    return "".join(f"{line}\n" for line in lines)


def origin(text: str) -> str:
    """The file from which noloop-resolv.conf took what the host's set-up doesn't name; else ""."""
    match = re.search(f"^# (?:{ORIGIN_MARK}|{SEARCH_MARK})(/.{{1,1000}})$", text, re.MULTILINE)
    return match[1] if match else ""


def is_declared(text: str) -> bool:
    return f"# {DECLARED_MARK}" in text.split("\n")


def significant_lines(text: str) -> str:
    """`text` with every line blanked that no resolver reads, so that it parses the same and line numbers hold."""
    kept = []
    for line in text.split("\n"):
        words = _WORD.findall(line)
        keyword = words[0].lstrip("\ufeff") if words else ""  # the mark stays, so that it can be reported
        kept.append(" ".join(words[:2] if keyword == "nameserver" else words) if keyword in _KEYWORDS else "")
    joined = "\n".join(kept).rstrip("\n")
    return f"{joined}\n" if joined else ""


def _one_word(value: str) -> str:
    if not _WORD.fullmatch(value):
        raise ValueError(f"{value!r} can't stand in a resolv.conf: it is not one word")
    return value
