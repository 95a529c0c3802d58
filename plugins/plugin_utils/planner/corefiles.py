"""The planner's steps that change a Corefile."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...module_utils.dns.addresses import is_within
from ...module_utils.formats.corefile.forwards import MAX_UPSTREAMS
from ...module_utils.paths import ETC_RESOLV_CONF
from ..checks.common import kubelet_file
from ..checks.invariants.diverted import cluster_block
from ..checks.lints.drift import is_pinned
from ..model.addresses import is_local, why_unusable
from ..model.cluster import DnsServer
from ..model.findings import Blame
from ..model.messages import message
from ..model.names import any_name_in
from ..model.routing import Forward
from ..model.stock import REVERSE_ZONES
from ..reading.settings import ZONE_VARIABLES
from ..trace.processes import Process
from . import forward_edits
from .draft import Draft
from .forward_edits import Targets
from .own_steps import own_steps


def follow_settings(draft: Draft) -> None:
    """The operator's upstreams, zones and air gap."""
    facts, installer = draft.cluster.facts, draft.forecast.installer
    settings = facts.settings
    if own_steps(installer).leaves_settings_to_next_run(draft):
        return
    if settings.upstreams and own_steps(installer).has_shared_upstreams(draft) and not installer.forwards_are_fixed:
        point_default_forwards(draft, settings.upstreams)
    for server in editable(draft):
        server = _with_zones(draft, server)
        if settings.air_gapped and installer.forwards_are_fixed and server.program == "coredns":
            server = forward_edits.answer_at_once(server)
        elif settings.air_gapped:
            inside = facts.network.cluster_dns if server.program == "node-cache" else ()
            server = forward_edits.forward_nothing(server, inside)
        keep(draft, server)


def _with_zones(draft: Draft, server: DnsServer) -> DnsServer:
    """A line that the server would refuse is a fault of the variable, and none of the running Corefile."""
    edited = forward_edits.add_zones(server, draft.cluster.facts.settings.zones[server.program])
    if edited.text == server.text:
        return server
    known = {problem.subject for problem in Process(server).start_errors}
    problems = [problem for problem in Process(edited).start_errors if problem.subject not in known]
    variable = ZONE_VARIABLES[server.program]
    for problem in problems:
        draft.block(
            message("declared-zones.unstartable", server=server.title, variable=variable, problem=problem.says),
            message("declared-zones.unstartable-fix", variable=variable, fix=problem.fix),
            subject=(variable, *problem.subject),
        )
    return server if problems else edited


def point_default_forwards(draft: Draft, servers: Sequence[str], keep_named: bool = False) -> None:
    """With `keep_named`, only those that read the kubelet's resolvConf file."""
    network = draft.cluster.facts.network
    for server in editable(draft):
        changes = {}
        for index, forward in enumerate(server.router.forwards):
            hosts = {target.host for target in forward.targets.values()}
            is_cache_to_coredns = server.program == "node-cache" and hosts <= set(network.cluster_dns)
            by_files = server.config_map and forward.reads_resolv_conf and _files_give(draft, servers)
            is_kept = keep_named and not forward.reads_resolv_conf
            has_them = by_files or is_kept or set(forward.targets) == set(servers)
            if (forward.is_default or is_pinned(server, forward)) and not is_cache_to_coredns and not has_them:
                changes[index] = Targets(servers)
        keep(draft, forward_edits.set_targets(server, changes, draft.forecast.installer.resets_stock_corefile))


def _files_give(draft: Draft, servers: Sequence[str]) -> bool:
    """Whether each kubelet's resolvConf file holds just these once it is safe, so that the Corefile can stay."""
    forecast, network = draft.forecast, draft.cluster.facts.network
    files = (node.file(kubelet_file(node).path) for node in forecast.now.state.nodes.values())
    in_files = {address for file in files for address in file.servers if not why_unusable(address, network)}
    return forecast.installer.keeps_corefile_edits and in_files <= set(servers) == set(forecast.agreed_upstreams)


def fix_forwards(draft: Draft) -> None:
    """CoreDNS first: the node cache's forward may be wrong only because of it."""
    for program in ("coredns", "node-cache"):
        for server in editable(draft):
            blames = [blame for blame in draft.blames("forward") + draft.blames("pin") if blame.subject == server.key]
            if server.program == program and blames:
                keep(draft, _fixed(draft, server, blames))
        draft.check_again()


