"""Hosts that boot systemd, with real resolver daemons, and that can run a kubelet.

    node = boot(lab, "cp", "resolved")   # see flavours.py; the lab needs an upstream that serves ns.lab.test
    node.stop(); node.start()            # a power cut

They share the machine's kernel and need cgroup v1. So they stay out of `make test`, and labs take turns to use them.
"""

import fcntl
import shlex

from tests.lab import cgroups
from tests.lab.flavours import ADDRESS, FLAVOURS
from tests.lab.hosts import UNSHARE, Host
from tests.lab.network import DOMAIN, Lab
from tests.lab.node_image import node_rootfs
from tests.lab.process import wait_for
from tests.lab.tools import CACHE

# The kubelet would set these for the whole machine. It gets private files that already hold its values.
KUBELET_SYSCTLS = {
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1000000,
    "kernel/keys/root_maxbytes": 25000000,
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
}
_OUTSIDE_OVERLAY = ("containerd", "kubelet")  # an overlay can't be the upper layer of another


def boot(lab: Lab, name: str, flavour: str) -> "Node":
    node_rootfs()
    if not any(isinstance(place, Node) for place in lab.places.values()):
        _await_turn(lab)
    node = lab.add(Node(lab, name, lab.next_address(), flavour))
    node.start()
    return node


def _await_turn(lab: Lab) -> None:
    """Wait until no other lab on this machine has nodes. The turn lasts until the lab closes."""
    lock = lab.resources.enter_context((CACHE / "nodes.lock").open("w"))
    fcntl.flock(lock, fcntl.LOCK_EX)


class Node(Host):
    def __init__(self, lab: Lab, name: str, address: str, flavour: str):
        super().__init__(lab, name, address)
        self.flavour = flavour
        self._groups: cgroups.Groups | None = None

    def start(self) -> None:
        rootfs = node_rootfs()
        self._groups = cgroups.Groups(f"{self.lab.dir.name}-{self.name}")
        self._boot(rootfs, self._script(), [*self._groups.launcher(), *UNSHARE, "--cgroup"])
        self.lab.connect(self, configure=False)
        if not self.exists("/etc/lab-flavour"):
            self._configure()
        self._resume()
        if "unbound" in self.flavour:  # it announces itself only after the boot has finished
            wait_for(lambda: "nameserver 127.0.0.1" in self.read("/etc/resolv.conf"), f"unbound on {self.name}", 120)
        wait_for(lambda: self.run("getent", "ahostsv4", f"ns.{DOMAIN}"), f"DNS on {self.name}", 120, 0.5)

    def stop(self) -> None:
        super().stop()
        if self._groups:
            self._groups.remove()
            self._groups = None

    def journal(self, unit: str) -> str:
        return self.run("journalctl", "--boot", "--output=cat", "--unit", unit).stdout

    def _configure(self) -> None:
        setup = FLAVOURS[self.flavour]
        files = {path: text.replace(ADDRESS, self.address) for path, text in setup.files.items()}
        hosts = f"127.0.0.1 localhost\n{self.address} {self.name}\n"
        self.seed({**files, "/etc/hosts": hosts, "/etc/lab-flavour": self.flavour})
        self.sh("\n".join(setup.commands))

    def _script(self) -> str:
        lines = ["ln -s null root/dev/kmsg", "mount -t tmpfs -o mode=755 cgroup root/sys/fs/cgroup"]
        for folder, arguments, _ in cgroups.hierarchies():  # in a cgroup namespace, each shows only the host's part
            target = shlex.quote(f"root/sys/fs/cgroup/{folder}")
            lines.append(f"mkdir {target}; mount {arguments} cgroup {target}")
        for key, value in KUBELET_SYSCTLS.items():
            private = key.replace("/", ".")
            lines.append(f"echo {value} >{private}; mount --bind {private} root/proc/sys/{key}")
        for name in _OUTSIDE_OVERLAY:
            lines.append(f"mkdir -p {name} root/var/lib/{name}; mount --bind {name} root/var/lib/{name}")
        # The kubelet needs shared mounts, which is safe only once the machine's own are out of sight.
        return "\n".join([*lines, "enter_root", "mount --make-rshared /", "become /lib/systemd/systemd"])
