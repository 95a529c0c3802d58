"""A node's files: the real ones, or those in a folder that stands for the node's `/`."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import fnmatch
import os
import posixpath
import stat
from typing import Iterator

from ..waiting import wait_until

MAX_FILE_BYTES = 10 << 20  # the kubelet's own limit for resolv.conf and static pods
_MAX_LINKS = 40  # as in Linux


class FileError(Exception):
    """A file can't be read. `reason` completes a sentence that starts with its path."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path} {reason}")
        self.path = path
        self.reason = reason


class Missing(FileError):
    """Nothing is there, or a link leads nowhere."""


class Unreadable(FileError):
    """Permission is denied, or the disk failed. The kubelet, which is root, may see more."""


class NotAFile(FileError):
    """It is a folder, FIFO, socket or device."""


class LinkLoop(NotAFile):
    """Its links never end."""


class TooLarge(FileError):
    """It is over the size limit."""


class Root:
    """Takes and gives paths as the node sees them. Only `locate` gives one to open."""

    def __init__(self, prefix: str = "") -> None:
        """`prefix` is "" for the running machine. Raises FileError if it is given and is no folder."""
        if prefix and not os.path.isdir(prefix):
            raise (NotAFile if os.path.exists(prefix) else Missing)(prefix, "is not a folder (noloop_root)")
        self.live = not prefix
        self.prefix = os.path.abspath(prefix).rstrip("/") if prefix else ""

    @contextlib.contextmanager
    def held(self, writing: bool = False, timeout: float = 60) -> Iterator[None]:
        """Keep other runs from changing a folder meanwhile, and if `writing`, from reading it. Raises Unreadable.

        The lock is on the folder itself, so it leaves no file and ends with the process. A running machine has
        a lock file instead.
        """

        def busy() -> str:
            try:
                fcntl.flock(folder, (fcntl.LOCK_EX if writing else fcntl.LOCK_SH) | fcntl.LOCK_NB)
            except BlockingIOError:
                return "is locked by another run; run again when that has ended"
            return ""

        with contextlib.ExitStack() as stack:
            try:
                if self.prefix:
                    folder = os.open(self.prefix, os.O_RDONLY | os.O_DIRECTORY)
                    stack.callback(os.close, folder)
                fault = self.prefix and wait_until(busy, timeout)
            except OSError as error:
                fault = f"can't be locked ({error.strerror})"
            if fault:
                raise Unreadable(self.prefix, fault)
            yield

    def resolve(self, path: str) -> str:
        """The node's path once every link is followed, as in a chroot. It need not exist. Raises LinkLoop."""
        if "\0" in path:
            raise Missing(path, "does not exist")
        done = ""
        pending = path.split("/")[::-1]
        links = 0
        while pending:
            part = pending.pop()
            if part == "..":
                done = done.rpartition("/")[0]
            elif part not in ("", "."):
                try:
                    target = os.readlink(f"{self.prefix}{done}/{part}")
                except (OSError, UnicodeError):
                    done = f"{done}/{part}"
                    continue
                links += 1
                if links > _MAX_LINKS:
                    raise LinkLoop(path, "is a loop of symbolic links")
                done = "" if target.startswith("/") else done
                pending += target.split("/")[::-1]
        return done or "/"

    def locate(self, path: str) -> str:
        """The path to hand to the operating system, for reading or writing: `resolve`, under the prefix."""
        return self.prefix + self.resolve(path)

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """Raises a FileError. Never opens a FIFO or a device; /dev/null, which masks a file, reads as empty."""
        target = self.resolve(path)
        if target == "/dev/null":
            return b""
        try:
            if not stat.S_ISREG(os.lstat(self.prefix + target).st_mode):
                raise NotAFile(path, "is not a regular file")
            with open(os.open(self.prefix + target, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
                content = file.read(limit + 1)
        except (OSError, UnicodeError) as error:
            raise _file_error(path, error) from error
        if len(content) > limit:
            raise TooLarge(path, f"is larger than {limit} bytes")
        return content

    def read_text(self, path: str, limit: int = MAX_FILE_BYTES) -> str:
        """As UTF-8, with U+FFFD for other bytes. Line endings and a byte order mark stay."""
        return self.read_bytes(path, limit).decode("utf-8", "replace")

    def exists(self, path: str) -> bool:
        """False also for a link that leads nowhere, and behind a folder that may not be entered."""
        return self._mode(path) != 0

    def is_file(self, path: str) -> bool:
        return stat.S_ISREG(self._mode(path))

    def is_dir(self, path: str) -> bool:
        return stat.S_ISDIR(self._mode(path))

    def listdir(self, path: str) -> list[str]:
        """The names in a folder, sorted; none if there is no such folder. Raises Unreadable."""
        try:
            return sorted(os.listdir(self.locate(path)))
        except FileError:
            return []
        except (OSError, UnicodeError) as error:
            failure = _file_error(path, error)
            if isinstance(failure, Unreadable):
                raise failure from error
            return []

    def glob(self, pattern: str) -> list[str]:
        """The paths that match, sorted. As in a shell, `*` skips a leading dot. Raises Unreadable."""
        paths = ["/"]
        for part in filter(None, pattern.split("/")):
            if not any(mark in part for mark in "*?["):
                paths = [posixpath.join(folder, part) for folder in paths]
                continue
            paths = [
                posixpath.join(folder, name)
                for folder in paths
                for name in fnmatch.filter(self.listdir(folder), part)
                if part.startswith(".") or not name.startswith(".")
            ]
        return [path for path in paths if self._has_entry(path)]

    def _has_entry(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        try:
            return self.exists(path) or os.path.islink(posixpath.join(self.locate(folder), name))
        except FileError:
            return False

    def _mode(self, path: str) -> int:
        try:
            return os.stat(self.locate(path)).st_mode
        except (OSError, UnicodeError, FileError):
            return 0


def _file_error(path: str, error: OSError | UnicodeError) -> FileError:
    if not isinstance(error, OSError) or error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG):
        return Missing(path, "does not exist")
    return Unreadable(path, f"can't be read ({error.strerror})")
