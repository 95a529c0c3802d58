"""upstream-unreachable, for the addresses that a Corefile names itself."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ...module_utils.corefile import Target
from ...module_utils.paths import ETC_RESOLV_CONF
from ..addresses import canonical, is_local, parse_address, subnet_of, why_unusable
from ..documents import records_at, text_at
from ..findings import Blame, Finding
from ..graphs.asks import AskGraph
from ..model import DnsServer
from ..reading.kubelet import version_of
from ..reading.workloads import pod_spec
from ..routing import Forward
from .common import moments, variable_fix

_TAKES_HOST_NAMES = (1, 14, 4)


def check_forwards(graph: AskGraph) -> Iterator[Finding]:
    if not graph.state.nodes:
        return
    for number, server in enumerate(graph.state.servers):
        yield from _start_errors(graph, server)
        for index, forward in enumerate(server.router.forwards):
            for word, target in forward.targets.items():
                where = (
                    f"{server.title.removeprefix('the ')} (line {forward.directive.line} of the Corefile in "
                    f"{server.source})"
                )
                if _is_opaque(server, target):
                    summary = f"The forward of {where} goes to {word}, which could not be read, so it is not judged."
                    fix = "Make sure that it doesn't lead back to the cluster."
                    yield Finding("not-inspected", summary, fix, severity="warning", moments=moments(graph.state))
                elif reason := _why_unreachable(graph, number, target):
                    yield _unreachable(
                        graph, server, forward, index, word, f"The forward of {where} goes to {word}, which {reason}."
                    )
                elif forward.is_default and target.scheme == "dns":
                    for host, node in graph.state.nodes.items():
                        if reason := node.probes.why_dead(target.host, target.port):
                            summary = f"The forward of {where} goes to {word}, which {reason}."
                            finding = _unreachable(graph, server, forward, index, word, summary)
                            yield replace(finding, hosts=(host,), evidence="probed")


def _start_errors(graph: AskGraph, server: DnsServer) -> Iterator[Finding]:
    router = server.router
    served = Counter((zone, port, block.binds) for block in router.blocks for zone, port in set(block.keys))
    faults = [
        (block.server.line, f"the zone {zone} on port {port} has two server blocks")
        for block in router.blocks
        for zone, port in block.keys
        if served[zone, port, block.binds] > 1
    ][-1:]
    faults += [
        (forward.directive.line, "a forward has no upstream") for forward in router.forwards if not forward.targets
    ]
    for line, fault in faults:
        summary = f"CoreDNS can't start on the Corefile in {server.source}: line {line}: {fault}."
        yield Finding("invalid-input", summary, "Correct it, and run again.", moments=moments(graph.state))


def _is_opaque(server: DnsServer, target: Target) -> bool:
    if target.kind == "name" and server.workload.object:
        images = [text_at(one, "image") for one in records_at(pod_spec(server.workload.object), "containers")]
        return bool(images) and version_of(images[0].rpartition(":")[2]) >= _TAKES_HOST_NAMES
    return target.kind == "placeholder" or (target.kind == "file" and target.host != ETC_RESOLV_CONF)


def _why_unreachable(graph: AskGraph, number: int, target: Target) -> str:
    """Loopback is a sidecar or a loop, and a server of the cluster's own is judged by where it leads."""
    state = graph.state
    place = graph.locate(target.host, target.port, next(iter(state.nodes.values())), number)
    if target.kind == "file" or is_local(target.host) or (place and place.kind != "resolver"):
        return ""
    is_own = graph.network.serves_dns(target.host)
    if canonical(target.host) in state.facts.objects.service_addresses and not is_own:
        return ""
    if state.servers[number].program == "node-cache" and canonical(target.host) in graph.network.cluster_dns:
        return ""
    address = parse_address(target.host)
    if state.servers[number].workload.host_network and address and address.version not in graph.network.families:
        return ""
    return why_unusable(target.host, graph.network)


def _unreachable(graph: AskGraph, server: DnsServer, forward: Forward, index: int, word: str, summary: str) -> Finding:
    facts = graph.state.facts
    variable = facts.settings.variable_behind(server.program, forward, word)
    # A zone that goes to an address in the service subnet is most often meant for a Service that we weren't shown.
    maybe_service = not forward.is_default and subnet_of(forward.targets[word].host, facts.network.service_subnets)
    fix = "Forward to an upstream that pods can reach. cluster.yml plans that Corefile."
    if maybe_service:
        fix = "If that is a Service's address, add the Service to noloop_manifests. If not, correct the forward."
    if variable:
        fix = variable_fix(variable, word) + (f" {fix.partition('. If not')[0]}." if maybe_service else "")
    blames = () if variable or maybe_service or not server.editable else (Blame("forward", server.key, word, index),)
    return Finding("upstream-unreachable", summary, fix, moments=moments(graph.state), blames=blames)
