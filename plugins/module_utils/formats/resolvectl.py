"""What `resolvectl status`, or the older `systemd-resolve --status`, has printed."""

from __future__ import annotations

import re
from typing import NamedTuple

_HEADING = re.compile(r"Global|Link \d+ \(.*\)|Delegate [^:]+")
_FIELD = re.compile(r"([A-Za-z][A-Za-z. ]*):(?:\s+(.*))?")  # no space follows a colon of an IPv6 address


class Section(NamedTuple):
    """The global settings, a link's or a delegate's."""

    servers: list[str]
    fallback: list[str]
    domains: list[str]
    default_route: bool
    tls: bool  # and no plain query is ever sent


def parse(text: str) -> list[Section]:
    """The global section is first. Empty if the command failed."""
    sections: dict[str, dict[str, list[str]]] = {}
    fields: dict[str, list[str]] = {}
    words: list[str] = []
    for line in map(str.strip, text.lstrip("\ufeff").split("\n")):
        field = _FIELD.fullmatch(line)
        if _HEADING.fullmatch(line):
            fields, words = sections.setdefault(line, {}), []
        elif field:
            words = fields[field[1]] = (field[2] or "").split()
        else:
            words += line.split()
    return [_section(name, section) for name, section in {"Global": {}, **sections}.items()] if sections else []


def _section(name: str, fields: dict[str, list[str]]) -> Section:
    domains, protocols = fields.get("DNS Domain", []), fields.get("Protocols", [])
    stated = fields.get("Default Route", []) + fields.get("DefaultRoute setting", []) + protocols
    if {"yes", "no", "+DefaultRoute", "-DefaultRoute"}.intersection(stated):
        default_route = "yes" in stated or "+DefaultRoute" in stated
    else:
        default_route = name.startswith("Link") and ("~." in domains or not any(domain[0] == "~" for domain in domains))
    return Section(
        servers=fields.get("DNS Servers", fields.get("Current DNS Server", [])),
        fallback=fields.get("Fallback DNS Servers", []),
        domains=domains,
        default_route=default_route or name == "Global",
        tls=fields.get("DNSOverTLS setting") == ["yes"],  # "+DNSOverTLS" may be opportunistic
    )
