"""corefile-broken, where a DNS server can't start on its Corefile, or listens where no query arrives."""

from collections.abc import Iterator

from ..model.cluster import DnsServer
from ..model.documents import records_at, text_at
from ..model.findings import Blame, Finding, listing
from ..resolving.asks import AskGraph
from ..resolving.coredns.start import start_errors
from ..resolving.coredns.versions import NEWEST, Build, dotted
from ..resolving.coredns.words import is_open
from ..resolving.processes import Process
from ..resolving.tracer import line_in
from .common import moments


def check_start(graph: AskGraph) -> Iterator[Finding]:
    for process in graph.processes if graph.state.nodes else ():
        server = process.server
        yield from _misses_the_port(graph, server)
        yield from _outdated(graph, process)
        for problem in process.start_errors:
            where = line_in(server, problem.file, problem.line)
            is_renamed = problem.kind == "missing-plugin" and problem.instead and not problem.source.origin
            yield Finding(
                code="corefile-broken",
                summary=f"A new pod of {server.title} can't start, because of {where}. {problem.says}",
                fix=problem.fix,
                moments=moments(graph.state),
                blames=(Blame("plugin", server.key, problem.instead, line=problem.line),) if is_renamed else (),
            )


def _outdated(graph: AskGraph, process: Process) -> Iterator[Finding]:
    """An unread image may be of any release, but words that only old ones know prove nothing."""
    server, build = process.server, process.build
    if build.release or build.node_cache or not build.stock or process.start_errors:
        return
    problems = start_errors(server.router, Build(dotted(NEWEST)), files_read=False)
    for problem in [one for one in problems if one.kind in ("missing-plugin", "missing-option")][:1]:
        summary = (
            f"The version of {server.title} is not known, and only an old one starts on "
            f"{line_in(server, problem.file, problem.line)}. {problem.says}"
        )
        fix = f"{problem.fix} To have the version judged, add the server's Deployment to noloop_manifests."
        yield Finding("not-inspected", summary, fix, severity="warning", moments=moments(graph.state))


def _misses_the_port(graph: AskGraph, server: DnsServer) -> Iterator[Finding]:
    """The DNS Service must hand queries to a port that the Corefile serves."""
    keys = (key for block in server.router.blocks for key in block.server.keys)
    if server.program != "coredns" or not server.config_map or any(map(is_open, keys)):
        return
    objects, pods = graph.state.facts.objects, server.workload.object
    containers = records_at(pods.pod_spec, "containers") if pods else []
    if containers[1:] or "dns.port" in str(containers):  # a sidecar may listen there, and that flag moves the default
        return
    named = {
        text_at(one, "name"): text_at(one, "containerPort") for own in containers for one in records_at(own, "ports")
    }
    served = sorted(server.router.ports)
    for service in objects.of_kind("Service"):
        is_asked = set(service.cluster_ips()) & set(objects.dns_addresses) & set(server.addresses[:1])
        for port in records_at(service.body, "spec", "ports") if is_asked else ():
            target = text_at(port, "targetPort")
            target = named.get(target, target) if target else ""
            if text_at(port, "port") == "53" and target.isdecimal() and int(target) not in served:
                summary = (
                    f"{service.source} hands queries to port {target} of the pods, but the Corefile in "
                    f"{server.source} listens on {listing(map(str, served))}."
                )
                fix = f"Serve port {target} in the Corefile, or set that targetPort to {server.router.main_port}."
                yield Finding("corefile-broken", summary, fix, moments=moments(graph.state))
