"""The real programs, which the user builds and names, and how one is started as a container on a host's network."""

import os
import shutil
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from tests.lab.hosts import Host
from tests.lab.process import Daemon
from tests.lab.tools import LabError
from tests.live.doubles import on

OCCM = "openstack-cloud-controller-manager"
NODE_CACHE = "node-cache"
_VARIABLES = {OCCM: "NOLOOP_OCCM", NODE_CACHE: "NOLOOP_NODE_CACHE"}

_CONTAINER = """
mount --bind "$0/resolv.conf" /etc/resolv.conf
mount --bind "$0/etc-hosts" /etc/hosts
for volume in "$0"/etc/*; do
    mkdir -p "${volume#"$0"}"
    mount --bind -o ro "$volume" "${volume#"$0"}"
done
exec "$@"
"""


def path_of(program: str) -> Path:
    variable = _VARIABLES[program]
    path = Path(os.environ.get(variable, ""))
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise LabError(f"{variable} must be the path of the program {program}, but is {os.environ.get(variable)!r}.")
    return path


class Container:
    """Its files are written once, and last through its restarts. `volumes` has files in folders right below /etc."""

    def __init__(
        self,
        host: Host,
        program: str,
        arguments: Sequence[str],
        resolv_conf: str,
        volumes: Mapping[str, str],
        *,
        more_hosts: str = "",
        env: Mapping[str, str] | None = None,
        uid: str = "",
    ):
        installed, folder = f"/usr/local/bin/{program}", f"/run/pods/{uid or uuid.uuid4()}"
        if not on(host, installed).exists():
            shutil.copy(path_of(program), on(host, installed))
        files = {"/resolv.conf": resolv_conf, "/etc-hosts": host.read("/etc/hosts") + more_hosts, **volumes}
        host.seed({folder + path: text for path, text in files.items()})
        command = ("unshare", "--mount", "sh", "-ec", _CONTAINER, folder, installed, *arguments)
        self.host = host
        self.runs: list[Daemon] = []
        self._spawn = lambda: host.spawn(*command, env=env)
        self.start()

    def start(self) -> None:
        self.runs.append(self._spawn())

    def stop(self) -> None:
        self.runs[-1].stop()

    @property
    def running(self) -> bool:
        return self.runs[-1].running

    @property
    def log(self) -> str:
        return self.runs[-1].log
