"""The output folder on the controller. Only a file that a run wrote, and nobody edited, is replaced or removed.

A record in the folder has each file's digest. It takes the new digest before the file is written, and drops the old one
afterwards, so a run may die at any point.
"""

import fcntl
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ...module_utils import atomic_files
from ..model.errors import InvalidInput
from ..model.messages import Location, Message, message
from . import artifacts, formats
from .sentences import render

RECORD = ".noloop-outputs"
Digests = dict[str, list[str]]  # by path in the folder

_ARTIFACTS: tuple[str, ...] = (*artifacts.COREFILES.values(), artifacts.OCCM_VALUES, "changes/*.yaml")
_ARTIFACTS += tuple(f"clusters/*/{pattern}" for pattern in _ARTIFACTS)
_MOVE_IT = message("input.move-it")


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def write_report(folder: Path, report: dict[str, Any]) -> None:
    refusals = []
    for name, text in formats.files(report).items():  # each alone: an edited one must leave no old verdict elsewhere
        try:
            replace_files(folder, {name: text}, private=False)
        except InvalidInput as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]


def write_artifacts(folder: Path, files: Mapping[str, str]) -> list[str]:
    """What an earlier plan wrote and this one doesn't is removed."""
    return replace_files(folder, files, [path for pattern in _ARTIFACTS for path in folder.glob(pattern)])


def replace_files(folder: Path, files: Mapping[str, str], old: Iterable[Path] = (), private: bool = True) -> list[str]:
    """Write `files`, and remove those of `old` that are on record. If another's file is in the way, do neither.

    Returns a warning for each earlier output that is left in place.
    """
    contents = {name: text.encode("utf-8", "replace") for name, text in files.items()}
    wanted = {name: _hashed(content) for name, content in contents.items()}
    with locked(folder):
        record = _read_record(folder)
        names = {*files, *(str(path.relative_to(folder)) for path in old)}
        found = {name: _digest(folder / name) for name in sorted(names) if os.path.lexists(folder / name)}
        theirs = [name for name, digest in found.items() if digest not in record.get(name, ())]
        if in_the_way := [name for name in theirs if name in files and found[name] != wanted[name]]:
            whose = (_whose(folder, name, record) for name in in_the_way)
            raise InvalidInput(message("input.output-in-the-way", files=whose), _MOVE_IT)
        kept = [name for name in theirs if name not in files and (name in record or _is_marked(folder / name))]
        writable = sorted(names.difference(theirs))
        either = {name: [digests[name] for digests in (found, wanted) if name in digests] for name in writable}
        _write(folder / RECORD, json.dumps(record | either).encode())
        for name in writable:
            if name in files:
                _write(folder / name, contents[name], 0o600 if private else 0o666)
                record[name] = [wanted[name]]
            else:
                (folder / name).unlink(missing_ok=True)
                record.pop(name, None)
        _write(folder / RECORD, json.dumps(record, sort_keys=True).encode())
    return [render(message("input.output-kept", file=_whose(folder, name, record))) for name in kept]


def _whose(folder: Path, name: str, record: Digests) -> Message:
    key = "input.output-changed" if name in record else "input.output-foreign"
    return message(key, where=Location(str(folder / name)))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _read_record(folder: Path) -> Digests:
    if not os.path.lexists(folder / RECORD):
        return {}
    record = _mapping_in(folder / RECORD)
    if record is None or not all(isinstance(digests, list) for digests in record.values()):
        raise InvalidInput(message("input.not-the-record", where=Location(str(folder / RECORD))), _MOVE_IT)
    return record


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _is_marked(path: Path) -> bool:
    marks = (b"by noloop.dns", b"noloop.dns</title>")
    return _is_plain(path) and any(mark in path.read_bytes()[:1000] for mark in marks)


def _digest(path: Path) -> str:
    return _hashed(path.read_bytes()) if _is_plain(path) else ""


def _hashed(content: bytes) -> str:
    """Git may change the line ends, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _mapping_in(path: Path) -> dict[str, Any] | None:
    try:
        value = json.loads(path.read_bytes()) if _is_plain(path) else None
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _write(path: Path, content: bytes, mode: int = 0o600) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_files.drafted(str(path), mode) as file:
        file.write(content)
