"""setting-ignored, for the lines of a Corefile that no pod's query reaches."""

import json
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ....module_utils.formats.corefile.words import parse_target
from ...model.cluster import DnsServer, State
from ...model.documents import mapping_at, records_at, text_at, texts_at
from ...model.findings import Finding, listing
from ...model.messages import Message, message
from ...model.names import ANY, any_name_in, describe, is_name, zone_name
from ...model.objects import SYSTEM
from ...model.stock import CUSTOM
from ...trace.asks import AskGraph
from ...trace.clients.client import POD
from ...trace.coredns.examples import example_names
from ...trace.coredns.no_effect import lines_without_effect
from ...trace.paths import Path
from ...trace.processes import Process
from ...trace.trace import trace
from ..common import moments, variable_behind


def check_no_effect(graph: AskGraph) -> Iterator[Finding]:
    processes = [process for process in graph.processes if graph.state.nodes and not process.start_errors]
    for process in processes:
        for problem in lines_without_effect(process.server.router, process.facts):
            where, subject = problem.location(process.server.source), (process.server.key, *problem.subject)
            summary = message("coredns-idle.summary", problem=problem.says, where=where)
            yield _ignored(graph.state, summary, problem.fix, *subject)
    if processes and processes[0].server.program == "coredns":
        yield from _not_imported(graph.state, processes[0].server)
        yield from _not_mounted(graph.state, processes[0])
        yield from _meant_for_kube_dns(graph.state, processes[0])
    if len(processes) > 1:
        yield from _bypassed(graph, *processes[:2])


def _ignored(state: State, summary: Message, fix: Message, *subject: str) -> Finding:
    return Finding("setting-ignored", summary, fix, severity="warning", moments=moments(state), subject=subject)


def _not_imported(state: State, server: DnsServer) -> Iterator[Finding]:
    """The keys of coredns-custom that no import fits, and that no plugin names as its file."""
    custom = state.facts.objects.get("ConfigMap", "coredns-custom")
    if not (custom and server.config_map):
        return
    files = {str(key): custom.data(str(key)) for key in mapping_at(custom.body, "data")}
    texts = "\n".join([server.text, *files.values()])
    patterns = [posixpath.basename(word.strip('"')) for word in re.findall(r"(?m)^\s*import\s+(\S+)", texts)]
    unused = [key for key, text in files.items() if text.strip() and key not in texts]
    unused = [key for key in unused if not any(fnmatchcase(key, pattern) for pattern in patterns)]
    if unused and not server.router.uses("auto"):
        summary = f"No import in the Corefile in {server.source} fits {listing(unused)} of {custom.source}."
        globs = [pattern for pattern in dict.fromkeys(patterns) if "*" in pattern]
        fix = (
            f"Name each key like {' or '.join(globs)}."
            if globs
            else "Import its files, or move them into the Corefile."
        )
        yield Finding("setting-ignored", summary, fix, severity="warning", moments=moments(state))


def _not_mounted(state: State, process: Process) -> Iterator[Finding]:
    """The keys of coredns-custom that an import would fit, in a pod without that volume."""
    server, custom = process.server, state.facts.objects.get("ConfigMap", "coredns-custom")
    keys = [str(key) for key in mapping_at(custom.body, "data") if custom.data(str(key)).strip()] if custom else []
    patterns = [posixpath.basename(one) for one in server.router.corefile.unresolved_imports]
    lost = [key for key in keys if any(fnmatchcase(key, pattern) for pattern in patterns)]
    if custom and lost and not _is_mounted(state, custom.name) and process.why_absent(f"{CUSTOM}/{lost[0]}"):
        summary = f"CoreDNS doesn't get {listing(lost)} of {custom.source}: {server.workload.source} doesn't mount it."
        fix = f"Mount {custom.name} where the Corefile imports it from."
        yield Finding("setting-ignored", summary, fix, severity="warning", moments=moments(state))


def _is_mounted(state: State, name: str) -> bool:
    for workload in state.facts.objects.of_kind("Deployment", "DaemonSet"):
        for volume in records_at(workload.pod_spec, "volumes") if workload.namespace == SYSTEM else ():
            sources = [volume, *records_at(volume, "projected", "sources")]
            if any(text_at(one, "configMap", "name") == name for one in sources):
                return True
    return False


def _meant_for_kube_dns(state: State, coredns: Process) -> Iterator[Finding]:
    """kube-dns and the node cache read its ConfigMap, and CoreDNS doesn't. A migration leaves one behind."""
    old, server = state.facts.objects.get("ConfigMap", "kube-dns"), coredns.server
    has_unread_cache = any(not one.workload.object for one in state.servers if one.program == "node-cache")
    if not (old and server.config_map) or has_unread_cache or _is_mounted(state, old.name):
        return
    zones = [zone_name(str(zone)) for zone in mapping_at(_json(old.data("stubDomains")))]
    routes = {zone: coredns.outcomes(any_name_in(zone))[0] for zone in zones if is_name(zone)}
    lost = [zone for zone, way in routes.items() if way.forwards and all(one.is_default for one in way.forwards)]
    asked = {target.host for one in coredns.outcomes(ANY)[0].forwards for target in one.targets.values()}
    asked.update(one for node in state.nodes.values() if node.kubelet for one in node.file(node.kubelet.path).servers)
    upstreams = texts_at(_json(old.data("upstreamNameservers")))
    ignored = []
    if lost:
        ignored.append((f"stubDomains for {listing(lost)}", "Give each zone a server block with a forward"))
    if upstreams and asked.isdisjoint(parse_target(word).host for word in upstreams):
        ignored.append(("upstreamNameservers", f"Name {listing(upstreams)} in the forward for the root zone"))
    for what, fix in ignored:
        summary = f"{old.source} has {what}, which CoreDNS doesn't read: only kube-dns and the node cache do."
        fix = f"{fix}, in the Corefile in {server.source}. Or remove the key."
        yield Finding("setting-ignored", summary, fix, severity="warning", moments=moments(state))


def _json(text: str) -> object:
    """kube-dns itself makes nothing of a value that is no JSON."""
    try:
        return json.loads(text)
    except ValueError:
        return None


def _bypassed(graph: AskGraph, coredns: Process, cache: Process) -> Iterator[Finding]:
    """The node cache sends outside names straight upstream. Zones from the inventory are the installer's to judge."""
    server, settings = coredns.server, graph.state.facts.settings
    missed: dict[str, Path] = {}
    for name in example_names(server.router):
        route = coredns.outcomes(name)[0]
        words = [(one, word) for one in route.forwards if not one.is_default for word in one.targets]
        own = [word for one, word in words if not variable_behind(settings, server.program, one, word)]
        is_special = route.name != name or own or any(one.end == "static" for one in coredns.outcomes(name))
        for path in trace(graph, POD, f"{name}.") if is_special else ():
            if path.programs == {"node-cache"} and path.end == "upstream" and set(own).isdisjoint(path.servers):
                missed.setdefault(name, path)
    if missed:
        address = listing(graph.network.cluster_dns[:1])
        names = listing(str(describe(name)) for name in missed)
        fix = graph.state.facts.installer.bypass_fix(cache.server.source, address)
        yield Finding(
            code="setting-ignored",
            summary=(
                f"What the Corefile in {server.source} says for {names} has no effect: the "
                "node cache sends those queries past CoreDNS."
            ),
            fix=fix,
            severity="warning",
            moments=moments(graph.state),
            path=next(iter(missed.values())).witness,
        )
