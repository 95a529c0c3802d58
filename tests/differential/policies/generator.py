"""A small cluster with a random set of NetworkPolicies, and the connections that its DNS needs."""

import random
from typing import NamedTuple

POD_SUBNET, UPSTREAM, CACHE, API = "10.244.0.0/16", "198.51.100.53", "169.254.20.10", "192.0.2.11"
NAMESPACES = ("kube-system", "shop", "lab")
_NAME = "kubernetes.io/metadata.name"
POD_LABELS = {"k8s-app": ("kube-dns", "other"), "tier": ("front", "back"), "team": ("red", "blue")}
_NAMESPACE_LABELS = {"env": ("prod", "test"), "owner": ("red", "blue")}
_BLOCKS = (
    ("0.0.0.0/0", ("198.51.100.0/24", "169.254.0.0/16", "192.0.2.0/25", "198.51.100.54/32")),
    ("198.51.100.0/24", ("198.51.100.0/26", "198.51.100.64/26")),
    ("192.0.0.0/4", ("192.0.2.11/32", "198.0.0.0/8")),
    *((f"{address}/32", ()) for address in (UPSTREAM, CACHE, API, "10.96.0.10", "10.96.0.1")),
)


class Connection(NamedTuple):
    source: str  # a workload as NAMESPACE/NAME
    target: str  # one too, or an address
    protocol: str
    port: int


class Cluster(NamedTuple):
    objects: list[dict]  # those that both sides get
    dns_port: int
    connections: list[Connection]


def generate(seed: int, number: int) -> Cluster:
    chance = random.Random(f"{seed}-{number}")
    port = chance.choice((53, 53, 1053))
    objects = [
        _object("v1", "Namespace", name, "", {_NAME: name, **_labels(chance, _NAMESPACE_LABELS)}) for name in NAMESPACES
    ]
    coredns = _deployment(
        "coredns", "kube-system", {**_labels(chance, POD_LABELS), "k8s-app": "kube-dns"}, {"dnsPolicy": "Default"}
    )
    coredns["spec"]["template"]["spec"]["containers"][0] |= {
        "image": "coredns/coredns:1.11.3",
        "ports": [
            {"name": "dns", "containerPort": port, "protocol": "UDP"},
            {"name": "dns-tcp", "containerPort": port, "protocol": "TCP"},
        ],
    }
    objects.append(coredns)
    server = "kube-system/coredns"
    connections = [Connection(server, UPSTREAM, "UDP", 53), Connection(server, API, "TCP", 6443)]
    for index in range(5):
        namespace, protocol = chance.choice(NAMESPACES), chance.choice(("UDP", "UDP", "TCP"))
        target = chance.choice((server, server, server, UPSTREAM, CACHE))
        config = {"options": [{"name": "use-vc"}]} if protocol == "TCP" else {}
        spec = (
            {"dnsConfig": config}
            if target == server
            else {"dnsPolicy": "None", "dnsConfig": {**config, "nameservers": [target]}}
        )
        objects.append(
            _deployment(f"app-{index}", namespace, {"app": f"app-{index}", **_labels(chance, POD_LABELS)}, spec)
        )
        connections.append(Connection(f"{namespace}/app-{index}", target, protocol, port if target == server else 53))
    objects += [_policy(chance, index) for index in range(chance.randint(1, 7))]
    return Cluster(objects, port, connections)


def _object(version: str, kind: str, name: str, namespace: str, labels: dict | None = None) -> dict:
    metadata = {
        "name": name,
        **({"namespace": namespace} if namespace else {}),
        **({"labels": labels} if labels else {}),
    }
    return {"apiVersion": version, "kind": kind, "metadata": metadata}


def _deployment(name: str, namespace: str, labels: dict, spec: dict) -> dict:
    template = {"metadata": {"labels": labels}, "spec": {**spec, "containers": [{"name": name, "image": "debian:12"}]}}
    spec = {"replicas": 1, "selector": {"matchLabels": labels}, "template": template}
    return {**_object("apps/v1", "Deployment", name, namespace), "spec": spec}


def _labels(chance: random.Random, choices: dict) -> dict:
    return {key: chance.choice(values) for key, values in choices.items() if chance.random() < 0.6}


def _selector(chance: random.Random, choices: dict) -> dict:
    selector: dict = {}
    for key in chance.sample(sorted(choices), chance.choice((0, 0, 1, 1, 1, 2))):
        operator = chance.choice(("", "", "In", "NotIn", "Exists", "DoesNotExist"))
        if not operator:
            selector.setdefault("matchLabels", {})[key] = chance.choice(choices[key])
            continue
        values = {"values": chance.sample(choices[key], chance.randint(1, 2))} if operator.endswith("In") else {}
        selector.setdefault("matchExpressions", []).append({"key": key, "operator": operator, **values})
    return selector


def _policy(chance: random.Random, index: int) -> dict:
    spec = {"podSelector": _selector(chance, POD_LABELS)}
    if types := chance.choice(((), ("Egress",), ("Egress",), ("Ingress",), ("Ingress", "Egress"))):
        spec["policyTypes"] = list(types)
    for direction, key in (("egress", "to"), ("ingress", "from")):
        # The analyzer refuses rules of a type that is off. Unlike the API server, it isolates for an empty `egress`.
        if chance.random() < 0.8 and (not types or direction.title() in types):
            spec[direction] = [_rule(chance, key) for _ in range(chance.randint(0 if types else 1, 3))]
    namespace = chance.choice((*NAMESPACES, "kube-system"))
    return {**_object("networking.k8s.io/v1", "NetworkPolicy", f"policy-{index}", namespace), "spec": spec}


def _rule(chance: random.Random, key: str) -> dict:
    peers = [_peer(chance) for _ in range(chance.choice((0, 1, 1, 2)))]
    has_only_pods = key == "from" or (peers and not any("ipBlock" in peer for peer in peers))
    ports = [_port(chance, bool(has_only_pods)) for _ in range(chance.choice((0, 1, 2, 2)))]
    return {name: part for name, part in ((key, peers), ("ports", ports)) if part or chance.random() < 0.2}


def _peer(chance: random.Random) -> dict:
    """Network plugins differ on whether a block has pods, and the analyzer says no. So none covers their subnet."""
    if chance.random() < 0.35:
        cidr, holes = chance.choice(_BLOCKS[:3] + _BLOCKS)
        excepted = [hole for hole in holes if chance.random() < 0.3] + [POD_SUBNET] * (cidr == "0.0.0.0/0")
        return {"ipBlock": {"cidr": cidr, **({"except": excepted} if excepted else {})}}
    selectors = {"podSelector": POD_LABELS, "namespaceSelector": {**_NAMESPACE_LABELS, _NAME: NAMESPACES}}
    return {key: _selector(chance, selectors[key]) for key in chance.sample(sorted(selectors), chance.randint(1, 2))}


def _port(chance: random.Random, may_be_named: bool) -> dict:
    ranges = ({"port": 50, "endPort": 53}, {"port": 54, "endPort": 1053}, {"port": 1054, "endPort": 7000})
    named = ({"port": name} for name in ("dns", "dns-tcp", "metrics") if may_be_named)
    port = chance.choice(({}, *({"port": number} for number in (53, 53, 53, 1053, 443, 6443)), *ranges, *named))
    protocol = chance.choice(("UDP", "UDP", "UDP", "TCP", "TCP", "SCTP", "" if port else "TCP"))
    return {**port, **({"protocol": protocol} if protocol else {})}
