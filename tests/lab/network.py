"""A sealed network with hosts on it, made of Linux namespaces. It needs root.

    with Lab() as lab:
        upstream = lab.upstream(["keystone.lab.test. A 198.18.0.50"])  # authoritative DNS on HUB_ADDRESS
        box = lab.namespace("box")       # a network of its own, with this machine's files and programs
        dns = box.spawn(tool("coredns"), "-conf", path)
        dns.wait_for_log("CoreDNS-")
        lab.hub.run(tool("dig"), f"@{box.address}", "keystone.lab.test").stdout

        node = lab.host("node1")         # Debian with sshd and a private root: see hosts.py
        node.write("/etc/resolv.conf", "nameserver 127.0.0.53\\n")
        Ansible(lab, {"kube_node": [node]}).playbook("noloop.dns.audit", check=False)  # see ansible.py

No namespace has a default route or sees this machine's resolver. All of a lab lives in one PID namespace, whose
first process ends when the pipe from its owner closes. So the kernel removes every process, mount and interface
even if the owner is killed. Namespaces have no names, so any number of labs can run at once.
"""

import contextlib
import functools
import ipaddress
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.lab.hosts import Host
from tests.lab.process import Place
from tests.lab.tools import LabError, call, tool
from tests.lab.upstream import Upstream

SUBNET = ipaddress.ip_network("198.18.0.0/16")  # reserved for tests by RFC 2544
HUB_ADDRESS = "198.18.0.1"  # the rest of 198.18.0.0/24 is free for tests; hosts start at 198.18.1.1
DOMAIN = "lab.test"

# $1 replaces the machine's resolv.conf. An empty /run hides the sockets of its resolver daemons.
_HIDE_RESOLVER = """
mount -t tmpfs -o mode=755 run /run
target=$(readlink -m /etc/resolv.conf)
case $target in /run/*) mkdir -p "${target%/*}"; : >"$target" ;; esac
mount --bind "$1" "$target"
"""
_HUB = f'{_HIDE_RESOLVER}\nmount -t tmpfs -o mode=755 hosts "$2"; echo; exec env --ignore-signal=CHLD cat'
_NAMESPACE = f"{_HIDE_RESOLVER}\necho; exec env --ignore-signal=CHLD cat"
_UNSHARE = ("unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")


@functools.cache
def require_namespaces() -> None:
    """Fail, saying what can run instead, unless this user can make namespaces."""
    if os.geteuid() != 0:
        cause = "this user is not root"
    else:
        try:
            subprocess.run([*_UNSHARE, "true"], capture_output=True, text=True, check=True)
            return
        except (OSError, subprocess.CalledProcessError) as error:
            cause = f"unshare failed: {getattr(error, 'stderr', error)}".strip()
    raise LabError(f"These tests need root and Linux namespaces, but {cause}. `make test-unit` runs without either.")


class Lab:
    def __init__(self) -> None:
        require_namespaces()
        self.dir = Path(tempfile.mkdtemp(prefix="noloop-lab-"))
        self.logs = self.dir / "logs"
        self.hub = Place("hub", HUB_ADDRESS, self.logs)
        self.places: dict[str, Place] = {}
        self.resources = contextlib.ExitStack()  # closed once every process has ended
        try:
            self._start_hub()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Lab":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for place in [self.hub, *self.places.values()]:
            place.stop()
        self.resources.close()
        shutil.rmtree(self.dir, ignore_errors=True)

    def upstream(self, records: Iterable[str] = (), address: str = HUB_ADDRESS) -> Upstream:
        """Start a DNS server on an address of the hub. A lab has none until this is called."""
        self.add_hub_address(address)
        return Upstream(self.hub, self.dir / f"upstream-{address}", address, records)

    def add_hub_address(self, address: str) -> None:
        self.ip(self.hub, f"address replace {address}/{SUBNET.prefixlen} dev br0")

    def namespace(self, name: str, address: str | None = None) -> Place:
        """A network on the bridge that shares this machine's files, but for /run and /etc/resolv.conf."""
        place = self.add(Place(name, address or self.next_address(), self.logs))
        place._hold(self.hub.command(*_UNSHARE), _NAMESPACE, self._resolv_conf(name))
        self.connect(place)
        return place

    def host(self, name: str, address: str | None = None, shares: Sequence[Path] = ()) -> Host:
        """A light host. Each folder of `shares` is this machine's own, writable, under the same path."""
        host = self.add(Host(self, name, address or self.next_address(), shares))
        host.start()
        return host

    def hosts(self, names: Iterable[str], shares: Sequence[Path] = ()) -> list[Host]:
        hosts = [self.add(Host(self, name, self.next_address(), shares)) for name in names]
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(Host.start, hosts))
        return hosts

    def add(self, place):
        if place.name in self.places or place.name == self.hub.name:
            raise LabError(f"the name {place.name} is taken")
        self.places[place.name] = place
        return place

    def next_address(self) -> str:
        high, low = divmod(len(self.places), 250)
        return str(SUBNET[(high + 1) * 256 + low + 1])

    def connect(self, place: Place, configure: bool = True) -> None:
        """Give a place an eth0 on the bridge, with its address unless a network manager will set that."""
        number = int(ipaddress.ip_address(place.address))
        mac = "02:00:" + number.to_bytes(4, "big").hex(":")  # the same after a restart, for the neighbours' sake
        peer = f"name eth0 address {mac} netns {place.pid}"
        self.ip(self.hub, f"link add v{place.pid} up master br0 type veth peer {peer}")
        eth0 = [f"address add {place.address}/{SUBNET.prefixlen} dev eth0", "link set eth0 up"]
        self.ip(place, "link set lo up", *(eth0 if configure else []))

    def ip(self, place: Place, *commands: str) -> None:
        """Run ip(8) commands in a place's network."""
        if not place.running:
            raise LabError(f"{place.name} is not running")
        call(
            "nsenter", "--target", str(place.pid), "--net", tool("ip"), "-batch", "-", input="\n".join(commands) + "\n"
        )

    def _start_hub(self) -> None:
        for name in ("logs", "hosts", "keys"):
            (self.dir / name).mkdir()
        for name in ("client", "host"):
            call(tool("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", self.dir / "keys" / name)
        (self.dir / "keys/known_hosts").write_text("* " + (self.dir / "keys/host.pub").read_text())
        tidy = ["sh", "-c", '"$@" && rm -rf "$0"', str(self.dir)]  # the hub ends by itself only if its owner has died
        self.hub._hold([*tidy, *_UNSHARE], _HUB, self._resolv_conf("hub"), self.dir / "hosts")
        self.ip(self.hub, "link set lo up", "link add br0 address 02:00:00:00:00:01 up type bridge")
        self.add_hub_address(HUB_ADDRESS)

    def _resolv_conf(self, name: str) -> Path:
        """The file that a bare namespace, or the hub, sees as /etc/resolv.conf."""
        path = self.dir / f"{name}-resolv.conf"
        path.write_text(f"nameserver {HUB_ADDRESS}\n")
        return path
