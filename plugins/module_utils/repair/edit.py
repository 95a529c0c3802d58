"""How the controller asks for a change to a node's file without having seen all of it."""

from __future__ import annotations

from typing import Any, TypedDict


class _Target(TypedDict):
    op: str
    path: str


class Edit(_Target, total=False):
    """One change. Applying it twice gives the same bytes as applying it once.

    op "write"  The file is ours, and gets `content`.
    op "flag"   The kubelet gets `--name=value` through `variable` of the environment file `path`, or through our
                systemd drop-in if `variable` is "". The variable's other flags stay, inherited ones too.
    op "yaml"   The mapping key at `keys` in a YAML or JSON file gets `value`. All other bytes stay.
    """

    digest: str  # SHA-256 of the file when it was read, or "" if it was missing; without the key, anything goes
    content: str
    variable: str
    name: str
    keys: list[str]
    value: Any


class EditError(Exception):
    """An edit can't be made safely. The message names the file and the cause, and quotes nothing from it."""
