"""Name this ansible-playbook process in a lock, and recognise one on this controller that has ended."""

import contextlib
import multiprocessing
import os
import socket
from pathlib import Path

from ....module_utils.repair.protocol import LockOwner

_UNKNOWN = "unknown"


def this_run() -> LockOwner:
    """Tasks run in forks of the process that matters."""
    pid = (multiprocessing.parent_process() or multiprocessing.current_process()).pid or os.getpid()
    return LockOwner(controller=socket.gethostname(), machine=_machine(), pid=pid, started=_start_of(pid))


def is_dead(holder: LockOwner) -> bool:
    """False wherever that can't be known."""
    return holder["machine"] == _machine() and _start_of(holder["pid"]) not in (holder["started"], _UNKNOWN)


def _machine() -> str:
    with contextlib.suppress(OSError):
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {os.readlink('/proc/self/ns/pid')}"
    return socket.gethostname()


def _start_of(pid: int) -> str:
    """Tells the process from a later one with its number. "" if there is none."""
    try:
        os.kill(pid, 0)
        state, *fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except ProcessLookupError:
        return ""
    except OSError:  # no /proc, or another user's process
        return _UNKNOWN
    return "" if state == "Z" else fields[18]
