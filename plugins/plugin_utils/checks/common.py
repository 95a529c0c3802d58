"""Wording that several checks share."""

from __future__ import annotations

from ..model.cluster import DnsServer, KubeletFile, Node, State
from ..model.routing import Forward
from ..reading.settings import UPSTREAMS


def moments(state: State) -> tuple[str, ...]:
    """A fault in who asks whom is there after a cold start too."""
    return (state.moment, "cold-start")


def kubelet_file(node: Node) -> KubeletFile:
    assert node.kubelet, "only nodes that run pods are judged"
    return node.kubelet


def file_fix(kubelet: KubeletFile, state: State) -> str:
    if kubelet.variable:
        return f"Correct {kubelet.variable} in the inventory, or remove it and let noloop.dns.cluster pick the file."
    if state.facts.installer == "kubespray":
        return (
            "Run noloop.dns.cluster in front of each Kubespray run, or commit the exported inventory: it sets "
            f"{UPSTREAMS}"
            " or the kubelet's file. A plain Kubespray run undoes any other cure."
        )
    return "Give the kubelet a file that holds only real upstreams. noloop.dns.cluster does that."


def line_of(server: DnsServer, forward: Forward) -> str:
    imported = f"{forward.directive.origin}, imported by " if forward.directive.origin else ""
    return f"line {forward.directive.line} of {imported}the Corefile in {server.source}"


def variable_fix(variable: str, address: str) -> str:
    return f"Take {address} out of {variable}, and name a resolver outside the cluster."
