"""The one error that bad input raises."""

from collections.abc import Iterator

from .findings import Finding
from .messages import Location, Message, Value, message, names_in

_CORRECT_IT = message("input.correct-it")


class InvalidInput(ValueError):
    """A variable or file can't be understood. The first Location in the summary is the place of the fault.

    A text quotes a rejected value as `{value!r}`, which hides what may be a secret.
    """

    def __init__(self, summary: Message, fix: Message = _CORRECT_IT) -> None:
        super().__init__(summary, fix)
        self.summary, self.fix = summary, fix

    def __str__(self) -> str:
        """For a traceback, so it has no value that was rejected."""
        return " ".join(self.subject)

    @property
    def location(self) -> Location | None:
        return next((leaf for leaf in self.summary.leaves() if isinstance(leaf, Location)), None)

    @property
    def subject(self) -> tuple[str, ...]:
        """What is wrong and where, without wording, values and line numbers."""
        return tuple(_identity(self.summary))

    def finding(self, *hosts: str) -> Finding:
        return Finding("invalid-input", self.summary, self.fix, hosts, moments=("now",), subject=self.subject)


def _identity(value: Value) -> Iterator[str]:
    if isinstance(value, Location):
        yield from names_in(value)
    elif isinstance(value, Message):
        yield value.key
        yield from _identity(tuple(inner for _, inner in value.values))
    elif isinstance(value, tuple):
        for item in value:
            yield from _identity(item)
