"""Where an object comes from that a program has rendered."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

_SHORTEST_SECRET = 8  # a shorter value, such as a port, may stand in a text for other reasons


class Spot(NamedTuple):
    """A YAML document or a whole file."""

    path: str
    line: int = 0  # where the document starts; 0 for the whole file
    end: int = 0  # the line after it, if no `---` marks that


class Variable(NamedTuple):
    """One that Flux substitutes."""

    value: str | None  # None if it is encrypted
    spots: tuple[Spot, ...]  # where it may be defined
    is_secret: bool = False


@dataclass(frozen=True, eq=False)
class Origin:
    sources: tuple[Spot, ...]  # what the object is made from, the one that wins first
    patches: tuple[Spot, ...] = ()  # what may have changed it afterwards, the last first
    files: Mapping[str, str] = field(default_factory=dict)  # the paths from which a generator took its keys
    variables: Mapping[str, Variable] = field(default_factory=dict)

    @property
    def spots(self) -> tuple[Spot, ...]:
        return *self.patches, *self.sources

    def without_secrets(self, text: str) -> str:
        """With ${NAME} where Flux has put in the value from a Secret."""
        secrets = {known.value: name for name, known in self.variables.items() if known.is_secret and known.value}
        values = sorted((value for value in secrets if len(value) >= _SHORTEST_SECRET), key=len, reverse=True)
        whole = rf"(?<!\w)(?:{'|'.join(map(re.escape, values))})(?!\w)"
        return re.sub(whole, lambda found: f"${{{secrets[found[0]]}}}", text) if values else text


def without_hash(name: str) -> str:
    """The name that a generator was given."""
    return re.sub(r"-[a-z0-9]{10}$", "", name)
