"""Recreate the pods of a cloud controller that idles. They hold its Lease, so they go before a new one can work."""

from __future__ import annotations

from ...kube.client import Client
from ...kube.idle import is_uninitialized
from ...kube.objects import Object, describe, ref
from ..journal import OutdatedPods
from ..protocol import IdleOrder, Terms
from .gates import await_cluster
from .outdated_pods import name_of, roll_of


def planned(client: Client, order: IdleOrder) -> OutdatedPods | None:
    workload = client.get(ref("apps/v1", order["kind"], order["namespace"], order["name"]))
    return {**roll_of(client, workload, "", False), "pods": order["pods"], "idle": True} if workload else None


def recreate(client: Client, roll: OutdatedPods, due: list[Object], terms: Terms) -> list[str]:
    """Returns notes, and leaves in `roll` the pods that went. None does if no Node waits any more."""
    waiting = _waiting(client)
    going = due if waiting else []
    roll["pods"] = [name_of(pod) for pod in going]
    for pod in going:
        client.delete(ref("v1", "Pod", roll["target"]["namespace"], name_of(pod)), uid=pod["metadata"]["uid"])

    def fault() -> str:
        unmoved = going and waiting <= _waiting(client)
        return f"{describe(roll['target'])} has initialised no Node since its restart; see its log" if unmoved else ""

    found = await_cluster(fault, terms["timeout"])
    return [found] if found else []


def _waiting(client: Client) -> set[str]:
    return {name_of(node) for node in client.each(ref("v1", "Node")) if is_uninitialized(node)}
