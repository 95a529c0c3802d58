"""CiliumNetworkPolicy and CiliumClusterwideNetworkPolicy, with their rules on DNS names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ...model.documents import dig, mapping_at, text_at, texts_at
from ...model.messages import message
from ...model.objects import KubeObject
from .rules import DIRECTIONS, Block, Direction, Matcher, Peer, Pods, Policy, Port, Rule, anybody, home_of, read_port
from .selectors import NAMESPACE_NAME, PLACEHOLDER, Maybe, NotUnderstood, Record, fields, items, read_selector

NAMESPACE = "io.kubernetes.pod.namespace"
SERVICE_ACCOUNT = "io.cilium.k8s.policy.serviceaccount"
PREFIXES = {"egress": "to", "ingress": "from"}
_NAMESPACE_LABEL = "io.cilium.k8s.namespace.labels."
_SECTIONS = (*DIRECTIONS, "egressDeny", "ingressDeny")
_SPEC = (*_SECTIONS, "endpointSelector", "nodeSelector", "enableDefaultDeny", "description", "labels", "log")
_PEERS = ("Endpoints", "Entities", "CIDR", "CIDRSet", "Services", "FQDNs", "Nodes", "Groups")
_CHARACTER = "[-a-z0-9_]"
# Whether an entity has a kind of peer. A node cache's address is the host's only if it is older than the agent.
_ENTITIES: dict[str, Mapping[str, Maybe]] = {
    "all": {"pod": True, "node": True, "local": True, "api": True, "outside": True},
    "cluster": {"pod": True, "node": True, "local": None, "api": True},
    "world": {"local": True, "outside": True},
    "kube-apiserver": {"node": None, "api": True},
}
_ENTITIES |= {"cluster-mesh": _ENTITIES["cluster"], "world-ipv4": _ENTITIES["world"], "world-ipv6": _ENTITIES["world"]}


def read(found: KubeObject) -> Iterator[Policy]:
    home = "" if "Clusterwide" in found.kind else home_of(found)
    specs = {f"specs[{number}]": spec for number, spec in enumerate(items(found.body, "specs", "specs"))}
    for field, value in ({"spec": found.body["spec"], **specs} if found.body.get("spec") else specs).items():
        spec = fields(value, field, _SPEC)
        if spec.get("nodeSelector") is not None:
            raise NotUnderstood(f"{field}.nodeSelector", message("policies.for-nodes"))
        if spec.get("endpointSelector") is None:
            raise NotUnderstood(field)
        subjects = _pods(spec["endpointSelector"], f"{field}.endpointSelector", "")
        if any(term.key.startswith("reserved:") for term in subjects.selector if term.operator in ("In", "Exists")):
            continue  # Cilium's own endpoints, such as its health check
        if home:  # a policy can't select pods of another namespace
            subjects = replace(subjects, home=home)
        rules = (
            rule
            for section in _SECTIONS
            for number, item in enumerate(items(spec, section, f"{field}.{section}"))
            for rule in _rules(item, section, f"{field}.{section}[{number}]", home)
        )
        yield Policy(found, subjects, dict(_isolation(spec, field)), tuple(rules))


def _isolation(spec: Record, field: str) -> Iterator[tuple[Direction, str]]:
    for direction in DIRECTIONS:
        section = next((key for key in (direction, f"{direction}Deny") if spec.get(key)), "")
        chosen = dig(spec, "enableDefaultDeny", direction)
        if section if chosen is None else chosen:
            yield direction, f"{field}.{section or 'enableDefaultDeny'}"


def _rules(value: Any, section: str, field: str, home: str) -> Iterator[Rule]:
    """One that names neither peers nor ports allows nothing, unlike a NetworkPolicy's."""
    direction: Direction = "egress" if section.startswith("egress") else "ingress"
    prefix, denies = PREFIXES[direction], section.endswith("Deny")
    keys = {f"{prefix}{kind}": kind for kind in _PEERS}
    rule = fields(value, field, (*keys, f"{prefix}Requires", "toPorts", "icmps", "authentication"))
    if rule.get(f"{prefix}Requires"):
        raise NotUnderstood(field, message("policies.requires"))
    peers = tuple(_peer(kind, item, field, home) for key, kind in keys.items() for item in items(rule, key, field))
    if peers and not (rule.get("toPorts") or rule.get("icmps")):
        yield Rule(direction, field, peers, (), denies)
    # An empty list of peers meant all of them in older releases, and means none in newer ones.
    peers = peers or (_undecided if any(rule.get(key) == [] for key in keys) else anybody,)
    for entry in items(rule, "toPorts", field):
        if not isinstance(entry, Mapping):
            raise NotUnderstood(field)
        ports = tuple(_port(port, field) for port in items(entry, "ports", field))
        names = tuple(_pattern(name, field) for name in items(mapping_at(entry, "rules"), "dns", field))
        yield Rule(direction, field, peers, ports, denies, names or None)


