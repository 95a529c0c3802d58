"""Which network policies plainly can't touch DNS. In doubt, a policy can."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ....module_utils.dns.interceptors import Kind
from ...model.cluster import State
from ...model.documents import dig, mapping_at, records_at, text_at, texts_at
from ...model.objects import KubeObject

Record = Mapping[str, Any]
_NAMESPACE_LABEL = "kubernetes.io/metadata.name"
_CILIUM_NAMESPACE = "io.kubernetes.pod.namespace"
_USUAL_LABELS = {"k8s-app": "kube-dns"}


class DnsPods(NamedTuple):
    namespace: str
    labels: Record
    has_no_others: bool  # else they may have further labels
    port: int = 53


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
            found.append(DnsPods(server.key.partition("/")[0], labels or usual, bool(labels), server.router.main_port))
    for service in state.facts.objects.of_kind("Service"):
        selector = mapping_at(service.body, "spec", "selector")
        is_known = any(
            pods.namespace == service.namespace and selector.items() <= pods.labels.items() for pods in found
        )
        ports = [text_at(port, "port") for port in records_at(service.body, "spec", "ports")]
        if selector and "53" in ports and not is_known:
            found.append(DnsPods(service.namespace, selector, has_no_others=False))
    return found


def is_harmless(policy: KubeObject, row: Kind, neighbours: Sequence[KubeObject], servers: Sequence[DnsPods]) -> bool:
    """`neighbours` are the policies of its kind in its namespace."""
    if (row.product, row.kind) == ("Kubernetes", "NetworkPolicy"):
        return _leaves_dns_open(policy, neighbours, servers)
    read_targets = _TARGETS.get(row.product)
    specs = records_at(policy.body, "specs") + list(filter(None, [mapping_at(policy.body, "spec")]))
    if not (read_targets and specs) or any(map(_limits_egress, specs)):
        return False
    is_namespaced = row.kind in ("NetworkPolicy", "CiliumNetworkPolicy")
    near = [pods for pods in servers if not is_namespaced or policy.given_namespace in ("", pods.namespace)]
    return not any(_may_apply(target, pods) for spec in specs for target in read_targets(spec) for pods in near)


def _leaves_dns_open(policy: KubeObject, neighbours: Sequence[KubeObject], servers: Sequence[DnsPods]) -> bool:
    """NetworkPolicies add up, so one rule that is open to every peer undoes all isolation on its ports."""
    selector = _selector(policy)
    near = [pods for pods in servers if policy.given_namespace in ("", pods.namespace)]
    selected = [pods for pods in near if _may_select(selector, pods.labels, pods.has_no_others)]
    for pods in selected if _isolates(policy, "ingress") else ():
        helpers = [policy, *(other for other in neighbours if _surely_selects(_selector(other), pods.labels))]
        if not any(_opens(other, "ingress", pods.port) for other in helpers):
            return False
    if not _isolates(policy, "egress"):
        return True
    labels = mapping_at(selector, "matchLabels")
    helpers = [policy, *(other for other in neighbours if _surely_selects(_selector(other), labels))]
    return any(_opens(other, "egress", None if selected else 53) for other in helpers)  # a server also needs the API


def _selector(policy: KubeObject) -> Record:
    return mapping_at(policy.body, "spec", "podSelector")


def _isolates(policy: KubeObject, direction: str) -> bool:
    if types := texts_at(policy.body, "spec", "policyTypes"):
        return direction.title() in types
    return direction == "ingress" or bool(records_at(policy.body, "spec", "egress"))


def _opens(policy: KubeObject, direction: str, port: int | None) -> bool:
    """Whether it allows UDP on the port, or else all traffic, for every peer."""
    rules = records_at(policy.body, "spec", direction) if _isolates(policy, direction) else []
    for rule in (rule for rule in rules if not (rule.get("from") or rule.get("to"))):
        if not rule.get("ports") or (port and any(_has_udp_port(entry, port) for entry in records_at(rule, "ports"))):
            return True
    return False


def _has_udp_port(entry: Record, port: int) -> bool:
    first = text_at(entry, "port")
    last = text_at(entry, "endPort") or first
    in_range = not first or (first.isdecimal() and last.isdecimal() and int(first) <= port <= int(last))
    return in_range and text_at(entry, "protocol") == "UDP"


def _limits_egress(spec: Record) -> bool:
    """A policy for nodes stands between pods and the node cache in both directions."""
    denies_by_default = "Egress" in texts_at(spec, "types") or dig(spec, "enableDefaultDeny", "egress")
    return bool(denies_by_default or spec.get("egress") or spec.get("egressDeny") or "nodeSelector" in spec)


def _may_apply(target: Target, pods: DnsPods) -> bool:
    in_namespace = _may_select(target.namespaces, {_NAMESPACE_LABEL: pods.namespace}, has_no_others=False)
    return in_namespace and _may_select(target.pods, pods.labels, pods.has_no_others)


def _may_select(selector: Record, labels: Record, has_no_others: bool) -> bool:
    known = [term for term in _terms(selector) if has_no_others or text_at(term, "key") in labels]
    return all(_holds(term, labels) is not False for term in known)


def _surely_selects(selector: Record, labels: Record) -> bool:
    """Whatever further labels the pods have."""
    return all(text_at(term, "key") in labels and _holds(term, labels) for term in _terms(selector))


def _terms(selector: Record) -> list[Record]:
    labels = mapping_at(selector, "matchLabels")
    equal: list[Record] = [{"key": key, "operator": "In", "values": [value]} for key, value in labels.items()]
    return equal + records_at(selector, "matchExpressions")


def _holds(term: Record, labels: Record) -> bool | None:
    """None for a label that a controller adds, or for a term that is filled in later."""
    key, values = text_at(term, "key"), texts_at(term, "values")
    if re.search(r"\$\{|\{\{|-hash\b|^reserved:|^io\.cilium\.|projectcalico\.org/", " ".join([key, *values])):
        return None
    is_in = key in labels and text_at(labels, key) in values
    results = {"In": is_in, "NotIn": not is_in, "Exists": key in labels, "DoesNotExist": key not in labels}
    return results.get(text_at(term, "operator"))


def _admin(spec: Record) -> Iterator[Target]:
    pods = mapping_at(spec, "subject", "pods")
    namespaces = mapping_at(pods, "namespaceSelector") or mapping_at(spec, "subject", "namespaces")
    yield Target(mapping_at(pods, "podSelector"), namespaces)


def _antrea(spec: Record) -> Iterator[Target]:
    targets = [target for holder in (spec, *records_at(spec, "ingress")) for target in records_at(holder, "appliedTo")]
    for target in targets or [{}]:
        yield Target(mapping_at(target, "podSelector"), mapping_at(target, "namespaceSelector"))


def _calico(spec: Record) -> Iterator[Target]:
    namespaces = text_at(spec, "namespaceSelector").replace("projectcalico.org/name", _NAMESPACE_LABEL)
    yield Target(_calico_selector(text_at(spec, "selector")), _calico_selector(namespaces))


def _calico_selector(text: str) -> Record:
    """Only `KEY == 'VALUE'`, joined by `&&`. Any other may select all pods."""
    terms = [re.fullmatch(r"\s*([\w./-]+)\s*==\s*['\"]([^'\"]*)['\"]\s*", part) for part in text.split("&&")]
    return {"matchLabels": {term[1]: term[2] for term in terms if term}} if all(terms) else {}


def _cilium(spec: Record) -> Iterator[Target]:
    """Its selector names the namespace as one more label, and a label may start with its source."""
    terms = _terms(mapping_at(spec, "endpointSelector"))
    plain = [{**term, "key": re.sub(r"^(k8s|any):", "", text_at(term, "key"))} for term in terms]
    pods = [term for term in plain if term["key"] != _CILIUM_NAMESPACE]
    namespaces = [{**term, "key": _NAMESPACE_LABEL} for term in plain if term not in pods]
    yield Target({"matchExpressions": pods}, {"matchExpressions": namespaces})


_TARGETS: dict[str, Callable[[Record], Iterator[Target]]] = {
    "Kubernetes": _admin,
    "Antrea": _antrea,
    "Calico": _calico,
    "Cilium": _cilium,
}
