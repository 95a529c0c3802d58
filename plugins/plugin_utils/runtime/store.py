"""State that the tasks of one ansible-playbook process share.

It lives in files, not in facts: Ansible copies a fact for every host, may cache it between runs, and on some
versions evaluates its text as a template. The folder is private, and Ansible removes it when it exits.
"""

from __future__ import annotations

import json
import os
import pickle
import shutil
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, Generic, TypeVar, cast
from urllib.parse import quote

from ansible import constants

from ...module_utils import atomic_files

T = TypeVar("T")
_PLAIN: tuple[type, ...] = (str, int, float, list, dict)


class Lifetime(Enum):
    SURVEY = "survey"  # until the nodes are read again
    REPAIR = "repair"  # also through the surveys that go on with a repair; until one starts afresh
    PROCESS = "process"

    @property
    def folder(self) -> Path:
        return Path(constants.DEFAULT_LOCAL_TMP, "noloop-state", self.value)

    def end(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)


@dataclass
class Slot(Generic[T]):
    """One value. `get` returns a copy, which only `put` shares with other tasks."""

    name: str
    lifetime: Lifetime

    def put(self, value: T) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_files.drafted(str(self._path), writer=str(os.getpid())) as file:  # each task is a process
            _Pickler(file).dump(value)

    def get(self) -> T | None:
        try:
            return cast(T, pickle.loads(self._path.read_bytes()))
        except FileNotFoundError:
            return None

    def require(self) -> T:
        """For a value that an earlier step has put."""
        if (value := self.get()) is None:
            raise LookupError(f"No earlier step has left {self.name}.")
        return value

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    @property
    def _path(self) -> Path:
        return self.lifetime.folder / quote(self.name, safe="")


@dataclass
class PerHost(Generic[T]):
    """A slot for each host, so that a host's task reads and writes only its own."""

    name: str
    lifetime: Lifetime

    def __getitem__(self, host: str) -> Slot[T]:
        return Slot(f"{self.name} of {host}", self.lifetime)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Ansible's own kinds of text, numbers and containers come back as Python's."""
        if type(value).__module__.startswith("ansible."):
            for kind in _PLAIN:
                if isinstance(value, kind):
                    return kind, (str.__str__(value) if kind is str else kind(value),)
        return NotImplemented


# Untyped access, for apply/ until it has moved to slots.
LASTING = "lasting"  # a first key for what outlasts a new survey


def path_of(*key: str) -> Path:
    return Path(constants.DEFAULT_LOCAL_TMP, "noloop", *(quote(part, safe="") + "_" for part in key))


def save(value: Any, *key: str) -> None:
    write_atomically(path_of(*key), json.dumps(value))


def load(*key: str) -> Any:
    """The value saved under the key, or None."""
    try:
        return json.loads(path_of(*key).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return None


def forget(*key: str) -> None:
    """All that is saved under the key, or under one that starts with it."""
    _remove(path_of(*key))


def clear() -> None:
    for path in set(path_of(LASTING).parent.glob("*")) - {path_of(LASTING)}:
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode("utf-8", "replace"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
