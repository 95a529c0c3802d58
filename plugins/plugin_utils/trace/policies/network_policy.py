"""Kubernetes' own NetworkPolicy."""

from collections.abc import Iterator
from typing import Any

from ...model.documents import text_at, texts_at
from ...model.messages import message
from ...model.objects import KubeObject
from .rules import DIRECTIONS, Block, Direction, Matcher, Pods, Policy, Port, Rule, anybody, home_of, read_port
from .selectors import NotUnderstood, fields, items, read_selector

PEERS = {"egress": "to", "ingress": "from"}


def read(found: KubeObject) -> Iterator[Policy]:
    home, spec = home_of(found), fields(found.body.get("spec"), "spec", ("podSelector", "policyTypes", *DIRECTIONS))
    types = items(spec, "policyTypes", "spec.policyTypes")
    for word in (word for word in types if word not in ("Egress", "Ingress")):
        raise NotUnderstood("spec.policyTypes", message("policies.unknown-value", value=str(word)))
    types = types or ["Ingress", *(["Egress"] if spec.get("egress") else [])]
    isolates = {
        direction: f"spec.{next((key for key in (direction, 'policyTypes') if key in spec), 'podSelector')}"
        for direction in DIRECTIONS
        if direction.title() in types
    }
    rules = tuple(
        _rule(rule, direction, f"spec.{direction}[{number}]", home)
        for direction in isolates
        for number, rule in enumerate(items(spec, direction, f"spec.{direction}"))
    )
    yield Policy(found, Pods(read_selector(spec.get("podSelector"), "spec.podSelector"), (), home), isolates, rules)


def _rule(value: Any, direction: Direction, field: str, home: str) -> Rule:
    rule = fields(value, field, (PEERS[direction], "ports"))
    peers = tuple(_peer(peer, field, home) for peer in items(rule, PEERS[direction], field))
    ports = tuple(_port(port, field) for port in items(rule, "ports", field))
    return Rule(direction, field, peers or (anybody,), ports)


def _peer(value: Any, field: str, home: str) -> Matcher:
    peer = fields(value, field, ("podSelector", "namespaceSelector", "ipBlock"))
    given = {key for key in peer if peer[key] is not None}
    if given == {"ipBlock"}:
        block = fields(peer["ipBlock"], field, ("cidr", "except"))
        return Block(text_at(block, "cidr"), texts_at(block, "except"), field)
    if not given or "ipBlock" in given:
        raise NotUnderstood(field)
    pods, namespaces = (read_selector(peer.get(key), field) for key in ("podSelector", "namespaceSelector"))
    return Pods(pods, namespaces, "" if "namespaceSelector" in given else home)


def _port(value: Any, field: str) -> Port:
    port = fields(value, field, ("port", "endPort", "protocol"))
    return read_port(text_at(port, "protocol") or "TCP", text_at(port, "port"), text_at(port, "endPort"), field)
