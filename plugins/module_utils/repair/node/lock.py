"""The lock that keeps two runs off one node. It is under /run, so it needs no disk and ends with a reboot."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import time
from typing import BinaryIO, Iterator

from ...waiting import wait_until
from ..protocol import LockOwner, Stop, Terms, claim

LOCK = "/run/noloop-dns.lock"


def require_free(terms: Terms) -> None:
    """Raises Stop if another run has the node. Waits for a step that a dead run left running. Writes nothing."""
    with contextlib.suppress(FileNotFoundError), open(os.open(LOCK, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        _enter(file, terms)


@contextlib.contextmanager
def held(terms: Terms, release: bool = False) -> Iterator[None]:
    """Take or renew the lock, and keep other steps out meanwhile."""
    with open(os.open(LOCK, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+b", buffering=0) as file:
        _enter(file, terms)
        if not os.fstat(file.fileno()).st_nlink:
            raise Stop("another run has just finished on this node; run again")
        _renew(file, terms)
        try:
            yield
        finally:
            if release:
                os.unlink(LOCK)
            else:
                _renew(file, terms)


def _enter(file: BinaryIO, terms: Terms) -> None:
    if not os.path.isfile(file.fileno()):
        raise Stop(f"{LOCK} is not a regular file; remove it")

    def busy() -> str:
        claim(*_read(file), terms, "this node")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return "a step of an earlier run is still at work on this node; run again later"
        claim(*_read(file), terms, "this node")
        return ""

    fault = wait_until(busy, terms["timeout"])
    if fault:
        raise Stop(fault)


def _read(file: BinaryIO) -> tuple[LockOwner | None, float]:
    try:
        lock = json.loads(os.pread(file.fileno(), 4096, 0))
        return lock["holder"], lock["expires"] - time.time()
    except (ValueError, KeyError, TypeError):
        return None, 0


def _renew(file: BinaryIO, terms: Terms) -> None:
    """One write of a fixed size, so that a reader sees a whole record."""
    lock = {"holder": terms["holder"], "expires": time.time() + terms["lock_seconds"]}
    os.pwrite(file.fileno(), json.dumps(lock).encode().ljust(1024), 0)
