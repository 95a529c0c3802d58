"""How far each policy of a kind that the trace evaluates was evaluated."""

from typing import NamedTuple

from ....module_utils.dns.interceptors import REDIRECT, Kind
from ...model.messages import Location, Message, Value, message
from ...model.objects import KubeObject
from ...trace.policies.rules import Policy, is_folder
from ...trace.policies.selectors import selects
from ...trace.topology import Topology
from .survey import survey


class Standing(NamedTuple):
    says: Message
    fix: Message | None = None  # None if it was evaluated
    restricts: bool = False  # its pods may be kept from DNS by design


class Standings:
    def __init__(self, topology: Topology) -> None:
        self._topology, self._gates = topology, topology.gates
        self._policies: dict[KubeObject, list[Policy]] = {}
        for policy in self._gates.catalog.policies:
            self._policies.setdefault(policy.object, []).append(policy)

    def of(self, found: KubeObject, row: Kind, named: Value) -> Standing:
        gates, policies = self._gates, self._policies.get(found, [])
        if row.effect == REDIRECT:
            if any(redirect.object is found for redirect in gates.redirects):
                return Standing(message("interceptors.traced", object=named))
            says = message("interceptors.redirect", object=named, product=row.product)
            return Standing(says, message("interceptors.redirect-fix"))
        if why := gates.enforcement.why_idle(row.product):
            return Standing(message("policies.idle", object=named, why=why))
        if fault := gates.catalog.faults.get(found):
            says = message("policies.not-understood", where=Location(found.source, field=fault.field), why=fault.why)
            return Standing(says, message("policies.not-understood-fix"), True)
        if found in gates.catalog.replaced:
            return Standing(message("policies.replaced", object=named), message("policies.replaced-fix"))
        traced, restricts = survey(self._topology), any(policy.restricts("egress") for policy in policies)
        if doubt := traced.doubts.get(found.source):
            return Standing(
                message("policies.doubt", object=named, says=doubt), message("policies.doubt-fix"), restricts
            )
        unused = [policy for policy in policies if policy not in traced.used]
        if any(is_folder(policy.subjects.home) and self._may_touch_dns(policy) for policy in unused):
            return Standing(
                message("policies.no-namespace", object=named), message("policies.no-namespace-fix"), restricts
            )
        key = "policies.unused" if policies and unused == policies else "interceptors.traced"
        return Standing(message(key, object=named), None, restricts)

    def _may_touch_dns(self, policy: Policy) -> bool:
        servers = map(self._gates.peers.server, range(len(self._topology.state.servers)))
        guards = any(
            selects(policy.subjects.selector, pods.labels) is not False for pods in servers if pods.kind == "pod"
        )
        return policy.restricts("egress") or (guards and policy.restricts("ingress"))
