"""Sockets of the test process itself, inside a lab.

with inside(lab.hub):
    server = socket.create_server((HUB_ADDRESS, 443))   # it stays in the hub after the block
"""

import contextlib
import ctypes
import os
from collections.abc import Iterator

from tests.lab.process import Place
from tests.lab.tools import LabError

_CLONE_NEWNET = 0x40000000
_libc = ctypes.CDLL(None, use_errno=True)


@contextlib.contextmanager
def inside(place: Place) -> Iterator[None]:
    """Put this thread, and the threads that it starts meanwhile, on a place's network."""
    if not place.running:
        raise LabError(f"{place.name} is not running")
    with open("/proc/thread-self/ns/net", "rb") as home, open(f"/proc/{place.pid}/ns/net", "rb") as there:
        _enter(there.fileno())
        try:
            yield
        finally:
            _enter(home.fileno())


def _enter(descriptor: int) -> None:
    if _libc.setns(descriptor, _CLONE_NEWNET):
        raise LabError(f"setns failed: {os.strerror(ctypes.get_errno())}")
