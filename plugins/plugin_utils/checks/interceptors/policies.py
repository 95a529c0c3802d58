"""Which policies of the kinds that the trace doesn't evaluate plainly can't touch DNS. In doubt, a policy can."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ....module_utils.dns.interceptors import Kind
from ...model.cluster import State
from ...model.documents import mapping_at, records_at, text_at, texts_at
from ...model.objects import KubeObject
from ...trace.policies.selectors import NAMESPACE_NAME, Labels, NotUnderstood, Record, read_selector, selects

_USUAL_LABELS = {"k8s-app": "kube-dns"}


class DnsPods(NamedTuple):
    namespace: str
    labels: Record
    has_no_others: bool  # else they may have further labels


class Target(NamedTuple):
    """The pods that a policy applies to, as label selectors."""

    pods: Record
    namespaces: Record


def dns_pods(state: State) -> list[DnsPods]:
    """Those of the cluster's DNS servers, and of any other Service on port 53, to which a forward may lead."""
    found = []
    for server in state.servers:
        workload = server.workload.object
        labels = mapping_at(workload.body, "spec", "template", "metadata", "labels") if workload else {}
        usual = _USUAL_LABELS if server.program == "coredns" else {}
        if not server.workload.host_network or server.program == "coredns":
            found.append(DnsPods(server.key.partition("/")[0], labels or usual, bool(labels)))
    for service in state.facts.objects.of_kind("Service"):
        selector = mapping_at(service.body, "spec", "selector")
        is_known = any(
            pods.namespace == service.namespace and selector.items() <= pods.labels.items() for pods in found
        )
        ports = [text_at(port, "port") for port in records_at(service.body, "spec", "ports")]
        if selector and "53" in ports and not is_known:
            found.append(DnsPods(service.namespace, selector, has_no_others=False))
    return found


def is_harmless(policy: KubeObject, row: Kind, servers: Sequence[DnsPods]) -> bool:
    read_targets = _TARGETS.get(row.product)
    spec = mapping_at(policy.body, "spec")
    if not (read_targets and spec) or "Egress" in texts_at(spec, "types") or spec.get("egress"):
        return False
    near = [pods for pods in servers if row.kind != "NetworkPolicy" or policy.given_namespace in ("", pods.namespace)]
    return not any(_may_apply(target, pods) for target in read_targets(spec) for pods in near)


def _may_apply(target: Target, pods: DnsPods) -> bool:
    in_namespace = _may_select(target.namespaces, {NAMESPACE_NAME: pods.namespace}, has_no_others=False)
    return in_namespace and _may_select(target.pods, pods.labels, pods.has_no_others)


def _may_select(selector: Record, labels: Record, has_no_others: bool) -> bool:
    """Calico adds labels of its own."""
    try:
        terms = tuple(term for term in read_selector(selector, "") if "projectcalico.org/" not in term.key)
    except NotUnderstood:
        return True
    return selects(terms, Labels(labels, has_no_others)) is not False


def _admin(spec: Record) -> Iterator[Target]:
    pods = mapping_at(spec, "subject", "pods")
    namespaces = mapping_at(pods, "namespaceSelector") or mapping_at(spec, "subject", "namespaces")
    yield Target(mapping_at(pods, "podSelector"), namespaces)


def _antrea(spec: Record) -> Iterator[Target]:
    targets = [target for holder in (spec, *records_at(spec, "ingress")) for target in records_at(holder, "appliedTo")]
    for target in targets or [{}]:
        yield Target(mapping_at(target, "podSelector"), mapping_at(target, "namespaceSelector"))


def _calico(spec: Record) -> Iterator[Target]:
    namespaces = text_at(spec, "namespaceSelector").replace("projectcalico.org/name", NAMESPACE_NAME)
    yield Target(_calico_selector(text_at(spec, "selector")), _calico_selector(namespaces))


def _calico_selector(text: str) -> Record:
    """Only `KEY == 'VALUE'`, joined by `&&`. Any other may select all pods."""
    terms = [re.fullmatch(r"\s*([\w./-]+)\s*==\s*['\"]([^'\"]*)['\"]\s*", part) for part in text.split("&&")]
    return {"matchLabels": {term[1]: term[2] for term in terms if term}} if all(terms) else {}


_TARGETS: dict[str, Callable[[Record], Iterator[Target]]] = {
    "Kubernetes": _admin,
    "Antrea": _antrea,
    "Calico": _calico,
}
