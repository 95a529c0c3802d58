"""Reading, checking and reporting on many workloads under many network policies."""

import json

from plugins.plugin_utils.model.inputs import Inputs
from plugins.plugin_utils.reading.manifests import Manifests
from tests.bench.fleets import STOCK_COREFILE
from tests.bench.planning import scaling, timed

KINDS = ("many namespaces", "one namespace", "a fifth blocked")
_TO_DNS = {
    "to": [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "kube-system"}}}],
    "ports": [{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}],
}


def measure(size: int, rounds: int) -> dict:
    def seconds(kind: str, count: int) -> float:
        taken, result, _ = timed(Inputs([], manifests=_manifests(kind, count)), may_be_refused=True)
        blocked = [finding for finding in result.errors if finding.code == "dns-blocked" and finding.proposals]
        assert len(blocked) == (count // 25 if kind == "a fifth blocked" else 1), len(blocked)
        return taken

    return scaling("policies", KINDS, seconds, size, rounds)


def _manifests(kind: str, count: int) -> Manifests:
    """Five workloads share a policy and a Service. The last policy always lacks DNS, which shows that it was traced."""
    objects = [_object("v1", "ConfigMap", "coredns", "kube-system", data={"Corefile": STOCK_COREFILE})]
    for team in range(count // 5):
        namespace, labels = "apps" if kind == "one namespace" else f"space-{team // 5}", {"team": f"team-{team}"}
        is_blocked = team % 5 == 4 if kind == "a fifth blocked" else team == count // 5 - 1
        egress = [{"to": [{"podSelector": {"matchLabels": labels}}]}, *([] if is_blocked else [_TO_DNS])]
        spec = {"podSelector": {"matchLabels": labels}, "policyTypes": ["Egress"], "egress": egress}
        objects.append(_object("networking.k8s.io/v1", "NetworkPolicy", f"team-{team}", namespace, spec=spec))
        objects.append(_object("v1", "Service", f"db-{team}", namespace, spec={"ports": [{"port": 5432}]}))
        for name in (f"app-{team}-{number}" for number in range(5)):
            env = [{"name": "DB_URL", "value": f"postgres://db-{team}:5432/{name}"}]
            pod = {"containers": [{"name": "app", "image": "registry.example/app:1", "env": env}]}
            template = {"metadata": {"labels": {**labels, "app": name}}, "spec": pod}
            spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
            objects.append(_object("apps/v1", "Deployment", name, namespace, spec=spec))
    return Manifests([("/cluster.json", json.dumps(objects).encode())])


def _object(version: str, kind: str, name: str, namespace: str, **fields) -> dict:
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **fields}
