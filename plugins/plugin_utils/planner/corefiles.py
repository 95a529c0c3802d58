"""The planner's steps that change a Corefile."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...module_utils.dns.addresses import is_within
from ...module_utils.formats.corefile.forwards import MAX_UPSTREAMS
from ...module_utils.formats.corefile.routing import Forward
from ...module_utils.paths import ETC_RESOLV_CONF
from ..checks.invariants.diverted import cluster_block
from ..checks.lints.drift import PIN_MARK, is_pinned
from ..model.addresses import is_local
from ..model.cluster import DnsServer
from ..model.findings import Blame
from ..model.names import any_name_in
from ..model.stock import REVERSE_ZONES
from . import forward_edits
from .declared.upstreams import outward
from .draft import Draft
from .forward_edits import Targets
from .own_steps import own_steps


def follow_air_gap(draft: Draft) -> None:
    facts, installer = draft.cluster.facts, draft.forecast.installer
    if not facts.settings.air_gapped or own_steps(installer).leaves_air_gap_to_next_run(draft):
        return
    for server in editable(draft):
        if installer.forwards_are_fixed and server.program == "coredns":
            keep(draft, forward_edits.answer_at_once(server))
        else:
            inside = facts.network.cluster_dns if server.program == "node-cache" else ()
            keep(draft, forward_edits.forward_nothing(server, inside))


def point_default_forwards(draft: Draft, servers: Sequence[str], keep_named: bool = False) -> None:
    """With `keep_named`, only those that read the kubelet's resolvConf file."""
    for server in editable(draft):
        changes = {
            server.router.forwards.index(forward): Targets(servers)
            for forward in outward(server, draft.cluster.facts)
            if set(forward.targets) != set(servers) and (forward.reads_resolv_conf or not keep_named)
        }
        keep(draft, forward_edits.set_targets(server, changes))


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
    return Targets(targets[:MAX_UPSTREAMS], PIN_MARK if pins and facts.installer.keeps_corefile_edits else "")


def _is_clusters(zone: str, domain: str) -> bool:
    return is_within(zone, domain) or zone in REVERSE_ZONES


def editable(draft: Draft) -> Iterator[DnsServer]:
    """As the plan has them so far. A real Corefile serves nodes that were left out too, so it then stays."""
    for server in draft.forecast.now.state.servers:
        if server.editable and not (server.config_map and draft.cluster.left_out):
            yield replace(server, text=draft.plan.corefiles.get(server.key, server.text))


def keep(draft: Draft, server: DnsServer) -> None:
    found = next(original for original in draft.cluster.servers if original.key == server.key)
    if server.text != found.text or server.key in draft.plan.corefiles:
        draft.plan.corefiles[server.key] = server.text
