"""The inventory that an installer may export, beside the operator's own."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from .messages import Value

NOTES = "noloop.yml"
HEADER = f"Written by noloop.dns. See {NOTES} at the top of this inventory."

Render = Callable[[Value], str]  # puts the notes into words


@dataclass(frozen=True)
class Own:
    """What is known of the operator's inventory."""

    files: Collection[str] = ()  # those directly in group_vars/ and host_vars/
    shows: Callable[[str], bool] = bool  # whether a word stands in it in clear
