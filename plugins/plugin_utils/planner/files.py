"""The planner's step that picks a file for each kubelet whose own is unsafe."""

import hashlib
import re
from collections.abc import Iterable, Iterator

from ...module_utils.dns.addresses import is_within
from ...module_utils.formats import resolv_conf
from ...module_utils.formats.resolv_conf import ResolvConf
from ...module_utils.paths import ETC_RESOLV_CONF, OUR_RESOLV_CONF
from ..checks.common import is_passed_over, kubelet_file, variable_fix
from ..checks.invariants.files import file_faults
from ..model.addresses import is_local, why_unusable, with_port
from ..model.cluster import MAX_NAMESERVERS, Node
from ..model.findings import MOMENTS, Finding
from ..model.names import is_name, zone_name
from ..model.plan import FileChoice
from ..model.probes import evidence_of
from ..reading.settings import UPSTREAMS, dropped_search, plain_servers, read_upstreams
from ..trace.forecast import kubelets_own_file
from .draft import Draft

_HEADER = "Written by noloop.dns for the kubelet. Each run of noloop.dns.cluster derives it again, so don't edit it."


def fix_files(draft: Draft) -> None:
    blames = draft.blames("file")
    if draft.names_left_to_files:  # what holds now can't wait for somebody else to change the Corefile
        for blame in draft.blames("file", "now", at_first=True):
            if draft.cluster.unread or _wanted(draft, draft.cluster.nodes[blame.subject]):
                blames.append(blame)
    blames += [one for one in draft.blames("search") if _keeps_its_servers(draft, draft.cluster.nodes[one.subject])]
    for host in sorted({blame.subject for blame in blames}):
        node = draft.cluster.nodes[host]
        path = next((path for path in _candidates(draft, node) if _is_safe(draft, node, path)), None)
        kubelet = draft.forecast.installed.hosts[host].kubelet
        if path is not None:
            draft.plan.files[host] = FileChoice(path)
        elif kubelet and kubelet.variable and kubelet.path != OUR_RESOLV_CONF:
            continue  # the operator's choice stands, and so does the error
        elif (servers := _servers(draft, node)) is not None:
            draft.plan.files[host] = FileChoice(OUR_RESOLV_CONF, _content(draft, node, servers))


def _keeps_its_servers(draft: Draft, node: Node) -> bool:
    """A search domain is no reason to send a node's pods to other servers."""
    seen = draft.forecast.installed.hosts[node.name]
    network = draft.cluster.facts.network
    usable = {one for one in seen.file(kubelet_file(seen).path).servers if not why_unusable(one, network)}
    return bool(_wanted(draft, node)) and (bool(read_upstreams(node.variables)) or usable <= set(_wanted(draft, node)))


def keep_our_files(draft: Draft) -> None:
    """An installer that doesn't know of an earlier cure would point the kubelet elsewhere, and restart it again."""
    threatened = {blame.subject for blame in draft.blames("file", "installed", at_first=True)}
    for host, node in draft.cluster.nodes.items():
        running, coming = node.kubelet, draft.forecast.installed.hosts[host].kubelet
        if not (running and coming) or coming.path == running.path or coming.variable:
            continue
        if running.path == OUR_RESOLV_CONF or (host in threatened and _is_safe(draft, node, running.path)):
            draft.plan.files.setdefault(host, FileChoice(running.path))


def refuse_unused_upstreams(draft: Draft) -> None:
    """An unsafe value that reaches no Corefile today is no part of the graph, and would spoil the next repair."""
    servers = (server for graph in draft.forecast.graphs for server in graph.state.servers)
    judged = plain_servers([word for server in servers for one in server.router.forwards for word in one.targets])
    for node in draft.cluster.nodes.values():
        _refuses(draft, node, (one for one in plain_servers(read_upstreams(node.variables)) if one not in judged))


