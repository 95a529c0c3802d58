"""Which cluster a run is about: in words for the reports, and as the marks that tie a plan to it."""

from collections.abc import Mapping
from typing import Any

from ..model.cluster import Cluster, Node
from ..model.documents import text_at
from ..model.inputs import Inputs, LiveInput
from ..model.messages import Message, message
from .sentences import render

_ADDRESSES = ("ip", "ip6")  # not ansible_host, which may differ by controller, nor the node's own, which may float


def cluster_uid(cluster: Cluster) -> str:
    """That of the API server's own Service, which is as old as the cluster. Empty if no live one was read."""
    service = cluster.facts.objects.get("Service", "kubernetes", "default")
    return text_at(service.body, "metadata", "uid") if service and service.live else ""


def node_marks(node: Node) -> list[object]:
    """What an install leaves as it is. Nodes of two clusters may share their names, and clones their machine id."""
    return [node.name, node.snapshot["machine_id"], [node.variables.values.get(name) for name in _ADDRESSES]]


def api_endpoints(node: Node) -> list[str]:
    return sorted({use["name"] for use in node.snapshot["names"] if use["purpose"] == "API endpoint"})


def first_node_marks(cluster: Cluster) -> list[object]:
    """They stand for the cluster whether its API server answers or not."""
    first = min(cluster.nodes.values(), key=lambda node: (not node.control_plane, node.name), default=None)
    return node_marks(first) if first else []


def described(inputs: Inputs, cluster: Cluster | None) -> dict[str, Any]:
    """The report's `cluster`."""
    live = inputs.live or LiveInput()
    control_plane = [host.name for host in inputs.hosts if host.control_plane]
    parts: list[Message] = []
    if live.context:
        parts.append(message("settings.context", name=live.context))
    if live.server:
        parts.append(message("settings.server", url=live.server))
    if control_plane:
        parts.append(message("settings.control-plane", hosts=control_plane))
    elif inputs.hosts:
        parts.append(message("settings.nodes", hosts=[host.name for host in inputs.hosts]))
    if not parts and inputs.manifests:
        named = inputs.variables.items("noloop_manifests", ",") or [path for path, _ in inputs.manifests]
        parts.append(message("settings.manifests", paths=map(str, named)))
    return {
        "name": ", ".join(map(render, parts)),
        "context": live.context,
        "server": render(live.server),
        "uid": cluster_uid(cluster) if cluster else "",
        "control_plane": control_plane,
    }


def name_in(report: Mapping[str, Any]) -> str:
    return text_at(report, "cluster", "name")


def cluster_line(report: Mapping[str, Any]) -> list[str]:
    """None for a run that stopped before it knew its cluster."""
    name = name_in(report)
    return [render(message("settings.cluster", name=name))] if name else []
