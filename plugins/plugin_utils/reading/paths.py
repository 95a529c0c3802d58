"""Paths on the controller, as the operator gives them."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..model.variables import Variables


def absolute(path: str) -> Path:
    """A relative path starts where the command was typed."""
    return Path(os.path.abspath(os.path.expanduser(path)))


def output_dir(variables: Variables) -> Path:
    return absolute(variables.path("noloop_output_dir", "noloop-output"))


def inventory_folders(inventories: Iterable[str]) -> list[Path]:
    """Those in which Ansible looks for group_vars and host_vars."""
    sources = [Path(source) for source in inventories if "," not in source]
    return [source if source.is_dir() else source.parent for source in sources]
