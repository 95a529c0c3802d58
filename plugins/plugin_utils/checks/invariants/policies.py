"""A NetworkPolicy among the manifests that cuts CoreDNS's pods off. Only the network plugin can tell if it does."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...model.documents import dig, mapping_at, records_at, text_at, texts_at
from ...model.findings import Finding, listing
from ...model.objects import KubeObject
from ...trace.asks import AskGraph
from ..common import moments

# Any of these may allow what a NetworkPolicy leaves out.
_OTHER_KINDS = ("CiliumNetworkPolicy", "CiliumClusterwideNetworkPolicy", "GlobalNetworkPolicy", "AdminNetworkPolicy")
_USUAL_LABELS = {"k8s-app": "kube-dns"}


def check_policies(graph: AskGraph) -> Iterator[Finding]:
    state, server = graph.state, graph.state.coredns
    policies = state.facts.objects.of_kind("NetworkPolicy")
    is_plain = all(text_at(one.body, "apiVersion").startswith("networking.k8s.io/") for one in policies)
    if not (server and policies and is_plain) or server.workload.host_network:
        return
    if state.facts.objects.of_kind(*_OTHER_KINDS):
        return
    found, namespace = server.workload.object, server.key.partition("/")[0]
    labels = mapping_at(found.body, "spec", "template", "metadata", "labels") if found else _USUAL_LABELS
    selecting = [one for one in policies if labels and one.namespace == namespace and _may_select(one, labels)]
    targets = (target for one in server.router.forwards if one.is_default for target in one.targets.values())
    ways = {
        "ingress": ({server.router.main_port}, "pods reach CoreDNS"),
        "egress": ({target.port for target in targets}, "CoreDNS reaches its upstreams"),
    }
    for way, (ports, what) in ways.items():
        isolating = [one for one in selecting if _isolates(one, way)]
        rules = [rule for one in isolating for rule in records_at(one.body, "spec", way)]
        sure = [one.source for one in isolating if one.given_namespace and not _expressions(one)]
        if sure and ports and not any(_allows(rule, port) for rule in rules for port in ports):
            summary = (
                f"It is not proven that {what}: its pods fall under {listing(sure)}, and no policy that was given "
                f"allows their {way} on port {min(ports)}."
            )
            fix = "Allow that port for UDP and TCP. If another policy does, add it to noloop_manifests."
            yield Finding("not-inspected", summary, fix, severity="warning", moments=moments(state))


def _expressions(policy: KubeObject) -> bool:
    return bool(dig(policy.body, "spec", "podSelector", "matchExpressions"))


def _may_select(policy: KubeObject, labels: Mapping[str, Any]) -> bool:
    wanted = mapping_at(policy.body, "spec", "podSelector", "matchLabels")
    return all(labels.get(key) == value for key, value in wanted.items())


def _isolates(policy: KubeObject, way: str) -> bool:
    if types := texts_at(policy.body, "spec", "policyTypes"):
        return way.title() in types
    return way == "ingress" or bool(records_at(policy.body, "spec", "egress"))


def _allows(rule: Mapping[str, Any], port: int) -> bool:
    """From or to anyone at all. A port's name may stand for any number."""
    for entry in records_at(rule, "ports"):
        first, last = text_at(entry, "port"), text_at(entry, "endPort") or text_at(entry, "port")
        if not (first.isdecimal() and last.isdecimal()) or int(first) <= port <= int(last):
            return True
    return not records_at(rule, "ports")
