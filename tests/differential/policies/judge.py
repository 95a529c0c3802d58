"""Whether each connection gets through: by the trace, and by network-config-analyzer."""

import json
import sys
from pathlib import Path

from plugins.plugin_utils.installers.registry import INSTALLERS
from plugins.plugin_utils.model.inputs import Inputs
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.reading.cluster import read_cluster, read_objects
from plugins.plugin_utils.trace.clients.client import POD, clients_named
from plugins.plugin_utils.trace.forecast import Forecast
from plugins.plugin_utils.trace.policies.verdicts import Filter
from plugins.plugin_utils.trace.trace import trace
from tests.differential.policies.generator import API, CACHE, POD_LABELS, POD_SUBNET, UPSTREAM, Cluster
from tests.lab import tools

ANALYZER = "network-config-analyzer==2.1.0"
_SERVICE, _OUTSIDE = "kubernetes.default.svc.cluster.local.", "example.org."


def by_analyzer(clusters: list[Cluster]) -> list[list[bool]]:
    """It pins its libraries, so it gets an environment of its own."""

    def install(folder: Path) -> None:
        tools.call(sys.executable, "-m", "venv", "--without-pip", folder)
        tools.call(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet", ANALYZER)

    python = tools.cached(tools.PROGRAMS, "network-config-analyzer", (ANALYZER, sys.version), install) / "bin/python"
    lines = "".join(f"{json.dumps([_respelt(cluster.objects), cluster.connections])}\n" for cluster in clusters)
    return list(
        map(json.loads, tools.call(python, "-I", Path(__file__).with_name("analyzer.py"), input=lines).splitlines())
    )


def _respelt(value):
    """In a peer's podSelector, the analyzer takes Exists and DoesNotExist to hold only in the policy's own namespace,
    even beside a namespaceSelector. There it gets the same condition as In or NotIn, with all values of the label.
    """
    if isinstance(value, list):
        return list(map(_respelt, value))
    if not isinstance(value, dict):
        return value
    if "namespaceSelector" in value and (terms := value.get("podSelector", {}).get("matchExpressions")):
        operators = {"Exists": "In", "DoesNotExist": "NotIn"}
        terms = [
            {**term, "operator": operators[term["operator"]], "values": POD_LABELS[term["key"]]}
            if term["operator"] in operators
            else term
            for term in terms
        ]
        return {**value, "podSelector": {**value["podSelector"], "matchExpressions": terms}}
    return {key: _respelt(inner) for key, inner in value.items()}


def by_trace(cluster: Cluster) -> list[bool | None]:
    """None where the trace can't tell."""
    manifests = [("cluster.json", json.dumps([*cluster.objects, *_dns(cluster.dns_port)]).encode())]
    values = {"kube_pods_subnet": POD_SUBNET, "kube_service_addresses": "10.96.0.0/12"}
    inputs = Inputs([], Variables(values), manifests=manifests)
    read = read_cluster(inputs, [], read_objects(inputs, []), INSTALLERS)
    topology = Forecast(read, read.facts.installer).now
    found = []
    for source, target, *_ in cluster.connections:
        is_servers = source == "kube-system/coredns"
        client = POD if is_servers else clients_named(source, topology.state, "")[0]
        # The server answers a client's name itself, so only the client's own connection counts.
        name = (_SERVICE if target == API else _OUTSIDE) if is_servers else "known.example."
        (path,) = trace(topology, client, name)
        is_doubted = any(hop.decision is Filter.MAY_BLOCK for hop in path.hops)
        assert path.cause.kind == "blocked" or path.end in ("service", "static", "upstream"), path
        found.append(None if is_doubted else path.cause.kind != "blocked")
    return found


def _dns(port: int) -> list[dict]:
    """What only the trace needs. The kubelets name the Service, so the node cache gets only the pods that name it."""

    def system(kind: str, name: str, **fields) -> dict:
        return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "kube-system"}, **fields}

    hosts = "hosts {\n 192.0.2.99 known.example\n fallthrough\n }"
    corefile = f".:{port} {{\n {hosts}\n kubernetes cluster.local\n forward . {UPSTREAM}\n}}\n"
    ports = [{"name": each.lower(), "port": 53, "targetPort": port, "protocol": each} for each in ("UDP", "TCP")]
    api = {"name": "kubernetes", "namespace": "default"}
    return [
        system("ConfigMap", "coredns", data={"Corefile": corefile}),
        system("ConfigMap", "node-local-dns", data={"Corefile": f".:53 {{\n bind {CACHE}\n {hosts}\n}}\n"}),
        system(
            "ConfigMap", "kubelet-config", data={"kubelet": "kind: KubeletConfiguration\nclusterDNS: [10.96.0.10]\n"}
        ),
        system(
            "Service", "kube-dns", spec={"clusterIP": "10.96.0.10", "selector": {"k8s-app": "kube-dns"}, "ports": ports}
        ),
        {
            **system("Service", "", spec={"clusterIP": "10.96.0.1", "ports": [{"port": 443, "targetPort": 6443}]}),
            "metadata": api,
        },
        {
            "apiVersion": "discovery.k8s.io/v1",
            "kind": "EndpointSlice",
            "metadata": api,
            "endpoints": [{"addresses": [API]}],
        },
    ]


def disagreements(clusters: list[Cluster], expected: list[list[bool]]) -> list[str]:
    return [
        f"set {number}: {connection} is {ours} by the trace, {theirs} by the analyzer"
        for number, (cluster, answers) in enumerate(zip(clusters, expected, strict=True))
        for connection, ours, theirs in zip(cluster.connections, by_trace(cluster), answers, strict=True)
        if ours is not theirs
    ]
