"""What a finding or a hop has to say, as data. Only report/ has the words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias


@dataclass(frozen=True, order=True)
class Location:
    """The object or file, and the line or field in it, that decided something."""

    source: str  # an object as "KIND NAMESPACE/NAME", a path, or a variable's name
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
        """All its values, with those of the messages and lists in it."""
        return _leaves(value for _, value in self.values)


Value: TypeAlias = "str | int | Location | Message | tuple[Value, ...]"


def message(key: str | Decision, /, **values: Value | Iterable[Value]) -> Message:
    return Message(key if isinstance(key, str) else key.value, tuple((name, _frozen(values[name])) for name in values))


def _frozen(value: Value | Iterable[Value]) -> Value:
    return value if isinstance(value, (str, int, Location, Message)) else tuple(value)


def _leaves(values: Iterable[Value]) -> Iterator[str | int | Location]:
    for value in values:
        if isinstance(value, Message):
            yield from value.leaves()
        elif isinstance(value, tuple):
            yield from _leaves(value)
        else:
            yield value