def _candidates(draft: Draft, node: Node) -> Iterator[str]:
    coming = draft.forecast.installed.hosts[node.name].kubelet
    if coming and coming.variable:
        yield coming.path
        return
    current = [kubelet.path for kubelet in (node.setup.running, node.setup.next_start, coming) if kubelet]
    if current[0] == OUR_RESOLV_CONF:  # mending it needs no restart
        yield OUR_RESOLV_CONF
        return
    yield from (path for path in current if path != OUR_RESOLV_CONF)
    if draft.forecast.installer.forwards_are_fixed and plain_servers(read_upstreams(node.variables)):
        return  # only our file can take the operator's upstreams to CoreDNS
    network = draft.cluster.facts.network
    host_servers = [server for graph in draft.forecast.graphs for server in graph.hosts[node.name].host_file.servers]
    if not read_upstreams(node.variables) and not any(map(network.serves_dns, host_servers)):
        yield ETC_RESOLV_CONF
    yield from filter(None, (manager["upstream_file"] for manager in node.snapshot["managers"]))


def _is_safe(draft: Draft, node: Node, path: str) -> bool:
    forecast = draft.forecast
    graphs = [graph for graph in forecast.graphs if node.name in graph.state.nodes]
    names = [name for graph in graphs for name in graph.names_to_files]
    coming = forecast.installed.hosts[node.name].kubelet
    if coming and not coming.variable:
        names += draft.names_left_to_files if node.kubelet else []
        is_switch = path not in ((node.kubelet or coming).path, OUR_RESOLV_CONF)
        if is_switch and {*map(zone_name, _search(draft, node))} - {*map(zone_name, node.file(path).conf.search)}:
            return False
    if path == OUR_RESOLV_CONF and set(_installers_search(draft, node)) - set(node.file(path).conf.search):
        return False
    for graph in graphs:
        seen = graph.hosts[node.name]
        file = seen.file(path)
        if file.unread or any(file_faults(graph, seen, path)) or any(map(is_local, file.servers)):
            return False
        if not dropped_search(node.variables).isdisjoint(map(zone_name, file.conf.search)):
            return False
        if any(forecast.sends_back(address, node.name, names) for address in file.servers):
            return False
        if file.ours and not set(file.servers) <= set(_wanted(draft, node)):
            return False
    return True


def _wanted(draft: Draft, node: Node) -> tuple[str, ...]:
    facts = draft.cluster.facts
    servers = plain_servers(read_upstreams(node.variables)) or draft.forecast.upstreams(node.name)
    return servers or (draft.forecast.installer.air_gap_servers(facts) if facts.settings.air_gapped else ())


def _refuses(draft: Draft, node: Node, addresses: Iterable[str]) -> bool:
    """Whether one of the operator's upstreams is unsafe, which is then a finding."""
    forecast, facts = draft.forecast, draft.cluster.facts
    named = plain_servers(read_upstreams(node.variables))
    for address in (one for one in addresses if not is_passed_over(forecast.now.state, one, named)):
        reason = why_unusable(address, facts.network) or node.probes.why_dead(address)
        loops = is_local(address) or forecast.sends_back(address, node.name, forecast.outside_names)
        if reason or loops:
            summary = f"{UPSTREAMS} names {address}, which {reason or 'sends queries back to the cluster'}."
            code = "forward-loop" if loops else "upstream-unreachable"
            fix = variable_fix(UPSTREAMS, address)
            draft.refuse(Finding(code, summary, fix, (node.name,), moments=MOMENTS, evidence=evidence_of(summary)))
            return True
    return False


def _servers(draft: Draft, node: Node) -> tuple[str, ...] | None:
    """None, with a finding, if there are none to give."""
    facts = draft.cluster.facts
    if _refuses(draft, node, plain_servers(read_upstreams(node.variables))):
        return None
    servers = _wanted(draft, node)[:MAX_NAMESERVERS]
    if servers or facts.settings.air_gapped:
        return servers
    dead_ends = "; ".join(dict.fromkeys(_dead_ends(draft, node)))
    summary = f"No upstream that pods can use is known for the node: {dead_ends}."
    fix = f"Name the site's resolvers in {UPSTREAMS}, or set noloop_air_gapped if there are none."
    if node.snapshot["lacks"] and not any(resolver["upstreams"] for resolver in node.resolvers):
        summary = "The node needs upstreams that pods can use, and its sosreport shows none."
        draft.refuse(Finding("not-inspected", summary, fix, (node.name,), moments=MOMENTS))
        return None
    draft.refuse(Finding("no-upstream", summary, fix, (node.name,), moments=MOMENTS, evidence=evidence_of(summary)))
    return None


