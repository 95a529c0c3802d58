"""State that the tasks of one ansible-playbook process share.

It lives in files, not in facts: Ansible copies a fact for every host, may cache it between runs, and on some
versions evaluates its text as a template. The folder is private, and Ansible removes it when it exits.
"""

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