def _port(value: Any, field: str) -> Port:
    port = fields(value, field, ("port", "endPort", "protocol"))
    protocol = text_at(port, "protocol").upper()
    if protocol in ("VRRP", "IGMP", "GRE", "IPIP", "IPV6", "ESP", "AH"):
        return Port(protocol)
    return read_port("" if protocol == "ANY" else protocol, text_at(port, "port"), text_at(port, "endPort"), field)


def _pattern(value: Any, field: str) -> re.Pattern[str]:
    """`*` stays within one label, unless it stands alone. A leading `**.` is one label or more."""
    entry = fields(value, field, ("matchName", "matchPattern"))
    text = (text_at(entry, "matchName") or text_at(entry, "matchPattern")).strip().lower().removesuffix(".")
    if PLACEHOLDER.search(text):
        raise NotUnderstood(field, message("policies.placeholder"))
    if not text.strip("*"):
        return re.compile(".*")
    front = rf"(?:{_CHARACTER}+\.)+" if text.startswith("**.") else ""
    return re.compile(front + f"{_CHARACTER}*".join(map(re.escape, re.split(r"\*+", text.removeprefix("**.")))))


def _peer(kind: str, value: Any, field: str, home: str) -> Matcher:
    if kind == "Endpoints":
        pods = _pods(value, field, home)
        reserved = [term.key for term in pods.selector if term.key.startswith("reserved:")]
        return partial(_is_entity, reserved[0].removeprefix("reserved:")) if reserved else pods
    if kind == "Entities":
        return partial(_is_entity, str(value))
    if kind == "CIDR":
        return Block(str(value), [], field)
    if kind == "CIDRSet" and text_at(value, "cidr"):
        return Block(text_at(value, "cidr"), texts_at(value, "except"), field)
    if kind == "Services":
        return partial(_is_behind, mapping_at(value, "k8sService"))
    kinds = (
        ("node", "api") if kind == "Nodes" else ("outside", "api") if kind == "FQDNs" else ("outside", "local", "api")
    )
    return lambda peer: None if peer.kind in kinds else False  # by addresses that no object shows


def _undecided(peer: Peer) -> Maybe:
    return None


def _is_entity(entity: str, peer: Peer) -> Maybe:
    """`host` is the pod's own node and `remote-node` any other. A peer's own node never needs a rule to get in."""
    if entity == "host":
        return None if peer.kind in ("local", "api") else peer.kind == "node" and peer.is_own_node
    if entity == "remote-node":
        return peer.kind == "api" or (peer.kind == "node" and not peer.is_own_node)
    if entity.startswith("world") and peer.kind == "api":
        return peer.seen_by_address and None  # a managed cluster's API server is no node
    return _ENTITIES.get(entity, {}).get(peer.kind, False)


def _is_behind(service: Record, peer: Peer) -> Maybe:
    name, namespace = text_at(service, "serviceName"), text_at(service, "namespace")
    if not name:  # chosen by its labels
        return None if peer.services else False
    return any(key == f"{namespace}/{name}" or (not namespace and key.endswith(f"/{name}")) for key in peer.services)


def _pods(value: Any, field: str, home: str) -> Pods:
    """The namespace and its labels are further labels of a pod. A selector that names neither stays at home."""
    terms = [term._replace(key=re.sub(r"^(k8s|any):", "", term.key)) for term in read_selector(value, field)]
    outer = [term for term in terms if term.key == NAMESPACE or term.key.startswith(_NAMESPACE_LABEL)]
    namespaces = (
        term._replace(key=NAMESPACE_NAME if term.key == NAMESPACE else term.key.removeprefix(_NAMESPACE_LABEL))
        for term in outer
    )
    return Pods(tuple(term for term in terms if term not in outer), tuple(namespaces), "" if outer else home)