def fix_diversion(draft: Draft) -> None:
    domain, blamed = draft.cluster.facts.domain, {blame.subject for blame in draft.blames("diverted")}
    for server in editable(draft):
        block = cluster_block(server, domain)
        if server.key in blamed and block and not block.server.origin:
            keep(draft, forward_edits.add_key(server, block, domain))


def fix_shadow(draft: Draft) -> None:
    facts = draft.cluster.facts
    names = sorted({blame.detail for blame in draft.blames("shadow")})
    if not (names and facts.settings.unshadow):
        return
    only = own_steps(draft.forecast.installer).names_to_unshadow(draft, names)
    for server in editable(draft):
        if server.program == "coredns" and (only is None or only):
            keep(draft, forward_edits.unshadow(server, facts.domain, only or ()))


def _fixed(draft: Draft, server: DnsServer, blames: Sequence[Blame]) -> DnsServer:
    by_forward: dict[int, list[Blame]] = {}
    for blame in blames:
        by_forward.setdefault(blame.forward, []).append(blame)
    domain, edited, changes = draft.cluster.facts.domain, server, {}
    for index, own in sorted(by_forward.items()):
        forward = server.router.forwards[index]
        is_stale = is_pinned(server, forward) or any(blame.kind == "pin" for blame in own)
        bad = set(forward.targets) if is_stale else {blame.detail for blame in own}
        names = draft.forecast.now.names_to_line(forward)
        if targets := _better_targets(draft, server, forward, names, bad, is_stale):
            changes[index] = targets
            if server.program == "coredns" and any(is_within(name, f"svc.{domain}") for name in names):
                edited = forward_edits.answer_rewritten(edited, index, domain)
    return forward_edits.set_targets(edited, changes, draft.forecast.installer.resets_stock_corefile)


def _better_targets(
    draft: Draft, server: DnsServer, forward: Forward, names: list[str], bad: set[str], is_stale: bool
) -> Targets | None:
    forecast, facts = draft.forecast, draft.cluster.facts
    good = [word for word in forward.targets if word not in bad]
    behind = [
        address
        for word, target in forward.targets.items()
        if word in bad and not is_stale and (target.kind, target.port) == ("address", 53) and not is_local(target.host)
        for address in forecast.behind(target.host, draft.cluster.lead.name, names, any_name_in(forward.zones[0]))
        if address not in bad  # another node may have found it dead
    ]
    targets = list(dict.fromkeys([*good, *behind]))
    pins: tuple[str, ...] = ()
    if server.program == "node-cache" and all(_is_clusters(zone, facts.domain) for zone in forward.zones):
        targets = good or [address for address in facts.network.cluster_dns if address not in server.router.binds][:1]
        if not targets:
            return None  # no upstream can answer for the cluster, so the error stands
    elif not targets:
        # A pin would not survive such an installer's next start.
        pins = () if facts.settings.upstreams or forecast.installer.forwards_are_fixed else forecast.agreed_upstreams
        if any(forecast.sends_back(address, draft.cluster.lead.name, names) for address in pins):
            pins = ()  # they were checked for other zones than this forward's
        targets = list(facts.settings.upstreams or pins or [ETC_RESOLV_CONF])
    return Targets(targets[:MAX_UPSTREAMS], pinned=bool(pins) and facts.installer.keeps_corefile_edits)


def _is_clusters(zone: str, domain: str) -> bool:
    return is_within(zone, domain) or zone in REVERSE_ZONES


def editable(draft: Draft) -> Iterator[DnsServer]:
    """As the plan has them so far. A real Corefile serves nodes that were left out too, so it then stays."""
    for server in draft.forecast.now.state.servers:
        if server.editable and not (server.config_map and draft.cluster.left_out):
            yield replace(server, text=draft.plan.corefiles.get(server.key, server.text))


def keep(draft: Draft, server: DnsServer) -> None:
    found = next(original for original in draft.cluster.servers if original.key == server.key)
    if server.text != found.text:
        draft.plan.corefiles[server.key] = server.text
