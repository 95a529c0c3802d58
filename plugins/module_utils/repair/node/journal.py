"""A node's journal and backups, in its state folder."""

from __future__ import annotations

import hashlib
import os
import re

from ... import atomic_files
from ...node.root import Missing, NotAFile, Root
from ...paths import JOURNAL, STATE_DIR, UNFINISHED_MARK
from .. import journal

COPIES = f"{STATE_DIR}/copies"

_DIGEST = "[0-9a-f]{64}"
_ABOUT = {"service", "invocation", "stage", "edits", "folders"}


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def content_of(root: Root, path: str) -> bytes | None:
    """Of a file that a repair may replace or remove. Raises NotAFile for all but a regular one, or a link to one."""
    target = root.resolve(path)
    if target.startswith(("/dev/", "/proc/", "/sys/")) or (root.exists(path) and not root.is_file(path)):
        link = f" (it leads to {target})" if target != path else ""
        raise NotAFile(path, f"is not a regular file{link}; remove it, or put a regular file in its place")
    try:
        return root.read_bytes(path)
    except Missing:
        return None


def holds(root: Root, path: str, wanted: str) -> bool:
    """Whether the file has this digest."""
    try:
        return digest(content_of(root, path)) == wanted
    except NotAFile:
        return False


class NodeJournal:
    def __init__(self, root: Root) -> None:
        self._root = root
        self._marked = content_of(root, UNFINISHED_MARK) is not None
        stored = content_of(root, JOURNAL)
        if stored is None and self._in_copies(_DIGEST):
            raise journal.lost(f"{JOURNAL} is missing, though {COPIES} holds backups", STATE_DIR)
        text = journal.dump(journal.new()) if stored is None else stored.decode("utf-8", "replace")
        self.data = journal.parse(text, JOURNAL, STATE_DIR)
        if any(_ABOUT - entry["about"].keys() for entry in journal.every_entry(self.data)):
            raise journal.lost(f"{JOURNAL} is damaged", STATE_DIR)

    @property
    def exists(self) -> bool:
        return self._root.exists(STATE_DIR)

    @property
    def unfinished(self) -> bool:
        return self._marked or bool(self.data["todo"])

    def copy(self, wanted: str) -> bytes | None:
        """The content that has this digest."""
        content = content_of(self._root, f"{COPIES}/{wanted}") if wanted else None
        if digest(content) != wanted:
            raise journal.lost(f"the backup {COPIES}/{wanted} is missing or damaged", STATE_DIR)
        return content

    def save(self, *contents: bytes | None) -> None:
        """Keep copies of the contents, then the journal. The marker comes first and goes last.

        No copy is ever there without a journal, if only a blank one, so a journal that is missing has been lost.
        """
        if self.data["todo"]:
            atomic_files.make_folders(self._root.locate(STATE_DIR), 0o700)
            os.close(os.open(self._root.locate(UNFINISHED_MARK), os.O_CREAT, 0o600))  # a draft of it would be unmarked
            if not self._root.exists(JOURNAL):
                self._write(JOURNAL, journal.dump(journal.new()).encode())
        for content in contents:
            if content is not None and content_of(self._root, f"{COPIES}/{digest(content)}") != content:
                atomic_files.make_folders(self._root.locate(COPIES), 0o700)
                self._write(f"{COPIES}/{digest(content)}", content)
        self._write(JOURNAL, journal.dump(self.data).encode())
        if not self.data["todo"]:
            self._tidy()

    def _write(self, path: str, content: bytes) -> None:
        atomic_files.replace(self._root.locate(path), content, mode=0o600)

    def _in_copies(self, pattern: str) -> set[str]:
        return {name for name in self._root.listdir(COPIES) if re.fullmatch(pattern, name)}

    def _tidy(self) -> None:
        needed = {entry[side] for entry in journal.every_entry(self.data) for side in ("before", "after")}
        copies = self._root.locate(COPIES)
        for name in self._in_copies(f"{_DIGEST}|{atomic_files.draft_of(_DIGEST)}") - needed:
            atomic_files.remove(os.path.join(copies, name))
        atomic_files.remove_if_empty(copies)
        if journal.is_empty(self.data):
            atomic_files.remove(self._root.locate(JOURNAL))
        atomic_files.remove(atomic_files.draft_of(self._root.locate(UNFINISHED_MARK)))
        atomic_files.remove(self._root.locate(UNFINISHED_MARK))
        atomic_files.remove_if_empty(self._root.locate(STATE_DIR))
