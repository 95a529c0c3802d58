"""The files that noloop_manifests names, on the controller."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ..documents import MAX_BYTES
from ..errors import InvalidInput
from ..variables import Variables
from .controller_files import absolute, output_dir

_MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")
_MAX_MANIFESTS = 10_000


def read_manifests(variables: Variables) -> list[tuple[str, bytes]]:
    outputs = output_dir(variables)
    files = [
        file
        for item in variables.items("noloop_manifests", ",")
        for file in _manifests_in(absolute(str(item)), outputs)
    ]
    if len(files) > _MAX_MANIFESTS:
        raise InvalidInput(
            f"noloop_manifests holds more than {_MAX_MANIFESTS:,} files.", "Name the folders that matter."
        )
    return [(str(file), _read(file)) for file in dict.fromkeys(files)]


def _manifests_in(path: Path, outputs: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    found = False
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and Path(folder, name) != outputs)
        for name in sorted(names):
            if name.lower().endswith(_MANIFEST_SUFFIXES) and name[0] != ".":
                found = True
                yield Path(folder, name)
    if not found:
        raise InvalidInput(f"The folder {path} (from noloop_manifests) has no .yaml, .yml or .json file.")


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise InvalidInput(
            f"{path} (from noloop_manifests) {'is no plain file' if path.exists() else 'does not exist'}."
        )
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"{path} (from noloop_manifests) can't be read: {error.strerror}.") from None
