"""The planner's steps that pick a `resolvConf` file for each kubelet whose own is unsafe."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ...module_utils.paths import ETC_RESOLV_CONF, OWN_RESOLV_CONF
from ..checks.common import kubelet_file
from ..checks.registry import check
from ..model.addresses import why_unusable
from ..model.cluster import Node
from ..model.findings import Finding
from ..model.names import zone_name
from ..model.plan import FileChoice, Plan
from ..reading.settings import plain_servers, read_upstreams
from ..trace.forecast import Forecast
from . import own_file
from .draft import Draft
from .file_servers import servers_to_write, wanted_servers


def fix_files(draft: Draft) -> None:
    blames = draft.blames("file")
    if draft.names_left_to_files:  # what holds now can't wait for somebody else to change the Corefile
        for blame in draft.blames("file", "now", at_first=True):
            if draft.cluster.unread or wanted_servers(draft, draft.cluster.nodes[blame.subject]):
                blames.append(blame)
    nodes = draft.cluster.nodes
    blames += [blame for blame in draft.blames("search") if _keeps_its_servers(draft, nodes[blame.subject])]
    hosts = sorted({blame.subject for blame in blames})
    safe = _first_safe(draft, {host: _candidates(draft, nodes[host]) for host in hosts})
    for host in hosts:
        kubelet = draft.forecast.installed.hosts[host].kubelet
        if host in safe:
            draft.plan.files[host] = FileChoice(safe[host])
        elif kubelet and kubelet.variable and kubelet.path != OWN_RESOLV_CONF:
            continue  # the operator's choice stands, and so does the error
        elif (servers := servers_to_write(draft, nodes[host])) is not None:
            draft.plan.files[host] = FileChoice(OWN_RESOLV_CONF, own_file.content(draft, nodes[host], servers))


def keep_own_files(draft: Draft) -> None:
    """An installer that doesn't know of an earlier fix would point the kubelet elsewhere, and restart it again."""
    threatened = {blame.subject for blame in draft.blames("file", "installed", at_first=True)}
    to_check = {}
    for host, node in draft.cluster.nodes.items():
        running, coming = node.kubelet, draft.forecast.installed.hosts[host].kubelet
        if not (running and coming) or coming.path == running.path or coming.variable or host in draft.plan.files:
            continue
        if running.path == OWN_RESOLV_CONF:
            draft.plan.files[host] = FileChoice(running.path)
        elif host in threatened:
            to_check[host] = [running.path]
    draft.plan.files.update((host, FileChoice(path)) for host, path in _first_safe(draft, to_check).items())


def _keeps_its_servers(draft: Draft, node: Node) -> bool:
    """A search domain is no reason to send a node's pods to other servers."""
    seen, wanted = draft.forecast.installed.hosts[node.name], set(wanted_servers(draft, node))
    network = draft.cluster.facts.network
    usable = {server for server in seen.file(kubelet_file(seen).path).servers if not why_unusable(server, network)}
    return bool(wanted) and (bool(read_upstreams(node.variables)) or usable <= wanted)


def _candidates(draft: Draft, node: Node) -> Iterator[str]:
    """The smallest change comes first."""
    coming = draft.forecast.installed.hosts[node.name].kubelet
    if coming and coming.variable:
        yield coming.path
        return
    current = [kubelet.path for kubelet in (node.setup.running, node.setup.next_start, coming) if kubelet]
    if current[0] == OWN_RESOLV_CONF:  # writing it again needs no restart
        yield OWN_RESOLV_CONF
        return
    yield from (path for path in current if path != OWN_RESOLV_CONF)
    if draft.forecast.installer.forwards_are_fixed and plain_servers(read_upstreams(node.variables)):
        return  # only a file of its own can take the operator's upstreams to CoreDNS
    host_files = (topology.hosts[node.name].host_file for topology in draft.forecast.topologies)
    asks_the_cluster = any(
        draft.cluster.facts.network.serves_dns(server) for file in host_files for server in file.servers
    )
    if not read_upstreams(node.variables) and not asks_the_cluster:
        yield ETC_RESOLV_CONF
    yield from filter(None, (manager["upstream_file"] for manager in node.snapshot["managers"]))


def _first_safe(draft: Draft, candidates: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """All hosts try their next candidate at once, so the cluster is checked a few times whatever its size."""
    blamed = _blamed(draft.findings)
    pending = {
        host: [path for path in dict.fromkeys(paths) if _is_worth_trying(draft, host, path, host in blamed)]
        for host, paths in candidates.items()
    }
    safe: dict[str, str] = {}
    while trial := {host: paths.pop(0) for host, paths in pending.items() if paths and host not in safe}:
        failed = _failing(draft, {host: FileChoice(path) for host, path in trial.items()})
        safe |= {host: path for host, path in trial.items() if host not in failed}
    return safe


def _failing(draft: Draft, files: dict[str, FileChoice]) -> set[str]:
    """The hosts whose file a check blames, on a copy of the cluster with these files."""
    cluster, installer = draft.cluster, draft.forecast.installer
    under_plan = check(Forecast(cluster, installer, replace(draft.plan, files=draft.plan.files | files)))
    failed = _blamed(finding for _, finding in under_plan)
    if draft.names_left_to_files:  # they must also work with the Corefiles as those stand
        as_found = check(Forecast(cluster, installer, Plan(files=files)))
        installed = draft.forecast.installed.state.nodes
        blamed = _blamed(finding for moment, finding in as_found if moment == "now")
        failed |= {host for host in blamed & files.keys() if not kubelet_file(installed[host]).variable}
    return failed


def _blamed(findings: Iterable[Finding]) -> set[str]:
    return {blame.subject for finding in findings for blame in finding.blames if blame.kind in ("file", "search")}


def _is_worth_trying(draft: Draft, host: str, path: str, is_blamed: bool) -> bool:
    """Not if it has just failed, can't be checked, is out of date, or would cost pods a search domain."""
    node, forecast = draft.cluster.nodes[host], draft.forecast
    views = [topology.state.nodes[host] for topology in forecast.topologies if host in topology.state.nodes]
    if is_blamed and all(kubelet_file(view).path == path for view in views):
        return False
    files, search = [view.file(path) for view in views], node.file(path).conf.search
    if any(file.unread or (file.ours and not set(file.servers) <= set(wanted_servers(draft, node))) for file in files):
        return False
    if path == OWN_RESOLV_CONF:
        return set(own_file.installers_search(draft, node)) <= set(search)
    coming = forecast.installed.hosts[host].kubelet
    is_switch = bool(coming and not coming.variable and path != (node.kubelet or coming).path)
    return not is_switch or {*map(zone_name, own_file.search_domains(draft, node))} <= {*map(zone_name, search)}
