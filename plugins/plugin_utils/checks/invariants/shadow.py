"""domain-shadowed: outside names that the cluster domain hides from pods."""

from collections.abc import Iterator

from ....module_utils.dns.addresses import is_within
from ...model.cluster import NameUse, State
from ...model.documents import text_at
from ...model.findings import Blame, Finding
from ...model.measurements import probe_mode
from ...model.messages import Location, Value, message, names_in
from ...model.names import ROOT, any_name_in, zone_name
from ...trace.clients.client import asking
from ...trace.forecast import Forecast
from ...trace.names_in_use import names_in_use
from ...trace.paths import Path
from ...trace.topology import Topology
from ...trace.trace import trace
from ..common import moments


def check_shadow(forecast: Forecast) -> Iterator[Finding]:
    uses = names_in_use(forecast.cluster)
    for topology in forecast.topologies:
        state = topology.state
        if not (state.coredns and state.nodes):
            continue
        hidden: dict[tuple[Value, Value], dict[NameUse, Path]] = {}
        zones = {zone for block in state.coredns.router.blocks for zone in block.zones_of("kubernetes")}
        # A kubernetes plugin that takes the root zone hides every name, which is told as corefile-broken.
        zones = {state.facts.domain} if ROOT in zones else zones
        for use in (use for use in uses if any(is_within(use.name, zone) for zone in zones)):
            if path := _ending_at_kubernetes(topology, use.name):
                hidden.setdefault((use.purpose, use.source), {})[use] = path
        yield from (_finding(state, group) for group in hidden.values())
        yield from _limits(topology)


def _from_coredns(topology: Topology, name: str) -> list[Path]:
    """CoreDNS's pods have one Corefile, so any node will do."""
    client = asking(topology.state.servers[0], host=next(iter(topology.state.nodes)))
    return trace(topology, client, name, once_started=True)


def _ending_at_kubernetes(topology: Topology, name: str) -> Path | None:
    """None if any client's query gets past that plugin."""
    paths = _from_coredns(topology, name)
    outcomes = [path.cause.outcome for path in paths if not path.sends]
    is_taken = len(outcomes) == len(paths) and any(
        outcome and (outcome.name, outcome.plugin) == (name, "kubernetes") and outcome.end != "unknown"
        for outcome in outcomes
    )
    return paths[0] if is_taken else None


def _finding(state: State, paths: dict[NameUse, Path]) -> Finding:
    facts, first = state.facts, next(iter(paths))
    names = sorted({use.name for use in paths})
    hidden = message("shadow.names", names=names, role=first.role)
    fix = message("shadow.fix")
    if facts.settings.unshadow:
        fix = (facts.installer.domain_fix if facts.domain in names else None) or message("shadow.planned-fix")
    return Finding(
        code="domain-shadowed",
        summary=message(
            "shadow.summary",
            domain=facts.domain,
            source=facts.domain_source,
            names=hidden,
        ),
        fix=fix,
        subject=(facts.domain, first.purpose, *names_in(first.source)),
        hosts=tuple(sorted({use.host for use in paths if use.host})),
        moments=moments(state),
        path=paths[first].witness,
        blames=tuple(Blame("shadow", detail=name) for name in names),
        cause=facts.domain,
        aspect=hidden,
    )


def _limits(topology: Topology) -> Iterator[Finding]:
    """What still goes wrong once names under the cluster domain are forwarded."""
    state, domain = topology.state, topology.state.facts.domain
    if not state.facts.settings.unshadow:
        return
    for service in state.facts.objects.of_kind("Service"):
        target = zone_name(text_at(service.body, "spec", "externalName"))
        if is_within(target, domain) and not is_within(target, f"svc.{domain}"):
            yield Finding(
                code="unshadow-limit",
                summary=message("shadow.alias", service=Location(service.source), target=target),
                fix=message("shadow.alias-fix", target=target, domain=domain),
                subject=(service.key, target),
                severity="warning",
                moments=moments(state),
            )
    is_forwarded = any(outcome.forwards for outcome in topology.processes[0].outcomes(any_name_in(domain)))
    if is_forwarded and probe_mode(state.facts.variables) != "true":
        yield Finding(
            code="unshadow-limit",
            summary=message("shadow.wildcard", domain=domain),
            fix=message("shadow.wildcard-fix"),
            subject=(domain, "wildcard"),
            severity="warning",
            moments=moments(state),
        )
