"""Inventory names, which may hold any character."""

import re
from collections.abc import Collection

from .variables import Variables


def hosts_in(variables: Variables, name: str, known: Collection[str]) -> list[str]:
    """The names in a list of hosts. Commas and spaces part them, but not inside the name of a known host."""

    def split(text: str, separators: tuple[str, ...]) -> list[str]:
        if text in known or not separators:
            return [text] if text else []
        return [host for part in re.split(separators[0], text) for host in split(part.strip(), separators[1:])]

    variables.words(name)  # refuses what is no list of plain values
    return [host for item in variables.items(name, separators=r"\n") for host in split(str(item), ("[,;]", r"\s"))]


def pattern_for(host: str) -> str:
    """A host pattern for this host. Ansible splits one at spaces, commas and colons, and reads * [ ! & ~ in it."""
    if re.fullmatch(r"[\w.-]+", host):
        return host
    return "~" + re.sub(r"\W", lambda mark: f"\\U{ord(mark[0]):08x}", host) + r"\Z"
