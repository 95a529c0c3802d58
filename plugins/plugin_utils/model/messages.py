"""What a finding or a hop has to say, as data. Only report/ has the words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias


@dataclass(frozen=True)
class Location:
    """The object or file, and the line or field in it, that decided something."""

    source: Source
    file: str = ""  # a file that the object holds: "Corefile", or one that the Corefile imports
    line: int = 0  # in that file, or in `source` if that is a path; 0 if it is not known
    field: str = ""  # a setting in `source`, such as dnsPolicy


class Decision(Enum):
    """What an actor did with a query. Each actor has a subclass, whose values are keys in report/messages/."""


@dataclass(frozen=True)
class Message:
    """A key in report/messages/, and the values that its text names."""

    key: str
    values: tuple[tuple[str, Value], ...] = ()

    def __getitem__(self, name: str) -> Value:
        return dict(self.values)[name]

    def leaves(self) -> Iterator[str | int | Location]:
        return leaves(self)


# An object as "KIND NAMESPACE/NAME", a path or a variable's name. A message stands for what is none of those.
Source: TypeAlias = "str | Message"
Value: TypeAlias = "str | int | Location | Message | tuple[Value, ...]"


def message(key: str | Decision, /, **values: Value | Iterable[Value]) -> Message:
    return Message(key if isinstance(key, str) else key.value, tuple((name, _frozen(values[name])) for name in values))


def _frozen(value: Value | Iterable[Value]) -> Value:
    return value if isinstance(value, (str, int, Location, Message)) else tuple(value)


def leaves(value: Value) -> Iterator[str | int | Location]:
    """The values in it, with those of the messages and lists that it holds."""
    if isinstance(value, Message):
        yield from leaves(tuple(item for _, item in value.values))
    elif isinstance(value, tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def names_in(value: Value) -> Iterator[str]:
    """The objects, files, settings, names and addresses in it: no wording and no line number."""
    for leaf in leaves(value):
        if isinstance(leaf, Location):
            yield from filter(None, (*names_in(leaf.source), leaf.file, leaf.field))
        elif isinstance(leaf, str):
            yield leaf
