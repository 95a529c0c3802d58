"""Keep the DNS Service's endpoints while the kubelets of all its pods restart.

A restarted kubelet calls each pod unready for up to a second, at a random time in the first probe period. If that
hits all pods at once, every node refuses queries. So for that time the Service publishes unready addresses too.
"""

from __future__ import annotations

import time
from typing import Iterator

from ...kube.client import ApiDown, ApiError, Client, tolerating
from ...kube.objects import HOLDING, SYSTEM, Object, dig, ref
from ...kube.owners import owner_of
from .gates import await_cluster
from .outdated_pods import is_ready, name_of

_OVER = ("Succeeded", "Failed")
_MOST_NODES = 2  # pods on more nodes are next to never unready together
_MARGIN_SECONDS = 3
_READY_SECONDS = 30


def to_hold(client: Client, restarting: list[str], patch_owned: bool) -> tuple[dict[str, list[str]], list[str]]:
    """The nodes of each Service to hold, by its name; and a note for each that is left to its owner."""
    nodes_by_service, notes = {}, []
    for service, nodes in _at_risk(client, restarting):
        if (owner := owner_of(service)) and not patch_owned:
            notes.append(
                f"Service {SYSTEM}/{name_of(service)} belongs to {owner}, so it is not patched, and may have no"
                f" endpoints for a second when the kubelet restarts on {' and '.join(nodes)}. To keep its endpoints,"
                " set noloop_patch_owned=true"
            )
        else:
            nodes_by_service[name_of(service)] = nodes
    return nodes_by_service, notes


def _at_risk(client: Client, restarting: list[str]) -> Iterator[tuple[Object, list[str]]]:
    """Each with its nodes. Not a Service with a pod that is really unready, as that pod would get queries."""
    for service in _listed(client, "Service") if restarting else []:
        spec = service["spec"]
        serves_dns = any(port["port"] == 53 for port in spec.get("ports") or [])
        always_publishes = spec.get("publishNotReadyAddresses") and not _is_held(service)
        pods = _pods(client, service) if serves_dns and not always_publishes else []
        nodes = {pod["spec"]["nodeName"] for pod in pods}
        are_well = all(is_ready(pod) and not pod["metadata"].get("deletionTimestamp") for pod in pods)
        if _probe_period(pods) and are_well and len(nodes) <= _MOST_NODES and nodes <= set(restarting):
            yield service, sorted(nodes)


def held(client: Client) -> list[Object]:
    """The mark is on the Service itself, so that any later run finds it."""
    return _listed(client, "Service", HOLDING)


def hold(client: Client, restarting: list[str], patch_owned: bool) -> list[str]:
    """Those at risk, and no others. Returns notes: a refusal is no reason to leave the cluster broken."""
    names, _ = to_hold(client, restarting, patch_owned)
    notes = _let_go(client, [service for service in held(client) if name_of(service) not in names])
    for name in names:
        try:
            _set(client, name, True)
        except ApiError as error:
            notes.append(f"Service {SYSTEM}/{name} may have been without endpoints for a second: {error}")
    return notes


def release(client: Client, patient: bool) -> list[str]:
    """`patient`: first let the kubelets probe their pods again. Returns notes, as `hold` does."""
    services = held(client)
    if patient and services:

        def pods() -> list[Object]:
            return [pod for service in services for pod in _pods(client, service)]

        time.sleep(min(_probe_period(pods()), 60) + _MARGIN_SECONDS)
        await_cluster(lambda: "" if all(map(is_ready, pods())) else "unready", _READY_SECONDS)
    return _let_go(client, services)


def _let_go(client: Client, services: list[Object]) -> list[str]:
    notes = []
    for name in map(name_of, services):
        try:
            _set(client, name, False)
        except ApiDown:
            raise
        except ApiError as error:
            notes.append(
                f"remove publishNotReadyAddresses and the label {HOLDING} from Service {SYSTEM}/{name}: {error}"
            )
    return notes


def _set(client: Client, name: str, on: bool) -> None:
    fields = {
        "metadata": {"labels": {HOLDING: "true" if on else None}},
        "spec": {"publishNotReadyAddresses": on or None},
    }
    for attempts_left in (2, 1, 0):
        try:
            for service in _listed(client, "Service"):
                if name_of(service) == name:
                    client.patch(ref("v1", "Service", SYSTEM, name), fields, service["metadata"]["resourceVersion"])
            return
        except ApiError as error:
            if error.status != 409 or not attempts_left:
                raise


def _is_held(service: Object) -> bool:
    return bool(dig(service, "metadata", "labels", HOLDING))


def _listed(client: Client, kind: str, labels: str = "") -> list[Object]:
    with tolerating(403):
        return list(client.each(ref("v1", kind, SYSTEM), labels))
    return []


def _pods(client: Client, service: Object) -> list[Object]:
    """Those that have an address, or may get one at any time."""
    selector = ",".join(f"{key}={value}" for key, value in (service["spec"].get("selector") or {}).items())
    pods = _listed(client, "Pod", selector) if selector else []
    return [pod for pod in pods if pod["spec"].get("nodeName") and dig(pod, "status", "phase") not in _OVER]


def _probe_period(pods: list[Object]) -> int:
    """0 if none has a readiness probe."""
    containers = [container for pod in pods for container in pod["spec"]["containers"]]
    return max((dig(container, "readinessProbe", "periodSeconds") or 0 for container in containers), default=0)
