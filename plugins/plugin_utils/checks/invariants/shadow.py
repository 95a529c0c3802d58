"""domain-shadowed: outside names that the cluster domain hides from pods."""

from collections.abc import Iterator

from ....module_utils.dns.addresses import is_within
from ...model.cluster import NameUse, State
from ...model.documents import text_at
from ...model.findings import Blame, Finding, listing
from ...model.names import ROOT, any_name_in, zone_name
from ...trace.forecast import Forecast
from ...trace.names_in_use import names_in_use
from ...trace.processes import route
from ..common import moments


def check_shadow(forecast: Forecast) -> Iterator[Finding]:
    uses = names_in_use(forecast.cluster)
    for graph in forecast.graphs:
        state = graph.state
        if not (state.coredns and state.nodes):
            continue
        hidden: dict[object, list[NameUse]] = {}
        process = graph.processes[0]
        # A kubernetes plugin that takes the root zone hides every name, which is told as corefile-broken.
        takes_all = any(ROOT in block.zones_of("kubernetes") for block in state.coredns.router.blocks)
        for use in (use for use in uses if not takes_all or is_within(use.name, state.facts.domain)):
            is_taken = process.route(use.name)[::2] == (use.name, "kubernetes")
            if is_taken and any(outcome.end != "unknown" for outcome in process.outcomes(use.name)):
                hidden.setdefault((use.purpose, use.source), []).append(use)
        yield from (_finding(state, group) for group in hidden.values())
        yield from _limits(state)


def _finding(state: State, uses: list[NameUse]) -> Finding:
    facts, first = state.facts, uses[0]
    names = sorted({use.name for use in uses})
    role = first.role
    fix = (
        "Pick another cluster domain before the install, or set noloop_unshadow to true to free the names in the "
        "Corefile."
    )
    if facts.settings.unshadow:
        fix = "noloop_unshadow is set, so noloop.dns.cluster plans a Corefile that frees the names."
        fix = str((facts.domain in names and facts.installer.domain_fix) or fix)
    return Finding(
        code="domain-shadowed",
        summary=(
            f"CoreDNS answers for the cluster domain {facts.domain} ({facts.domain_source}) itself, so pods can't "
            f"resolve {listing(names)} ({role})."
        ),
        fix=fix,
        hosts=tuple(sorted({use.host for use in uses if use.host})),
        moments=moments(state),
        blames=tuple(Blame("shadow", detail=name) for name in names),
        key=f"{facts.domain} {role}",
        cause=facts.domain,
        aspect=f"{listing(names)} ({role})",
    )


def _limits(state: State) -> Iterator[Finding]:
    """What still goes wrong once names under the cluster domain are forwarded."""
    domain = state.facts.domain
    if not (state.coredns and state.facts.settings.unshadow):
        return
    for service in state.facts.objects.of_kind("Service"):
        target = zone_name(text_at(service.body, "spec", "externalName"))
        if is_within(target, domain) and not is_within(target, f"svc.{domain}"):
            summary = (
                f"The ExternalName {service.source} points at {target}, and CoreDNS looks for that inside the cluster."
            )
            fix = f"Let its clients use {target} itself, or point the Service at a name outside {domain}."
            yield Finding("unshadow-limit", summary, fix, severity="warning", moments=moments(state))
    if route(state.coredns, any_name_in(domain)).forwards and not state.facts.variables.boolean("noloop_probe"):
        summary = (
            f"If outside DNS has a wildcard under {domain}, it captures other names: that domain is on every pod's "
            "search path."
        )
        yield Finding(
            "unshadow-limit", summary, "Run with noloop_probe to find out.", severity="warning", moments=moments(state)
        )
