"""What a lab has on the machine, to prove that it has all gone afterwards."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from tests.lab import cgroups
from tests.lab.network import Lab
from tests.lab.nodes import KUBELET_SYSCTLS


@contextlib.contextmanager
def lab_that_leaves_nothing() -> Iterator[Lab]:
    """A namespace lasts only while a process is in it, or a mount or an open file refers to it."""
    before = _machine_state()
    with Lab() as lab:
        yield lab
        processes = _processes_of(lab)
    assert processes
    assert not processes & _processes().keys(), "processes outlived the lab"
    assert not _groups_of(lab), "cgroups outlived the lab"
    assert not lab.dir.exists()
    assert _machine_state() == before


def _processes() -> dict[tuple[int, str], int]:
    """The parent of each process, by its id and start time."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            found[int(path.parent.name), fields[19]] = int(fields[1])
    return found


def _processes_of(lab: Lab) -> set[tuple[int, str]]:
    """All that descend from the first process of one of its places."""
    parents, family = _processes(), {place.pid for place in (lab.hub, *lab.places.values()) if place.running}
    while born := {pid for (pid, _), parent in parents.items() if parent in family} - family:
        family |= born
    return {process for process in parents if process[0] in family}


def _groups_of(lab: Lab) -> list[Path]:
    folders = [cgroups.ROOT / folder / own for folder, _, own in cgroups.hierarchies()]
    return [group for folder in folders for group in folder.glob(f"{lab.dir.name}-*")]


def _machine_state() -> dict[str, object]:
    handles = []
    for path in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(OSError):
            handles.append(str(path.readlink()))
    mounts = Path("/proc/self/mountinfo").read_text().splitlines()
    return {
        "mounts": [line for line in mounts if " nsfs " in line or "noloop-lab" in line],
        "open namespaces": sorted(handle for handle in handles if handle.startswith(("net:", "mnt:", "pid:"))),
        "interfaces": sorted(path.name for path in Path("/sys/class/net").iterdir()),
        "resolver": Path("/etc/resolv.conf").read_text(),
        **{key: Path("/proc/sys", key).read_text() for key in KUBELET_SYSCTLS},
    }
