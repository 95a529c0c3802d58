"""The running pods that probes are sent from, and the DNS pods that they are sent to."""

import re
from collections.abc import Iterator
from itertools import islice

from ...module_utils.node.snapshot import RunningPod
from ..model.addresses import canonical
from ..model.cluster import DnsServer, Node, State
from ..model.documents import mapping_at, records_at, text_at
from ..model.measurements import Server
from ..model.objects import KubeObject
from ..model.pod_names import namespace_of, workload_of
from ..trace.clients.client import POD, Client
from ..trace.dns_service import services_of

_MOST_CANDIDATES = 3
_COREDNS_POD = re.compile(r"(rke2-coredns-rke2-)?coredns-")


def running_on(node: Node) -> list[RunningPod]:
    return node.snapshot.get("pods", [])


def ordinary_pods(state: State, node: Node, restricted: set[str]) -> tuple[str, ...]:
    """Those that use cluster DNS from the pod network, in as many namespaces as there are, and free ones first."""
    if not running_on(node):
        return ()
    first = POD.resolv_conf(node, state).nameservers[:1]
    pods = [
        pod["key"]
        for pod in running_on(node)
        if not (pod["host_network"] or pod["program"]) and tuple(map(canonical, pod["nameservers"][:1])) == first
    ]
    pods = [pod for pod in pods if namespace_of(pod) not in restricted] or pods
    one_of_each = {namespace_of(pod): pod for pod in reversed(pods)}
    best = sorted(one_of_each.values(), key=lambda pod: (namespace_of(pod) != "default", pod))
    return tuple(islice(dict.fromkeys([*best, *pods]), _MOST_CANDIDATES))


def pods_of_client(client: Client, node: Node) -> tuple[str, ...]:
    """A static pod's name ends in that of its node."""
    static = f"{client.name}-{node.setup.node_name or node.snapshot['hostname'].lower()}"
    keys = (pod["key"] for pod in running_on(node))
    return tuple(key for key in keys if key in (client.name, static) or workload_of(key) == client.name)[:1]


def dns_pods(state: State) -> list[Server]:
    """Each address of each pod behind the DNS Service. Without the API server, the nodes tell which those are."""
    server = state.coredns
    if server is None:
        return []
    seen = {pod["key"]: (node, pod) for node in state.hosts for pod in running_on(node) if pod["program"] == "coredns"}
    if listed := list(_selected(state, server)):
        ready = {pod.key: pod for pod in listed if _is_ready(pod)}
        places = {key: (text_at(pod.body, "spec", "nodeName"), _addresses(pod)) for key, pod in ready.items()}
    else:
        own = (key for key in seen if namespace_of(key) == namespace_of(server.key))
        places = {key: ("", []) for key in own if _COREDNS_POD.match(key.partition("/")[2])}
    for key in places.keys() & seen.keys():
        node, pod = seen[key]
        places[key] = node.name, places[key][1] or pod["addresses"]
    return [
        Server("dns-pod", address, server.router.main_port, node, key)
        for key, (node, addresses) in sorted(places.items())
        for address in addresses
    ]


def _selected(state: State, server: DnsServer) -> Iterator[KubeObject]:
    for service in services_of(state, server)[:1]:
        selector = mapping_at(service.body, "spec", "selector").items()
        for pod in state.facts.objects.of_kind("Pod") if selector else ():
            labels = mapping_at(pod.body, "metadata", "labels").items()
            if pod.live and pod.namespace == service.namespace and selector <= labels:
                yield pod


def _is_ready(pod: KubeObject) -> bool:
    conditions = records_at(pod.body, "status", "conditions")
    return any((text_at(entry, "type"), text_at(entry, "status")) == ("Ready", "True") for entry in conditions)


def _addresses(pod: KubeObject) -> list[str]:
    return [canonical(text_at(entry, "ip")) for entry in records_at(pod.body, "status", "podIPs")]
