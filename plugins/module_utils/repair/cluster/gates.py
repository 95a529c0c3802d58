"""Wait for the cluster to show that a step did no harm."""

from __future__ import annotations

from typing import Callable

from ...kube.client import ApiDown, Client
from ...kube.objects import Ref, describe, dig, ref
from ...waiting import wait_until
from ..protocol import Cause, Stop, Terms
from .journal import seconds_of
from .outdated_pods import condition, is_ready, name_of, progress


def await_cluster(fault: Callable[[], str], timeout: float, settle: float = 0) -> str:
    """As `wait_until`; an API server that is restarting is one more thing to wait for."""

    def patient() -> str:
        try:
            return fault()
        except ApiDown as error:
            return str(error)

    return wait_until(patient, timeout, settle)


def lost_nodes(client: Client) -> set[str]:
    """Those whose kubelet has stopped reporting. Their pods can't be replaced."""
    nodes = client.each(ref("v1", "Node"))
    return {name_of(node) for node in nodes if condition(node, "Ready").get("status") == "Unknown"}


def await_nodes(client: Client, restarted: dict[str, float], terms: Terms) -> None:
    """`restarted` has each node's time of restart by its own clock, which is also the clock of its Lease.

    Ready outlasts a dead kubelet by most of a minute, so the heartbeat decides too.
    """
    waiting = set(restarted)

    def fault() -> str:
        leases = client.each(ref("coordination.k8s.io/v1", "Lease", "kube-node-lease"))
        beats = {name_of(lease): dig(lease, "spec", "renewTime") for lease in leases}
        for name in sorted(waiting):
            silent = beats.get(name) and seconds_of(beats[name]) < restarted[name]
            if not silent and is_ready(client.get(ref("v1", "Node", "", name)) or {}):
                waiting.remove(name)
        return f"after the restart, {', '.join(sorted(waiting))} did not report as Ready" if waiting else ""

    found = await_cluster(fault, terms["timeout"])
    if found:
        raise Stop(found, Cause(gate=True, nodes=sorted(waiting)))


def await_rollout(client: Client, target: Ref, available: int, terms: Terms, renew: Callable[[], None]) -> str:
    """Wait for as long as the workload's rollout moves on. Returns "", or where it is stuck."""
    absent = len(lost_nodes(client)) if target["kind"] == "DaemonSet" else 0
    updated = [0]

    def fault() -> str:
        workload = client.get(target)
        if workload is None:
            return f"{describe(target)} is gone"
        now = progress(workload)
        updated.append(now.updated if now.seen else 0)
        needed = min(now.desired, max(available, 1))
        if now.seen and now.updated >= min(now.desired, max(now.desired - absent, 1)) and now.available >= needed:
            return ""
        counts = f"{max(now.updated, 0)} of {now.desired} pods updated, and {now.available} available"
        return f"{describe(target)} has {counts}"

    while True:
        best = max(updated)
        found = await_cluster(fault, terms["timeout"], terms["settle"])
        if not found or max(updated) <= max(best, 1):
            return found
        renew()
