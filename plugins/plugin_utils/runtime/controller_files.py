"""The files on the controller: manifests in, outputs out."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ..documents import MAX_BYTES
from ..errors import InvalidInput
from ..outputs import artifacts, html
from ..variables import Variables
from .store import write_atomically

_MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")
_MAX_MANIFESTS = 10_000


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def absolute(path: str) -> Path:
    """A relative path starts where the command was typed."""
    return Path(os.path.abspath(os.path.expanduser(path)))


def output_dir(variables: Variables) -> Path:
    return absolute(variables.text("noloop_output_dir", "noloop-output"))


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


def write_report(folder: Path, report: dict[str, Any]) -> None:
    write_atomically(folder / "report.html", html.render(report))
    write_atomically(folder / "report.json", json.dumps(report, indent=2) + "\n")


def write_artifacts(folder: Path, files: Mapping[str, str]) -> None:
    """What an earlier plan wrote and this one doesn't is removed."""
    old = [folder / name for name in (*artifacts.COREFILES.values(), artifacts.OCCM_VALUES)]
    old += [path for path in folder.glob("changes/*.yaml") if b"noloop.dns" in path.read_bytes()[:40]]
    replace_files(folder, files, old)


def replace_files(folder: Path, files: Mapping[str, str], old: list[Path]) -> None:
    for name, text in files.items():
        write_atomically(folder / name, text)
    for path in set(old) - {folder / name for name in files}:
        path.unlink(missing_ok=True)
