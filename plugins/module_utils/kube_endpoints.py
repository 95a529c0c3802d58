"""Keep the DNS Service's endpoints while the kubelets of all its pods restart.

A restarted kubelet calls each pod unready for up to a second, at a random moment of the first probe period. If that
hits all pods at once, every node refuses queries. So for that time the Service publishes unready addresses too.
"""

from __future__ import annotations

import time

from .kube_client import ApiError, Client, Object, Ref, describe, dig, ref
from .kube_gates import await_cluster
from .kube_names import HOLDING, SYSTEM
from .kube_rolls import is_ready, name_of

_SERVICES = ref("v1", "Service", SYSTEM)
_MOST_NODES = 2  # pods on more nodes are next to never unready together
_MARGIN_SECONDS = 3
_READY_SECONDS = 30


def at_risk(client: Client, restarting: list[str]) -> list[Ref]:
    """Not a Service with a pod that is really unready, since that pod would get queries."""
    found = []
    for service in _services(client) if restarting else []:
        spec = service["spec"]
        serves_dns = spec.get("selector") and any(port["port"] == 53 for port in spec.get("ports") or [])
        pods = _pods(client, service) if serves_dns and not spec.get("publishNotReadyAddresses") else []
        nodes = {pod["spec"].get("nodeName") for pod in pods}
        are_well = all(is_ready(pod) and not pod["metadata"].get("deletionTimestamp") for pod in pods)
        if _probe_period(pods) and are_well and len(nodes) <= _MOST_NODES and nodes <= set(restarting):
            found.append(_ref(service))
    return found


def held(client: Client) -> list[Object]:
    """The mark is on the Service itself, so that any later run finds it."""
    return _services(client, HOLDING)


def hold(client: Client, restarting: list[str]) -> list[str]:
    """Returns notes. A refusal is no reason to leave the cluster broken."""
    notes = []
    for target in at_risk(client, restarting):
        try:
            _set(client, target, True)
        except ApiError as error:
            notes.append(f"{describe(target)} may have been without endpoints for a second: {error}")
    return notes


def release(client: Client, patient: bool) -> None:
    """`patient`: first let the kubelets probe their pods again."""
    services = held(client)
    if patient and services:

        def pods() -> list[Object]:
            return [pod for service in services for pod in _pods(client, service)]

        time.sleep(min(_probe_period(pods()), 60) + _MARGIN_SECONDS)
        await_cluster(lambda: "" if all(map(is_ready, pods())) else "unready", _READY_SECONDS)
    for service in services:
        _set(client, _ref(service), False)


def _set(client: Client, target: Ref, on: bool) -> None:
    fields = {
        "metadata": {"labels": {HOLDING: "true" if on else None}},
        "spec": {"publishNotReadyAddresses": on or None},
    }
    service = client.get(target)
    if service:
        client.patch(target, fields, service["metadata"]["resourceVersion"])


def _services(client: Client, labels: str = "") -> list[Object]:
    try:
        return list(client.each(_SERVICES, labels))
    except ApiError as error:
        if error.status != 403:
            raise
        return []


def _pods(client: Client, service: Object) -> list[Object]:
    selector = ",".join(f"{key}={value}" for key, value in service["spec"]["selector"].items())
    pods = client.each(ref("v1", "Pod", SYSTEM), selector)
    return [pod for pod in pods if dig(pod, "status", "phase") == "Running"]


def _probe_period(pods: list[Object]) -> int:
    """0 if none has a readiness probe."""
    containers = [container for pod in pods for container in pod["spec"]["containers"]]
    return max((dig(container, "readinessProbe", "periodSeconds") or 0 for container in containers), default=0)


def _ref(service: Object) -> Ref:
    return ref("v1", "Service", SYSTEM, name_of(service))
