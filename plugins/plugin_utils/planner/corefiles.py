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
from ..model.names import any_name_in
from ..model.routing import Forward
from ..model.stock import REVERSE_ZONES
from ..reading.settings import read_upstreams
from . import forward_edits
from .draft import Draft
from .forward_edits import Targets


def follow_settings(draft: Draft) -> None:
    """The operator's upstreams, zones and air gap. An installer that renders them serves a healthy cluster itself."""
    facts, installer = draft.cluster.facts, draft.forecast.installer
    settings = facts.settings
    if facts.installer.renders_from_variables and not _needs_corefile(draft):
        return
    lists = {read_upstreams(node.variables) for node in draft.cluster.nodes.values()}
    has_one_list = len(lists) == 1 or facts.installer.renders_from_variables
    if settings.upstreams and has_one_list and not installer.forwards_are_fixed:
        point_default_forwards(draft, settings.upstreams)
    for server in editable(draft):
        server = forward_edits.add_zones(server, settings.zones[server.program])
        if settings.air_gapped and installer.forwards_are_fixed and server.program == "coredns":
            server = forward_edits.answer_at_once(server)
        elif settings.air_gapped:
            inside = facts.network.cluster_dns if server.program == "node-cache" else ()
            server = forward_edits.forward_nothing(server, inside)
        keep(draft, server)


def _needs_corefile(draft: Draft) -> bool:
    """A fault that a node's file mends at once is no reason for a Corefile that the next run would no longer plan."""
    kubelets = (draft.forecast.installed.hosts[blame.subject].kubelet for blame in draft.blames("file"))
    is_live = any(server.live for server in draft.cluster.servers)
    lasting = draft.blames("forward") or draft.blames("file", "installed")
    return bool(lasting) or any(is_live or (one and one.variable) for one in kubelets)


def point_default_forwards(draft: Draft, servers: Sequence[str], keep_named: bool = False) -> None:
    """With `keep_named`, only those that read the kubelet's file."""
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
    """Whether each kubelet's file holds just these once it is safe, so that the Corefile can stay."""
    forecast, network = draft.forecast, draft.cluster.facts.network
    files = (node.file(kubelet_file(node).path) for node in forecast.now.state.nodes.values())
    in_files = {address for file in files for address in file.servers if not why_unusable(address, network)}
    return not forecast.installer.renders_from_variables and in_files <= set(servers) == set(forecast.agreed_upstreams)


def cure_forwards(draft: Draft) -> None:
    """CoreDNS first: the node cache's forward may be wrong only because of it."""
    for program in ("coredns", "node-cache"):
        for server in editable(draft):
            blames = [one for one in draft.blames("forward") + draft.blames("pin") if one.subject == server.key]
            if server.program == program and blames:
                keep(draft, _cured(draft, server, blames))
        draft.judge_again()


def cure_diversion(draft: Draft) -> None:
    domain, blamed = draft.cluster.facts.domain, {blame.subject for blame in draft.blames("diverted")}
    for server in editable(draft):
        block = cluster_block(server, domain)
        if server.key in blamed and block and not block.server.origin:
            keep(draft, forward_edits.add_key(server, block, domain))


def cure_shadow(draft: Draft) -> None:
    facts = draft.cluster.facts
    names = sorted({blame.detail for blame in draft.blames("shadow")})
    if not (names and facts.settings.unshadow):
        return
    for server in editable(draft):
        if server.program == "coredns":
            only = [name for name in names if name != facts.domain] if facts.installer.renders_from_variables else None
            if only != []:
                keep(draft, forward_edits.unshadow(server, facts.domain, only or ()))


def _cured(draft: Draft, server: DnsServer, blames: Sequence[Blame]) -> DnsServer:
    by_forward: dict[int, list[Blame]] = {}
    for blame in blames:
        by_forward.setdefault(blame.forward, []).append(blame)
    domain, edited, changes = draft.cluster.facts.domain, server, {}
    for index, own in sorted(by_forward.items()):
        forward = server.router.forwards[index]
        is_stale = is_pinned(server, forward) or any(one.kind == "pin" for one in own)
        bad = set(forward.targets) if is_stale else {one.detail for one in own}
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
    ours: tuple[str, ...] = ()
    if server.program == "node-cache" and all(_is_clusters(zone, facts.domain) for zone in forward.zones):
        targets = good or [address for address in facts.network.cluster_dns if address not in server.router.binds][:1]
        if not targets:
            return None  # no upstream can answer for the cluster, so the error stands
    elif not targets:
        # A pin would not survive such an installer's next start.
        ours = () if facts.settings.upstreams or forecast.installer.forwards_are_fixed else forecast.agreed_upstreams
        if any(forecast.sends_back(address, draft.cluster.lead.name, names) for address in ours):
            ours = ()  # they were judged for other zones than this forward's
        targets = list(facts.settings.upstreams or ours or [ETC_RESOLV_CONF])
    return Targets(targets[:MAX_UPSTREAMS], pinned=bool(ours) and not facts.installer.renders_from_variables)


def _is_clusters(zone: str, domain: str) -> bool:
    return is_within(zone, domain) or zone in REVERSE_ZONES


def editable(draft: Draft) -> Iterator[DnsServer]:
    """As the plan has them so far. A real Corefile serves nodes that were left out too, so it then stays."""
    for server in draft.forecast.now.state.servers:
        if server.editable and not (server.config_map and draft.cluster.left_out):
            yield replace(server, text=draft.plan.corefiles.get(server.key, server.text))


def keep(draft: Draft, server: DnsServer) -> None:
    found = next(one for one in draft.cluster.servers if one.key == server.key)
    if server.text != found.text:
        draft.plan.corefiles[server.key] = server.text
