"""The DNS pods on a live node. Each keeps the resolv.conf that it was given when its sandbox was made."""

from __future__ import annotations

import re
from typing import Iterable, Iterator

from ..formats import resolv_conf
from .reader import NodeReader
from .running_pods import Pod
from .snapshot import DnsPod

_TASKS = "/run/{}containerd/io.containerd.runtime.v2.task/k8s.io"
_SANDBOXES = "/var/lib/containerd/io.containerd.grpc.v1.cri/sandboxes"
_PROGRAMS = {
    "coredns": re.compile(r"(rke2-coredns-rke2-)?coredns-(?!.*autoscaler)"),
    "node-cache": re.compile(r"node-?local-?dns-"),
}


def read(reader: NodeReader, running: Iterable[Pod] = ()) -> list[DnsPod]:
    found: dict[str, DnsPod] = {}
    for pod in [*_with_process(running), *_in_sandboxes(reader)]:
        known = found.setdefault(pod["uid"] or pod["name"], pod)
        known["name"] = known["name"] or pod["name"]
    return sorted(found.values(), key=lambda pod: (pod["program"], pod["name"], pod["uid"]))


def _with_process(running: Iterable[Pod]) -> Iterator[DnsPod]:
    for pod in running:
        if pod.program:
            yield DnsPod(program=pod.program, name=pod.name, uid=pod.uid, nameservers=list(pod.conf.nameservers))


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
