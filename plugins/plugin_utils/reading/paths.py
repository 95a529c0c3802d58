"""Paths on the controller, as the operator gives them."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..model.variables import Variables


def absolute(path: str) -> Path:
    """A relative path starts where the command was typed."""
    return Path(os.path.abspath(os.path.expanduser(path)))


def lies_in(path: str | Path, folder: str | Path) -> bool:
    """With links followed. Git's own files are no part of a folder: in CI they hold a token."""
    real, top = Path(os.path.realpath(path)), os.path.realpath(folder)
    return real.is_relative_to(top) and ".git" not in real.relative_to(top).parts


def checkout_of(path: Path) -> Path | None:
    """The outermost Git work tree that holds it."""
    return next((folder for folder in reversed((path, *path.parents)) if os.path.exists(folder / ".git")), None)


def output_dir(variables: Variables) -> Path:
    return absolute(variables.path("noloop_output_dir", "noloop-output"))


def inventory_folders(inventories: Iterable[str]) -> list[Path]:
    """Those in which Ansible looks for group_vars and host_vars."""
    sources = [Path(source) for source in inventories if "," not in source]
    return [source if source.is_dir() else source.parent for source in sources]
