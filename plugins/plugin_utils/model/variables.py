"""Typed access to one host's inventory variables, as people type them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from ipaddress import ip_network
from typing import Any

from . import names
from .addresses import Subnet, canonical, parse_address
from .documents import load_all
from .errors import InvalidInput
from .messages import Location, Message, Source, message

EXPORTED = "noloop_exported_"
_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "y", "t", "1"), True),
    **dict.fromkeys(("false", "no", "off", "n", "f", "0"), False),
}


def closest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """The known word for which this may be a typing error, or ""."""
    spelled = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(word.lower(), spelled, n=1, cutoff=cutoff)
    return spelled[close[0]] if close else ""


def did_you_mean(word: str, known: Iterable[str]) -> Message | str:
    """To follow a sentence. Empty if no known word is close."""
    return message("input.did-you-mean", word=close) if (close := closest(word, known)) else ""


@dataclass(frozen=True)
class LaterValue:
    """One that a later play of this run gets from elsewhere than the inventory. It is not evaluated."""

    file: str  # the playbook, or the folder of group_vars and host_vars
    value: Any
    is_installers: bool = False  # the play is one of the installer's own


@dataclass(frozen=True)
class Variables:
    """A variable that can't be evaluated is an error only once something asks for it."""

    values: Mapping[str, Any] = field(default_factory=dict)
    broken: Mapping[str, str] = field(default_factory=dict)  # name -> why it can't be evaluated
    forced: frozenset[str] = frozenset()  # extra vars, which nothing overrides
    later: Mapping[str, Sequence[LaterValue]] = field(default_factory=dict)  # a plan's variables would override them
    beneath: Mapping[str, Any] = field(default_factory=dict)  # the operator's values that an exported inventory hides

    def raw(self, name: str, default: Any = None) -> Any:
        if name in self.broken:
            raise InvalidInput(message("input.not-evaluated", where=Location(name), why=self.broken[name]))
        value = self.values.get(name)
        return default if value is None else value

    def has(self, name: str) -> bool:
        return self.raw(name) not in (None, "", [], {})

    def text(self, name: str, default: str = "") -> str:
        value = self.raw(name, "")
        if isinstance(value, (list, dict)):
            raise InvalidInput(message("input.not-one-value", where=Location(name)))
        return str(value).strip() or default

    def line(self, name: str, default: str = "") -> str:
        """For a value that is shown later, so that a document that was pasted in its place is not."""
        if "\n" in (value := self.text(name, default)):
            raise InvalidInput(message("input.several-lines", where=Location(name)))
        return value

    def path(self, name: str, default: str = "") -> str:
        if "\n" in (value := self.text(name, default)) or "://" in value:
            raise InvalidInput(message("input.no-path", where=Location(name)), message("input.no-path-fix"))
        return value

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """One of the choices; the first is the default."""
        value = self.text(name, choices[0]).lower()
        if value not in choices:
            hint = did_you_mean(value, choices)
            raise InvalidInput(
                message("input.not-a-choice", where=Location(name), value=value, choices=choices, hint=hint)
            )
        return value

    def boolean(self, name: str, default: bool = False) -> bool:
        value = self.text(name).lower()
        if value and value not in _TRUTH:
            raise InvalidInput(message("input.not-boolean", where=Location(name), value=value))
        return _TRUTH.get(value, default)

    def items(self, name: str, separators: str = r"[\s,;]+") -> list[Any]:
        """A list, also where it is given as a string or as its only item."""
        value = self._unquoted(name)
        if isinstance(value, str):
            return [word.strip() for word in re.split(separators, value) if word.strip()]
        return [item for item in (value if isinstance(value, list) else [value]) if item is not None]

    def words(self, name: str) -> list[str]:
        items = self.items(name)
        if any(isinstance(item, (list, dict)) for item in items):
            raise InvalidInput(message("input.not-plain-values", where=Location(name)))
        return [word for item in items for word in re.split(r"[\s,]+", str(item)) if word]

    def mapping(self, name: str) -> dict[str, Any]:
        value = self._unquoted(name) or {}
        if not isinstance(value, dict):
            raise InvalidInput(message("input.not-a-mapping", where=Location(name)))
        return value

    def records(self, name: str) -> list[dict[str, Any]]:
        items = self.items(name)
        if not all(isinstance(item, dict) for item in items):
            raise InvalidInput(message("input.not-mappings", where=Location(name)))
        return items

    def addresses(self, name: str) -> tuple[str, ...]:
        for word in self.words(name):
            if parse_address(word) is None:
                raise InvalidInput(message("input.not-an-address", where=Location(name), value=word))
        return tuple(dict.fromkeys(word if "%" in word else canonical(word) for word in self.words(name)))

    def subnets(self, name: str) -> tuple[Subnet, ...]:
        return parse_subnets(self.words(name), name)

    def domain(self, name: str) -> str:
        return parse_domain(self.text(name), name)

    def is_exported(self, name: str) -> bool:
        return name in self.values and self.values.get(EXPORTED + name) == self.values[name]

    @property
    def outdated_exports(self) -> list[str]:
        """The variables that the operator has changed since an export that still overrides them."""
        return [
            name
            for name, own in self.beneath.items()
            if _own_part(name, own, added := self.values[EXPORTED + name]) != _own_part(name, self.values[name], added)
        ]

    def without_exported(self) -> Variables:
        """The operator's own values: what an earlier plan added is not evidence."""
        markers = [name for name in self.values if name.startswith(EXPORTED)]
        values = {name: value for name, value in self.values.items() if name not in markers}
        for name, added in ((marker.removeprefix(EXPORTED), self.values[marker]) for marker in markers):
            if values.get(name) == added:
                values.pop(name, None)
            elif name in values:
                values[name] = _without(name, values[name], added)
        values |= {name: self.beneath[name] for name in self.outdated_exports}
        return replace(self, values=values, beneath={}) if markers else self

    def _unquoted(self, name: str) -> Any:
        value = self.raw(name)
        if isinstance(value, str) and re.fullmatch(r"\s*(\[.*\]|\{.*\})\s*", value, re.DOTALL):
            return load_all(value.strip(), name)[0]
        return value


def _without(name: str, value: Any, added: Any) -> Any:
    if isinstance(value, list) and isinstance(added, list) and name != "upstream_dns_servers":
        return [item for item in value if item not in added]
    if isinstance(value, str) and isinstance(added, str) and "\n" in added:
        return value.replace(added, "").rstrip("\n")
    if isinstance(value, dict) and isinstance(added, dict):
        return {key: item for key, item in value.items() if key not in added}
    return value


def _own_part(name: str, value: Any, added: Any) -> Any:
    """None for all that is empty."""
    own = None if value == added else _without(name, value, added)
    return (own.strip() if isinstance(own, str) else own) or None


def parse_subnets(words: Sequence[str], source: Source, field: str = "") -> tuple[Subnet, ...]:
    subnets = []
    for word in words:
        try:
            subnets.append(ip_network(word.strip() if "/" in word else "", strict=False))
        except ValueError:
            raise InvalidInput(message("input.not-a-subnet", where=Location(source, field=field), value=word)) from None
    return tuple(subnets)


def parse_domain(text: str, source: Source, field: str = "") -> str:
    if text and not names.is_name(names.zone_name(text)):
        raise InvalidInput(message("input.not-a-domain", where=Location(source, field=field), value=text))
    return names.zone_name(text) if text else ""
