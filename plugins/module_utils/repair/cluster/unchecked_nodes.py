"""Which serving DNS pods stay, because a new pod could start on a node whose resolv.conf may still loop."""

from __future__ import annotations

from ...kube.client import Client
from ...kube.objects import Object, Ref, describe, dig, is_ready, ref
from ..protocol import ClusterWanted, Patch
from .outdated_pods import name_of, pods_of, workload_of

_LISTED = 6


class UncheckedNodes:
    def __init__(self, client: Client, names: list[str]) -> None:
        nodes = [node for node in client.each(ref("v1", "Node")) if name_of(node) in names] if names else []
        self._names = set(names)
        self._taking_pods = [name_of(node) for node in nodes if _takes_pods(node)]

    def in_the_way_of(self, pod: Object) -> list[str]:
        """A DaemonSet's new pod starts on the same node, and a Deployment's on any that takes pods."""
        if any(owner["kind"] == "DaemonSet" for owner in pod["metadata"].get("ownerReferences") or []):
            return sorted(self._names & {pod["spec"]["nodeName"]})
        return self._taking_pods

    def why_kept(self, pods: list[Object]) -> str:
        nodes = sorted({name for pod in pods for name in self.in_the_way_of(pod)})
        return (
            f"the serving pods {_listed(list(map(name_of, pods)))} were not recreated, since a new pod could start on"
            f" {_listed(nodes)}, where the kubelet's resolvConf file was not checked and may loop"
        )


def for_workload(client: Client, wanted: ClusterWanted, workload: Ref) -> UncheckedNodes:
    """They matter only to a server that forwards to its pod's resolv.conf."""
    matter = any(workload_of(server) == workload and server["reads_resolv_conf"] for server in wanted["dns_servers"])
    return UncheckedNodes(client, wanted["unchecked_nodes"] if matter else [])


def why_no_rollout(client: Client, wanted: ClusterWanted, patches: list[Patch]) -> str:
    """Why these patches must wait, or "". A workload that rolls out replaces its serving pods unasked."""
    for server in wanted["dns_servers"] if wanted["unchecked_nodes"] else []:
        target = workload_of(server)
        starting = [patch for patch in patches if _starts_rollout(patch, target, server["program"])]
        workload = client.get(target) if starting and server["kind"] else None
        if workload and dig(workload, "spec", "updateStrategy", "type") != "OnDelete":
            unchecked = for_workload(client, wanted, target)
            kept = [pod for pod in pods_of(client, workload) if is_ready(pod) and unchecked.in_the_way_of(pod)]
            if kept:
                return f"the change to {describe(starting[0]['target'])} has to wait: {unchecked.why_kept(kept)}"
    return ""


def _starts_rollout(patch: Patch, workload: Ref, program: str) -> bool:
    """RKE2's chart puts a checksum of the Corefile into the pod template."""
    if patch["target"]["kind"] == "HelmChartConfig":
        return program == "coredns" and patch["role"] == "coredns"
    return patch["target"] == workload and bool(dig(patch["fields"], "spec", "template"))


def _takes_pods(node: Object) -> bool:
    is_windows = dig(node, "metadata", "labels", "kubernetes.io/os") == "windows"
    return is_ready(node) and not (is_windows or dig(node, "spec", "unschedulable"))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")
