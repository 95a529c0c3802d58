"""The pods that run on this machine, as /proc and the kubelet's folders show them. No container runtime is asked."""

from __future__ import annotations

import ctypes
import ipaddress
import os
import re
from contextlib import suppress
from typing import Iterable, NamedTuple

from ..formats import resolv_conf
from .machine import Process
from .root import FileError, Root
from .snapshot import RunningPod

_DNS_PROGRAMS = ("coredns", "node-cache")
_HOSTS_MOUNT = re.compile(r"/([0-9a-f-]{32,36})/etc-hosts /etc/hosts ")  # the kubelet's, from the pod's folder
_LOGS = "/var/log/pods"  # holds a folder NAMESPACE_NAME_UID for each pod
_CLONE_NEWNET = 0x40000000


class Pod(NamedTuple):
    uid: str
    namespace: str  # like `name`, "" if it is not known
    name: str
    process: Process
    network: int  # the inode of its network namespace
    host_network: bool
    conf: resolv_conf.ResolvConf

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name or self.uid}"

    @property
    def program(self) -> str:
        return self.process.name if self.process.name in _DNS_PROGRAMS else ""

    def described(self) -> RunningPod:
        return RunningPod(
            key=self.key,
            host_network=self.host_network,
            nameservers=list(self.conf.nameservers),
            program=self.program,
            addresses=_addresses(self.process) if self.program and not self.host_network else [],
        )

    def enter(self) -> None:
        """Move the calling thread, and the threads that it starts, to the pod's network for good. Raises OSError."""
        if self.host_network:
            return
        with open(f"/proc/{self.process.pid}/ns/net", "rb") as network:
            if os.fstat(network.fileno()).st_ino != self.network:
                raise ProcessLookupError("another process has taken the pod's process id")
            if ctypes.CDLL(None, use_errno=True).setns(network.fileno(), _CLONE_NEWNET):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def find(processes: Iterable[Process]) -> list[Pod]:
    """Only root sees them. A pod that ends meanwhile is left out."""
    pods: dict[str, Pod] = {}
    seen_mounts = set()
    in_containers = [process for process in processes if not process.shares("mnt")]
    names = _names() if in_containers else {}
    for process in sorted(in_containers, key=lambda process: process.name not in _DNS_PROGRAMS):
        with suppress(OSError, FileError):
            mounts = os.readlink(f"/proc/{process.pid}/ns/mnt")
            uid = None if mounts in seen_mounts else _HOSTS_MOUNT.search(process.read("mountinfo"))
            seen_mounts.add(mounts)
            if uid and uid[1] not in pods and _has_network(process):
                pods[uid[1]] = _pod(process, uid[1], *names.get(uid[1], ("", "")))
    return sorted(pods.values(), key=lambda pod: pod.key)


def _pod(process: Process, uid: str, namespace: str, name: str) -> Pod:
    conf = resolv_conf.parse(Root(f"/proc/{process.pid}/root").read_text("/etc/resolv.conf"))
    network = os.stat(f"/proc/{process.pid}/ns/net").st_ino
    return Pod(uid, namespace, name, process, network, process.shares("net"), conf)


def _names() -> dict[str, tuple[str, str]]:
    """The namespace and name for each uid."""
    try:
        folders = [folder.split("_") for folder in os.listdir(_LOGS)]
    except OSError:
        return {}
    return {parts[2]: (parts[0], parts[1]) for parts in folders if len(parts) == 3}


def _has_network(process: Process) -> bool:
    """A sandbox such as gVisor keeps the pod's network to itself, and its processes here have none."""
    return process.shares("net") or bool(_addresses(process))


def _addresses(process: Process) -> list[str]:
    """Those of its network namespace, without loopback and link-local ones."""
    four = re.findall(r"-- ([\d.]+)\n\s+/32 host LOCAL", process.read("net/fib_trie"))
    six = [bytes.fromhex(line[:32]) for line in process.read("net/if_inet6").splitlines()]
    addresses = dict.fromkeys(map(ipaddress.ip_address, (*four, *six)))
    return [str(address) for address in addresses if not (address.is_loopback or address.is_link_local)]
