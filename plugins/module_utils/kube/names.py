"""Names in a cluster that reading and repairing both use."""

from __future__ import annotations

from .client import Object, ref

SYSTEM = "kube-system"
JOURNAL = ref("v1", "ConfigMap", SYSTEM, "noloop-dns-journal")
LOCK = ref("coordination.k8s.io/v1", "Lease", SYSTEM, "noloop-dns")
HOLDING = "noloop.dns/holding"  # the label of a Service whose publishNotReadyAddresses is ours to take back

_EXPRESSIONS = {
    "In": "{key} in ({values})",
    "NotIn": "{key} notin ({values})",
    "Exists": "{key}",
    "DoesNotExist": "!{key}",
}


def selector_of(workload: Object) -> str:
    """The label selector of a Deployment's or DaemonSet's pods, as a query."""
    selector = workload["spec"]["selector"]
    terms = [f"{key}={value}" for key, value in (selector.get("matchLabels") or {}).items()]
    for term in selector.get("matchExpressions") or []:
        terms.append(_EXPRESSIONS[term["operator"]].format(key=term["key"], values=",".join(term.get("values") or [])))
    return ",".join(terms)
