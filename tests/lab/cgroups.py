"""Control groups for hosts that run systemd: a child of this process's own group in each hierarchy."""

import shutil
import subprocess
from pathlib import Path

from tests.lab.tools import LabError

ROOT = Path("/sys/fs/cgroup")
# By default a whole host would get the CPU share of one process.
LIMITS = {"memory.limit_in_bytes": 4 << 30, "pids.max": 4096, "cpu.shares": 3072}

# Runs outside the lab and waits for its owner's pipe to close, so it also cleans up after a crash.
_JANITOR = """
read -r _
for group; do
    for attempt in $(seq 600); do
        [ -d "$group" ] || break
        find "$group" -depth -type d -delete 2>/dev/null || sleep 0.1
    done
done
"""


def hierarchies() -> list[tuple[str, str, str]]:
    """For each: its folder under ROOT, the arguments that mount it, and this process's group in it."""
    if not (ROOT / "systemd").is_dir():
        raise LabError("hosts with systemd need a machine with cgroup v1 hierarchies")
    rows = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    return [
        (names.removeprefix("name=") or "unified", f"-t cgroup -o {names}" if names else "-t cgroup2", own.lstrip("/"))
        for _, names, own in rows
    ]


class Groups:
    def __init__(self, name: str):
        self.paths = [ROOT / folder / own / name for folder, _, own in hierarchies()]
        command = ["sh", "-c", _JANITOR, "sh", *self.paths]
        self._janitor = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        for path in self.paths:
            path.mkdir()
            for inherited in {path / "cpuset.cpus", path / "cpuset.mems"} & set(path.iterdir()):
                shutil.copyfile(path.parent / inherited.name, inherited)
            for limit, value in LIMITS.items():
                if (path / limit).exists():
                    (path / limit).write_text(str(value))

    def launcher(self) -> list[str]:
        """Words that run the following command inside the groups."""
        moves = "".join(f"echo 0 >{path}/cgroup.procs; " for path in self.paths)
        return ["sh", "-ec", moves + 'exec "$@"', "sh"]

    def remove(self) -> None:
        self._janitor.communicate()
        if left := [str(path) for path in self.paths if path.exists()]:
            raise LabError(f"could not remove {', '.join(left)}")
