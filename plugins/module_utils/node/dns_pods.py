"""The DNS pods on a live node. Each keeps the resolv.conf that it was given when its sandbox was made."""

from __future__ import annotations

import posixpath
import re
from typing import Iterator

from ..formats import resolv_conf
from .reader import NodeReader
from .root import FileError, Root
from .snapshot import DnsPod

_TASKS = "/run/{}containerd/io.containerd.runtime.v2.task/k8s.io"
_SANDBOXES = "/var/lib/containerd/io.containerd.grpc.v1.cri/sandboxes"
_HOSTS_MOUNT = re.compile(r"/([0-9a-f-]{32,36})/etc-hosts /etc/hosts ")  # the kubelet's, from the pod's folder
_PROGRAMS = {
    "coredns": re.compile(r"(rke2-coredns-rke2-)?coredns-(?!.*autoscaler)"),
    "node-cache": re.compile(r"node-?local-?dns-"),
}


def read(reader: NodeReader) -> list[DnsPod]:
    found: dict[str, DnsPod] = {}
    for pod in [*_running(reader), *_in_sandboxes(reader)]:
        known = found.setdefault(pod["uid"] or pod["name"], pod)
        known["name"] = known["name"] or pod["name"]
    return sorted(found.values(), key=lambda pod: (pod["program"], pod["name"], pod["uid"]))


def _running(reader: NodeReader) -> Iterator[DnsPod]:
    for process in reader.processes or []:
        uid = _HOSTS_MOUNT.search(process.read("mountinfo")) if process.name in _PROGRAMS else None
        if not uid:
            continue
        try:
            text = Root(f"/proc/{process.pid}/root").read_text("/etc/resolv.conf")
            logs = reader.root.glob(f"/var/log/pods/*_{uid[1]}")
        except FileError:
            continue
        name = posixpath.basename(logs[0]).split("_")[1] if logs else ""
        yield DnsPod(program=process.name, name=name, uid=uid[1], nameservers=list(resolv_conf.parse(text).nameservers))


def _in_sandboxes(reader: NodeReader) -> Iterator[DnsPod]:
    """A pod that crashes in a loop has no process, but its sandbox runs."""
    for task in [path for prefix in ("", "k3s/") for path in reader.listdir(_TASKS.format(prefix))]:
        spec = reader.optional_text(f"{task}/config.json")
        name, uid = (_annotation(spec, key) for key in ("sandbox-name", "sandbox-uid"))
        program = next((program for program, pattern in _PROGRAMS.items() if pattern.match(name)), "")
        if not program:
            continue
        mounted = re.search(r'"(/[^"]*/sandboxes/\w+/resolv\.conf)"', spec)
        path = mounted[1] if mounted else f"{_SANDBOXES}/{_annotation(spec, 'sandbox-id')}/resolv.conf"
        if reader.root.exists(path):
            nameservers = resolv_conf.parse(reader.optional_text(path)).nameservers
            yield DnsPod(program=program, name=name, uid=uid, nameservers=list(nameservers))


def _annotation(spec: str, key: str) -> str:
    match = re.search(rf'"io\.kubernetes\.cri\.{key}":\s*"([\w.-]*)"', spec)
    return match[1] if match else ""
