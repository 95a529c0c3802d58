"""What the next run will gather once a delivery is applied: the nodes' files and the live objects, and no more.

The same readers then word it as that run will, so its findings have the same ids.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from ...module_utils.formats import resolv_conf
from ...module_utils.kube.idle import IDLE_POD
from ...module_utils.node.snapshot import Excerpt, Flag, ResolvFile, Snapshot
from ...module_utils.paths import OWN_RESOLV_CONF
from ...module_utils.repair.protocol import Edit
from ..model.documents import load_one
from ..model.inputs import HostInput, Inputs
from ..model.installer import Installer
from ..model.objects import KubeObject
from .delivery import Delivery, NodeChange, is_live
from .draft import Draft


def inputs_after(inputs: Inputs, draft: Draft, delivery: Delivery) -> Inputs:
    """The very same object if nothing would differ."""
    recreated = {server.program for server in draft.cluster.servers if server.live}
    hosts = [
        _host_after(draft.found.installer, host, delivery.nodes.get(host.name), recreated) for host in inputs.hosts
    ]
    patches = list(_patches(draft, delivery))
    if inputs.live and (patches or draft.idle):
        kept = (
            body for body in inputs.live.objects if body.get("kind") != IDLE_POD or body["workload"] not in draft.idle
        )
        bodies = {_identity(body): body for body in kept}
        for patch in patches:
            bodies[_identity(patch)] = _merged(bodies.get(_identity(patch)), patch)
        return replace(inputs, hosts=hosts, live=replace(inputs.live, objects=list(bodies.values())))
    return inputs if hosts == list(inputs.hosts) else replace(inputs, hosts=hosts)


def _patches(draft: Draft, delivery: Delivery) -> Iterator[dict[str, Any]]:
    def patch(kind: str, key: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        namespace, _, name = key.partition("/")
        return {**fields, "kind": kind, "metadata": {"namespace": namespace, "name": name}}

    for change in delivery.objects:
        if is_live(draft, change):
            yield patch(change.kind, change.key, change.patch)
            coredns = draft.forecast.now.state.coredns
            if coredns and change.renders_corefile:
                yield patch("ConfigMap", coredns.key, {"data": {"Corefile": coredns.text}})


def _identity(body: Mapping[str, Any]) -> tuple[str, str]:
    found = KubeObject(body)
    return found.kind, found.key


def _merged(old: Any, patch: Any) -> Any:
    """A JSON merge patch."""
    if not isinstance(patch, Mapping):
        return patch
    old = old if isinstance(old, Mapping) else {}
    new = {**old, **{key: _merged(old.get(key), value) for key, value in patch.items()}}
    return {key: value for key, value in new.items() if value is not None}


def _host_after(installer: Installer, host: HostInput, change: NodeChange | None, recreated: set[Any]) -> HostInput:
    if not (host.snapshot and change):
        return host
    snapshot = reduce(partial(_edited, installer), change.edits + change.static_pod_edits, host.snapshot).copy()
    snapshot["dns_pods"] = [pod for pod in snapshot["dns_pods"] if pod["program"] not in recreated]
    if change.restart and snapshot["kubelet"]:
        snapshot["kubelet"] = {**snapshot["kubelet"], "running_flags": []}
    return host if snapshot == host.snapshot else replace(host, snapshot=snapshot)


def _edited(installer: Installer, before: Snapshot, edit: Edit) -> Snapshot:
    after, path, kubelet = before.copy(), edit["path"], before["kubelet"]
    if edit["op"] == "yaml":
        after["static_pods"] = _with_key(before["static_pods"], edit)
        after["kubelet"] = {**kubelet, "configs": _with_key(kubelet["configs"], edit)} if kubelet else None
    elif edit["op"] == "flag" and kubelet:
        flag = Flag(name=edit["name"], value=edit["value"], source=path)
        after["kubelet"] = {**kubelet, "flags": [*kubelet["flags"], flag]}
    elif path == OWN_RESOLV_CONF:
        text, origin = resolv_conf.significant_lines(edit["content"]), resolv_conf.origin(edit["content"])
        declared = resolv_conf.is_declared(edit["content"])
        written = ResolvFile(
            error="", withheld=False, target=path, text=text, ours=True, origin=origin, declared=declared
        )
        after["files"] = {**before["files"], path: written}
    else:
        return installer.after_write(before, edit) if edit["op"] == "write" else before
    return after


def _with_key(excerpts: list[Excerpt], edit: Edit) -> list[Excerpt]:
    patch = reduce(lambda value, key: {key: value}, reversed(edit["keys"]), edit["value"])
    return [
        Excerpt(
            path=excerpt["path"],
            text=json.dumps(_merged(load_one(excerpt["text"], excerpt["path"]), patch), default=str),
        )
        if excerpt["path"] == edit["path"]
        else excerpt
        for excerpt in excerpts
    ]
