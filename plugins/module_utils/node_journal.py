"""A node's journal and backups, in its state folder."""

from __future__ import annotations

import hashlib
import os

from . import atomic_files, journal
from .paths import STATE_DIR
from .root import Missing, Root
from .step_types import Stop

JOURNAL = f"{STATE_DIR}/journal.json"
UNFINISHED = f"{STATE_DIR}/unfinished"
COPIES = f"{STATE_DIR}/copies"


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def content_of(root: Root, path: str) -> bytes | None:
    try:
        return root.read_bytes(path)
    except Missing:
        return None


class NodeJournal:
    def __init__(self, root: Root) -> None:
        self._root = root
        self.data = journal.parse((content_of(root, JOURNAL) or b"").decode("utf-8", "replace"), JOURNAL)

    @property
    def exists(self) -> bool:
        return self._root.exists(STATE_DIR)

    @property
    def unfinished(self) -> bool:
        return self._root.exists(UNFINISHED) or bool(self.data["todo"])

    def copy(self, wanted: str) -> bytes | None:
        """The content that has this digest."""
        content = content_of(self._root, f"{COPIES}/{wanted}") if wanted else None
        if digest(content) != wanted:
            raise Stop(f"the backup {COPIES}/{wanted} is missing or damaged")
        return content

    def save(self, *contents: bytes | None) -> None:
        """Keep copies of the contents, then the journal. The marker comes first and goes last."""
        if self.data["todo"]:
            atomic_files.make_folders(self._root.locate(STATE_DIR), 0o700)
            if not self._root.exists(UNFINISHED):
                self._write(UNFINISHED, b"")
        for content in contents:
            if content is not None and content_of(self._root, f"{COPIES}/{digest(content)}") != content:
                atomic_files.make_folders(self._root.locate(COPIES), 0o700)
                self._write(f"{COPIES}/{digest(content)}", content)
        if journal.is_empty(self.data):
            atomic_files.remove(self._root.locate(JOURNAL))
        else:
            self._write(JOURNAL, journal.dump(self.data).encode())
        if not self.data["todo"]:
            self._tidy()

    def _write(self, path: str, content: bytes) -> None:
        atomic_files.replace(self._root.locate(path), content, mode=0o600)

    def _tidy(self) -> None:
        entries = self.data["settled"] + self.data["latest"]
        needed = {entry[side] for entry in entries for side in ("before", "after")}
        copies = self._root.locate(COPIES)
        for name in set(self._root.listdir(COPIES)) - needed:
            atomic_files.remove(os.path.join(copies, name))
        atomic_files.remove_if_empty(copies)
        for path in (JOURNAL, UNFINISHED):
            atomic_files.remove(atomic_files.draft_of(self._root.locate(path)))
        atomic_files.remove(self._root.locate(UNFINISHED))
        atomic_files.remove_if_empty(self._root.locate(STATE_DIR))
