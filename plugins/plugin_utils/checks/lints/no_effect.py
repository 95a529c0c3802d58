"""setting-ignored, for the lines of a Corefile that no pod's query reaches."""

import json
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ....module_utils.formats.corefile.routing import Forward
from ....module_utils.formats.corefile.words import parse_target
from ...model.cluster import DnsServer, State
from ...model.documents import mapping_at, records_at, text_at, texts_at
from ...model.findings import Finding
from ...model.messages import Location, Message, message
from ...model.names import ANY, any_name_in, is_name, zone_name
from ...model.objects import SYSTEM
from ...model.stock import CUSTOM
from ...trace.coredns.no_effect import lines_without_effect
from ...trace.locations import line_in
from ...trace.processes import Process
from ...trace.topology import Topology
from ..common import moments


def check_no_effect(topology: Topology) -> Iterator[Finding]:
    processes = [process for process in topology.processes if not process.start_errors]
    for process in processes:
        for problem in lines_without_effect(process.server.router, process.facts):
            where, subject = problem.location(process.server.source), (process.server.key, *problem.subject)
            summary = message("coredns-idle.summary", problem=problem.says, where=where)
            yield _ignored(topology.state, summary, problem.fix, *subject)
    if processes and processes[0].server.program == "coredns":
        yield from _not_imported(topology.state, processes[0].server)
        yield from _not_mounted(topology.state, processes[0])
        yield from _meant_for_kube_dns(topology.state, processes[0])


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
        summary = message(
            "coredns-idle.not-imported", corefile=line_in(server), keys=unused, custom=Location(custom.source)
        )
        globs = [pattern for pattern in dict.fromkeys(patterns) if "*" in pattern]
        fix = message("coredns-idle.rename-keys-fix", patterns=globs) if globs else message("coredns-idle.import-fix")
        yield _ignored(state, summary, fix, server.key, custom.name, "import")


def _not_mounted(state: State, process: Process) -> Iterator[Finding]:
    """The keys of coredns-custom that an import would fit, in a pod without that volume."""
    server, custom = process.server, state.facts.objects.get("ConfigMap", "coredns-custom")
    keys = [str(key) for key in mapping_at(custom.body, "data") if custom.data(str(key)).strip()] if custom else []
    patterns = [posixpath.basename(path) for path in server.router.corefile.unresolved_imports]
    lost = [key for key in keys if any(fnmatchcase(key, pattern) for pattern in patterns)]
    if custom and lost and not _is_mounted(state, custom.name) and process.why_absent(f"{CUSTOM}/{lost[0]}"):
        workload = Location(server.workload.source)
        summary = message("coredns-idle.not-mounted", keys=lost, custom=Location(custom.source), workload=workload)
        fix = message("coredns-idle.not-mounted-fix", name=custom.name)
        yield _ignored(state, summary, fix, server.key, custom.name, "volume")


def _is_mounted(state: State, name: str) -> bool:
    for workload in state.facts.objects.of_kind("Deployment", "DaemonSet"):
        for volume in records_at(workload.pod_spec, "volumes") if workload.namespace == SYSTEM else ():
            sources = [volume, *records_at(volume, "projected", "sources")]
            if any(text_at(source, "configMap", "name") == name for source in sources):
                return True
    return False


def _meant_for_kube_dns(state: State, coredns: Process) -> Iterator[Finding]:
    """kube-dns and the node cache read its ConfigMap, and CoreDNS doesn't. A migration leaves one behind."""
    old, server = state.facts.objects.get("ConfigMap", "kube-dns"), coredns.server
    has_unread_cache = any(not cache.workload.object for cache in state.servers if cache.program == "node-cache")
    if not (old and server.config_map) or has_unread_cache or _is_mounted(state, old.name):
        return
    zones = [zone_name(str(zone)) for zone in mapping_at(_json(old.data("stubDomains")))]
    forwards = {zone: _forwards_of(coredns, any_name_in(zone)) for zone in zones if is_name(zone)}
    lost = [zone for zone, used in forwards.items() if used and all(forward.is_default for forward in used)]
    asked = {target.host for forward in _forwards_of(coredns, ANY) for target in forward.targets.values()}
    files = [node.file(node.kubelet.path) for node in state.nodes.values() if node.kubelet]
    asked.update(address for file in files for address in file.servers)
    upstreams = texts_at(_json(old.data("upstreamNameservers")))
    if lost:
        summary = message("coredns-idle.stub-domains", config_map=Location(old.source), zones=lost)
        fix = message("coredns-idle.stub-domains-fix", corefile=line_in(server))
        yield _ignored(state, summary, fix, server.key, old.name, "stubDomains")
    if upstreams and asked.isdisjoint(parse_target(word).host for word in upstreams):
        summary = message("coredns-idle.old-upstreams", config_map=Location(old.source))
        fix = message("coredns-idle.old-upstreams-fix", upstreams=upstreams, corefile=line_in(server))
        yield _ignored(state, summary, fix, server.key, old.name, "upstreamNameservers")


def _forwards_of(process: Process, name: str) -> list[Forward]:
    """Those that get the name from any client."""
    return [forward for outcome in process.outcomes(name) for forward in outcome.forwards]


def _json(text: str) -> object:
    """kube-dns itself makes nothing of a value that is no JSON."""
    try:
        return json.loads(text)
    except ValueError:
        return None
