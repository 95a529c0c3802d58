"""What the policies on one pod do with one connection."""

from collections.abc import Sequence
from typing import NamedTuple

from ...model.hops import Actor, Hop, hop
from ...model.messages import Decision, Location, Value, message
from .rules import Direction, Peer, Policy, Rule
from .selectors import Maybe, every

Applying = Sequence[tuple[Policy, Maybe]]


class Filter(Decision):
    ALLOWS = "policies.allows"
    ALLOWS_UDP = "policies.allows-udp"
    SAME_NODE = "policies.same-node"
    MAY_BLOCK = "policies.may-block"
    NO_RULE = "policies.no-rule"
    DENIES = "policies.denies"
    REFUSES = "policies.refuses"


class Flow(NamedTuple):
    source: Peer
    target: Peer
    protocol: str
    port: int
    name: str = ""  # that of a query

    def ends(self, direction: Direction) -> tuple[Peer, Peer]:
        """The pod whose policies decide in that direction, and its peer."""
        return (self.source, self.target) if direction == "egress" else (self.target, self.source)


class Verdict(NamedTuple):
    decision: Filter
    flow: Flow
    direction: Direction
    policy: Policy | None  # None where the network plugin isolates all pods
    sources: tuple[Location, ...]  # the most telling first
    doubt: Value = ""

    @property
    def stops(self) -> bool:
        return self.decision in (Filter.NO_RULE, Filter.DENIES, Filter.REFUSES)

    @property
    def actor(self) -> Actor:
        return Actor("policy", Location(self.sources[0].source))

    @property
    def hop(self) -> Hop:
        flow = self.flow
        traffic = message(
            "policies.traffic", protocol=flow.protocol, port=flow.port, sender=flow.source.name, target=flow.target.name
        )
        values = {"name": flow.name} if self.decision is Filter.REFUSES else {"doubt": self.doubt}
        return hop(self.actor, self.decision, *self.sources, traffic=traffic, **values)


ALWAYS = Location("ConfigMap kube-system/cilium-config", field="enable-policy")


def decide(flow: Flow, direction: Direction, applying: Applying, isolates_all: bool = False) -> Verdict | None:
    """None if no policy has a say. Allowing rules add up, and a denying one beats them all."""
    peer = flow.ends(direction)[1]
    rules = [
        (policy, rule, every((sure, on_port, rule.has_peer(peer))))
        for policy, sure in applying
        for rule in policy.rules
        if rule.direction == direction
        and (on_port := rule.has_port(flow.protocol, flow.port, flow.target)) is not False
    ]
    isolating = [(policy, sure) for policy, sure in applying if direction in policy.isolates]

    def verdict(decision: Filter, policy: Policy, rule: Rule) -> Verdict:
        doubt = message("policies.labels-unknown") if decision is Filter.MAY_BLOCK else ""
        return Verdict(decision, flow, direction, policy, (policy.at(rule.field),), doubt)

    denying = [(policy, rule, fits) for policy, rule, fits in rules if rule.denies and fits is not False]
    for policy, rule, _ in (entry for entry in denying if entry[2]):
        return verdict(Filter.DENIES, policy, rule)
    reaching = [(policy, rule, fits) for policy, rule, fits in rules if not rule.denies and fits is not False]
    allowing = [entry for entry in reaching if _has_name(entry[1], flow.name)]
    allowed = next(((policy, rule) for policy, rule, fits in allowing if fits), None)
    if allowed or not (isolating or isolates_all):
        if denying:
            return verdict(Filter.MAY_BLOCK, *denying[0][:2])
        return verdict(Filter.ALLOWS, *allowed) if allowed and (isolating or isolates_all) else None
    if allowing:
        return verdict(Filter.MAY_BLOCK, *allowing[0][:2])
    surely = [policy for policy, sure in isolating if sure]
    if not (surely or isolates_all):
        policy = isolating[0][0]
        sources = (policy.at(policy.isolates[direction]),)
        return Verdict(Filter.MAY_BLOCK, flow, direction, policy, sources, message("policies.may-select"))
    if reaching:
        return verdict(Filter.REFUSES, *reaching[0][:2])
    own = ((policy, rule) for policy, _ in applying for rule in policy.rules if rule.direction == direction)
    meant = [policy.at(rule.field) for policy, rule in own if not rule.denies and _is_meant_for(rule, flow)]
    blamed = (*meant[:1], *(policy.at(policy.isolates[direction]) for policy in surely))
    return Verdict(Filter.NO_RULE, flow, direction, next(iter(surely), None), blamed or (ALWAYS,))


def _is_meant_for(rule: Rule, flow: Flow) -> bool:
    """It has the port in any protocol, or that of the Service in front."""
    numbers = {flow.port, 443 if flow.target.kind == "api" else 53}
    return any(port.first in numbers or "dns" in port.name for port in rule.ports)


def _has_name(rule: Rule, name: str) -> bool:
    return not name or rule.names is None or any(pattern.fullmatch(name) for pattern in rule.names)
