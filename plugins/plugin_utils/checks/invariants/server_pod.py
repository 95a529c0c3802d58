"""A Corefile must fit the pod that runs it: the pod's probes, its files, and the node cache's flags."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ....module_utils.formats.corefile.parser import CONFIG_DIR, Directive
from ...model.addresses import parse_address
from ...model.cluster import DnsServer, State
from ...model.documents import mapping_at, records_at, text_at, texts_at
from ...model.findings import Finding
from ...trace.asks import AskGraph
from ...trace.coredns import words
from ...trace.dns_service import lists_all_services
from ...trace.locations import line_in
from ...trace.processes import Process
from ..common import moments

_USUAL_PORTS = {"health": "8080", "ready": "8181"}
_PROBES = {
    "readinessProbe": "it never becomes ready",
    "livenessProbe": "the kubelet restarts it again and again",
    "startupProbe": "the kubelet restarts it again and again",
}


def check_server_pods(graph: AskGraph) -> Iterator[Finding]:
    state = graph.state
    if not state.nodes or (state.moment != "now" and state.facts.installer.redeploys_dns):
        return
    for process in graph.processes:
        server = process.server
        if server.config_map and server.workload.object and not process.start_errors:
            yield from _missing_imports(state, process)
            yield from _missing_data(state, process)
            containers = records_at(server.workload.object.pod_spec, "containers")
            for container in containers if len(containers) == 1 else ():  # a sidecar may answer a probe
                yield from _failing_probes(state, server, container)
                yield from _upstream_service(state, server, container)


def _failing_probes(state: State, server: DnsServer, container: Mapping[str, Any]) -> Iterator[Finding]:
    if any(set(one).isdisjoint("*?") for one in server.router.corefile.unresolved_imports):
        return
    named = {text_at(one, "name"): text_at(one, "containerPort") for one in records_at(container, "ports")}
    for probe, effect in _PROBES.items():
        request = mapping_at(container, probe, "httpGet")
        plugin, port = text_at(request, "path").strip("/"), text_at(request, "port")
        port = named.get(port, port)
        if plugin not in _USUAL_PORTS or not port.isdecimal():
            continue
        lines = [line for block in server.router.blocks for line in block.named(plugin)]
        ports = [line.args[0].rpartition(":")[2] if line.args else _USUAL_PORTS[plugin] for line in lines]
        if port not in ports and all(map(str.isdecimal, ports)):
            summary = (
                f"A pod of {server.title} fails the {probe} of {server.workload.source}, so {effect}: the Corefile in "
                f"{server.source} has no `{plugin}` on port {port}."
            )
            fix = f"Write `{plugin} :{port}` in a server block, or make the probe fit the Corefile."
            yield Finding("corefile-broken", summary, fix, moments=moments(state))


def _missing_imports(state: State, process: Process) -> Iterator[Finding]:
    """Those that the parser found in the ConfigMap, and that the pod doesn't get."""
    server = process.server
    named = re.findall(r'(?m)^\s*import\s+"?([^\s"]+)', server.text)
    plain = {posixpath.normpath(posixpath.join(CONFIG_DIR, word)) for word in named}
    for path in sorted(plain.intersection(server.imports)):
        if why := process.why_absent(path):
            summary = (
                f"A new pod of {server.title} can't start: the Corefile in {server.source} imports {path}, but {why}."
            )
            yield Finding("corefile-broken", summary, "Mount that file in the pod.", moments=moments(state))


def _missing_data(state: State, process: Process) -> Iterator[Finding]:
    """CoreDNS only logs a warning. A hosts with entries of its own often names a file that is not meant to exist."""
    server = process.server
    for block in server.router.blocks:
        for line in block.named("hosts", "file"):
            if not line.args or words.is_open(line.args[0]) or _has_entries(line):
                continue
            if why := process.why_absent(path := words.path_of(line.args[0], block)):
                summary = (
                    f"{line.name} has no names to serve: it reads {path}, but {why}. "
                    f"See {line_in(server, line.origin or 'Corefile', line.line)}."
                )
                fix = "Mount that file in the pod, or correct the path."
                yield Finding("setting-ignored", summary, fix, severity="warning", moments=moments(state))


def _has_entries(line: Directive) -> bool:
    return any(parse_address(child.name) for child in line.children)


def _upstream_service(state: State, server: DnsServer, container: Mapping[str, Any]) -> Iterator[Finding]:
    """The node cache fills its placeholder for CoreDNS with the address of the Service that -upstreamsvc names."""
    arguments = " ".join(texts_at(container, "command") + texts_at(container, "args"))
    flags = dict(re.findall(r"-(upstreamsvc|localip)[= ]([\w.:,-]+)", arguments))
    lines = (line for block in server.router.blocks for line in block.named("forward"))
    if "upstreamsvc" not in flags or not any("__PILLAR__CLUSTER__DNS__" in line.args for line in lines):
        return
    objects, name = state.facts.objects, flags["upstreamsvc"]
    variable = f"{name.upper().replace('-', '_')}_SERVICE_HOST"  # it reads the address there, and a pod may set it
    if container.get("envFrom") or any(one.get("name") == variable for one in records_at(container, "env")):
        return
    service = objects.get("Service", name, server.key.partition("/")[0])
    own = set(flags.get("localip", "").split(",")) if server.workload.host_network else set()
    flag = f"-upstreamsvc in {server.workload.source}"
    fix = "Give CoreDNS's pods a second Service, such as kube-dns-upstream, and name that one in -upstreamsvc."
    if not service and lists_all_services(objects):
        summary = f"A new pod of {server.title} can't start: {flag} names the Service {name}, which doesn't exist."
        yield Finding("corefile-broken", summary, fix, moments=moments(state))
    elif service and own.intersection(service.cluster_ips()[:1]):
        summary = (
            f"The node cache sends the names of Services to itself: {flag} names {service.source}, whose address "
            "is also in its -localip."
        )
        yield Finding("corefile-broken", summary, fix, moments=moments(state))
