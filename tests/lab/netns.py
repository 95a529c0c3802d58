"""Moving the present thread between network namespaces."""

import contextlib
import ctypes
import os
from collections.abc import Iterator

_CLONE_NEWNET = 0x40000000
_OWN = "/proc/thread-self/ns/net"
_libc = ctypes.CDLL(None, use_errno=True)
MACHINE = os.open(_OWN, os.O_RDONLY)  # as no thread has moved yet


@contextlib.contextmanager
def visiting(namespace: int) -> Iterator[None]:
    """Threads and processes that start meanwhile stay there. It needs root, unless the thread is there already."""
    with open(_OWN, "rb") as origin:
        _enter(namespace)
        try:
            yield
        finally:
            _enter(origin.fileno())


def _enter(namespace: int) -> None:
    if not os.path.samestat(os.fstat(namespace), os.stat(_OWN)) and _libc.setns(namespace, _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), f"setns failed: {os.strerror(ctypes.get_errno())}")
