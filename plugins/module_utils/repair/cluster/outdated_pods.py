"""Which DNS pods must be recreated, and how far a workload's own rollout has come."""

from __future__ import annotations

from typing import NamedTuple

from ...kube.client import Client
from ...kube.objects import Object, Ref, belongs, dig, ref, selector_of
from ..journal import About, OutdatedPods
from ..protocol import DnsServerOrder
from .fields import fingerprint


class Progress(NamedTuple):
    seen: bool  # its controller has seen the present spec
    desired: int
    updated: int
    available: int


def progress(workload: Object) -> Progress:
    status = workload.get("status") or {}
    seen = status.get("observedGeneration", 0) >= workload["metadata"].get("generation", 0)
    if workload["kind"] == "DaemonSet":
        counts = ("desiredNumberScheduled", "updatedNumberScheduled", "numberAvailable")
        return Progress(seen, *(status.get(name, 0) for name in counts))
    desired = dig(workload, "spec", "replicas") or 0
    # An old pod that is left counts against the new ones, so that it can't pass for one of them.
    updated = status.get("updatedReplicas", 0)
    old = status.get("replicas", 0) - updated
    return Progress(seen, desired, updated - max(old, 0), status.get("availableReplicas", 0))


def workload_of(server: DnsServerOrder) -> Ref:
    return ref("apps/v1", server["kind"], server["namespace"], server["name"])


def pods_of(client: Client, workload: Object) -> list[Object]:
    """Those that it owns, and that are neither ending nor over."""
    pods = client.each(ref("v1", "Pod", workload["metadata"]["namespace"]), selector_of(workload))
    return [pod for pod in pods if _is_live(pod) and belongs(pod, workload)]


def name_of(item: Object) -> str:
    return str(item["metadata"]["name"])


def condition(item: Object, kind: str) -> Object:
    return next((entry for entry in dig(item, "status", "conditions") or [] if entry["type"] == kind), {})


def is_ready(item: Object) -> bool:
    return condition(item, "Ready").get("status") == "True"


def is_crashing(pod: Object) -> bool:
    statuses = dig(pod, "status", "containerStatuses") or []
    return not is_ready(pod) and any(status.get("restartCount") for status in statuses)


def trouble(pod: Object) -> str:
    """Why a pod is not ready, in the cluster's words."""
    reasons = [dig(status, "state", "waiting", "reason") for status in dig(pod, "status", "containerStatuses") or []]
    reason = next(filter(None, [*reasons, condition(pod, "PodScheduled").get("reason")]), "not ready")
    return f"pod {name_of(pod)} is {reason if reason == 'not ready' else f'not ready ({reason})'}"


def planned(
    client: Client, server: DnsServerOrder, patched_kinds: set[str], changed_nodes: list[str]
) -> OutdatedPods | None:
    """A changed Corefile is proven only by a pod that starts with it. But a node cache can't be replaced without a
    gap, so it is left to reload where it can."""
    workload = client.get(workload_of(server)) if server["kind"] else None
    if workload is None:
        return None
    new_corefile = server["corefile_changes"] and bool(patched_kinds)
    roll = roll_of(client, workload, server["config_map"], new_corefile and "HelmChartConfig" in patched_kinds)
    pods = pods_of(client, workload)
    roll["newest"] = max((pod["metadata"]["creationTimestamp"] for pod in pods), default="0")
    roll["everything"] = new_corefile and (server["kind"] == "Deployment" or not server["reloads"])
    roll["nodes"] = changed_nodes if server["reads_resolv_conf"] else []
    affected = [pod for pod in pods if new_corefile or dig(pod, "spec", "nodeName") in roll["nodes"]]
    crashing = [name_of(pod) for pod in affected if not is_ready(pod)]
    roll["pods"] = sorted({*server["stale_pods"], *crashing})
    return roll if roll["everything"] or roll["nodes"] or roll["pods"] else None


def undoing(client: Client, about: About, through_helm: bool) -> OutdatedPods | None:
    """The pods that have started under the change."""
    workload = client.get(about["pods_of"])
    if workload is None:
        return None
    roll = roll_of(client, workload, about["config_map"], through_helm and workload["kind"] == "Deployment")
    roll["pods"] = [name_of(pod) for pod in pods_of(client, workload) if _is_younger(pod, about["newest"])]
    return roll


def joined(earlier: OutdatedPods, now: OutdatedPods) -> OutdatedPods:
    return {
        **earlier,
        "pods": sorted({*earlier["pods"], *now["pods"]}),
        "everything": earlier["everything"] or now["everything"],
        "nodes": sorted({*earlier["nodes"], *now["nodes"]}),
        "generation": now["generation"],
        "awaited": now["awaited"] or earlier["awaited"],
    }


def due(roll: OutdatedPods, pods: list[Object]) -> list[Object]:
    """A pod that has no node yet has read nothing yet."""
    return [
        pod
        for pod in pods
        if dig(pod, "spec", "nodeName")
        and (
            roll["everything"]
            or name_of(pod) in roll["pods"]
            or (pod["spec"]["nodeName"] in roll["nodes"] and _is_younger(pod, roll["newest"]))
        )
    ]


def config_map_of(roll: OutdatedPods) -> Ref:
    return ref("v1", "ConfigMap", roll["target"]["namespace"], roll["config_map"])


def roll_of(client: Client, workload: Object, config_map: str, through_helm: bool) -> OutdatedPods:
    metadata = workload["metadata"]
    target = ref("apps/v1", workload["kind"], metadata["namespace"], metadata["name"])
    roll = OutdatedPods(
        target=target,
        pods=[],
        everything=False,
        nodes=[],
        newest="",
        generation=metadata["generation"],
        config_map=config_map,
        awaited="",
    )
    if through_helm and config_map:
        roll["awaited"] = fingerprint(client.get(config_map_of(roll)))
    return roll


def _is_younger(pod: Object, timestamp: str) -> bool:
    return bool(pod["metadata"]["creationTimestamp"] > timestamp)


def _is_live(pod: Object) -> bool:
    return not pod["metadata"].get("deletionTimestamp") and dig(pod, "status", "phase") not in ("Failed", "Succeeded")