def _dead_ends(draft: Draft, node: Node) -> Iterator[str]:
    network, file = draft.cluster.facts.network, node.host_file
    if not file.conf.nameservers:
        yield f"{ETC_RESOLV_CONF} {file.error or 'names no server'}"
    for address in file.conf.nameservers:
        reason = why_unusable(address, network) or node.probes.why_dead(address)
        yield f"{address} in {ETC_RESOLV_CONF} {reason or 'sends queries back to the cluster'}"
    for resolver in node.resolvers:
        default = [one for one in resolver["upstreams"] if one["zone"] == "."]
        if not default:
            lack = "resolves from the root, with no forwarder" if resolver["recursive"] else "has no server"
            yield f"{resolver['name']} {lack}"
        for one in default:
            reason = why_unusable(one["address"], network) or (
                "needs TLS or another port, which no resolv.conf can say"
                if one["tls"] or one["port"] != 53
                else node.probes.why_dead(one["address"]) or "leads back"
            )
            yield f"{resolver['name']}'s upstream {with_port(one['address'], one['port'])} {reason}"


def _content(draft: Draft, node: Node, servers: tuple[str, ...]) -> str:
    """With the node's search domains and options."""
    conf, search = _host_conf(node), _search(draft, node)
    adds_search = {*search} - {*conf.search, *node.host_file.conf.search}
    search += [name for name in _installers_search(draft, node) if name not in search]
    options = [option for option in conf.options if re.fullmatch(r"[\w:-]+", option)]
    origin = "" if plain_servers(read_upstreams(node.variables)) else draft.forecast.origin(node.name)
    if adds_search and not origin:  # the next run must read that file again
        note = f"{resolv_conf.SEARCH_MARK}{kubelets_own_file(node)}"
    else:
        note = origin and f"{resolv_conf.ORIGIN_MARK}{origin}"
    return _rendered(node, ResolvConf(servers, tuple(search), tuple(options)), [note])


def as_written(node: Node) -> str:
    """Our file, as the node has it."""
    file = node.file(OUR_RESOLV_CONF)
    marks = (resolv_conf.ORIGIN_MARK, resolv_conf.SEARCH_MARK)
    return _rendered(node, file.conf, [file.origin and f"{mark}{file.origin}" for mark in marks])


def _rendered(node: Node, conf: ResolvConf, notes: list[str]) -> str:
    """With the note that the node's file has, or else with the first."""
    headers = [f"{_HEADER}\n{note}".rstrip() for note in notes]
    texts = [resolv_conf.render(conf.nameservers, conf.search, conf.options, header) for header in headers]
    digest = node.snapshot["digests"].get(OUR_RESOLV_CONF)
    return next((text for text in texts if hashlib.sha256(text.encode()).hexdigest() == digest), texts[0])


def _host_conf(node: Node) -> ResolvConf:
    files = [node.host_file, *(node.file(manager["upstream_file"]) for manager in node.snapshot["managers"])]
    return next((file.conf for file in files if file.conf.nameservers and not file.ours), node.host_file.conf)


def _search(draft: Draft, node: Node) -> list[str]:
    """The host's domains and those that its pods have, less the cluster's own, which an installer may add to hosts."""
    files = (node.host_file, node.file(kubelets_own_file(node)))
    names = [*_host_conf(node).search, *(name for file in files if not file.ours for name in file.conf.search)]
    names = [name for name in names if zone_name(name) not in dropped_search(node.variables)]
    inside = f"svc.{draft.cluster.facts.domain}"
    return [one for one in dict.fromkeys(names) if is_name(zone_name(one)) and not is_within(zone_name(one), inside)]


def _installers_search(draft: Draft, node: Node) -> list[str]:
    names = draft.forecast.installer.search_domains(node)
    return [name for name in names if name not in dropped_search(node.variables)]
