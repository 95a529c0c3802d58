"""upstream-unreachable, for the addresses that a Corefile names itself."""

from collections.abc import Iterator
from dataclasses import replace

from ....module_utils.formats.corefile.parser import CONFIG_DIR
from ....module_utils.formats.corefile.words import Target
from ....module_utils.paths import ETC_RESOLV_CONF
from ...model.addresses import canonical, is_local, parse_address, subnet_of, why_unusable
from ...model.cluster import DnsServer
from ...model.documents import records_at, text_at
from ...model.findings import Blame, Finding
from ...model.names import ANY, is_name
from ...model.routing import Forward
from ...trace.asks import AskGraph
from ...trace.processes import route
from ..common import PASSED_OVER_FIX, is_passed_over, line_of, moments, variable_behind, variable_fix
from ..lints.mixed import is_public
from .named_upstreams import check_named


def check_forwards(graph: AskGraph) -> Iterator[Finding]:
    if not graph.state.nodes:
        return
    for number, server in enumerate(graph.state.servers):
        yield from _unread_imports(graph, server)
        yield from _across_air_gap(graph, server)
        for index, forward in enumerate(server.router.forwards):
            for word, target in forward.targets.items():
                where = f"{str(server.title).removeprefix('the ')} ({line_of(server, forward)})"
                if target.kind == "name":
                    yield from check_named(graph, number, forward, word)
                if _is_opaque(server, target):
                    if any(one.line == forward.directive.line for one in graph.processes[number].start_errors):
                        continue
                    summary = f"The forward of {where} goes to {word}, which could not be read, so it is not judged."
                    fix = "Make sure that it doesn't lead back to the cluster."
                    yield Finding("not-inspected", summary, fix, severity="warning", moments=moments(graph.state))
                elif (target.scheme, target.port) == ("dns", 853) and is_public(target.host):
                    summary = f"The forward of {where} sends plain DNS to {word}, which takes only TLS on that port."
                    fix = f"Write tls://{target.host}, and give the forward that resolver's tls_servername."
                    yield Finding("upstream-unreachable", summary, fix, moments=moments(graph.state))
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


def _unread_imports(graph: AskGraph, server: DnsServer) -> Iterator[Finding]:
    """A pattern may match nothing, but CoreDNS doesn't start without a plain file or a snippet."""
    is_judged = any(process.server is server and process.files_read for process in graph.processes)
    for pattern in server.router.corefile.unresolved_imports:
        if set(pattern).isdisjoint("*?") and not is_judged:
            summary = f"The Corefile in {server.source} imports {pattern}, which was not found, so it is not judged."
            fix = "Add its ConfigMap and the workload to noloop_manifests. If it doesn't exist, CoreDNS can't start."
            yield Finding("not-inspected", summary, fix, severity="warning", moments=moments(graph.state))


def _across_air_gap(graph: AskGraph, server: DnsServer) -> Iterator[Finding]:
    """Of a Corefile that is only assumed, nothing can be said."""
    is_judged = graph.state.facts.settings.air_gapped and server.config_map
    for forward in route(server, ANY).forwards if is_judged else ():
        for word in (word for word, target in forward.targets.items() if not graph.network.serves_dns(target.host)):
            summary = (
                f"noloop_air_gapped says that no upstream exists, but {server.title} forwards outside names to {word} "
                f"({line_of(server, forward)}), so they time out."
            )
            finding = _unreachable(graph, server, forward, server.router.forwards.index(forward), word, summary)
            yield replace(finding, fix="Forward nothing. noloop.dns.cluster plans that Corefile.")


def _is_mounted(server: DnsServer, path: str) -> bool:
    spec = server.workload.object.pod_spec if server.workload.object else {}
    mounts = (mount for container in records_at(spec, "containers") for mount in records_at(container, "volumeMounts"))
    folders = [CONFIG_DIR, *(text_at(mount, "mountPath").rstrip("/") for mount in mounts)]
    return not path.startswith("/") or any(f"{path}/".startswith(f"{folder}/") for folder in folders)


def _why_file_fails(graph: AskGraph, server: DnsServer, path: str) -> str:
    """The kubelet's part of the pod's own resolv.conf is judged with the node."""
    if path != ETC_RESOLV_CONF:
        return f"is not mounted in its pod ({server.workload.source}), so CoreDNS can't start"
    for address in server.workload.dns_config.nameservers if server.workload.dns_config else ():
        is_ours = graph.network.serves_dns(address) or address in graph.state.facts.objects.service_addresses
        if not (is_ours or is_local(address)) and (reason := why_unusable(address, graph.network)):
            return f"holds {address} (dnsConfig in {server.workload.source}), which {reason}"
    return ""


def _is_opaque(server: DnsServer, target: Target) -> bool:
    is_other_file = target.kind == "file" and target.host != ETC_RESOLV_CONF
    return target.kind == "placeholder" or (is_other_file and _is_mounted(server, target.host))


def _may_listen(graph: AskGraph, number: int, target: Target) -> bool:
    """On another port than the server's own it is a sidecar. A host that uses the address has a resolver there."""
    server = graph.state.servers[number]
    return target.port not in server.router.ports or all(
        graph.locate(target.host, target.port, node, number)
        or (server.workload.host_network and target.host in node.host_file.conf.nameservers)
        or (not server.workload.host_network and server.router.binds)
        for node in graph.state.nodes.values()
    )


def _why_unreachable(graph: AskGraph, number: int, target: Target) -> str:
    """Loopback is a sidecar or a loop, and a server of the cluster's own is judged by where it leads."""
    state = graph.state
    if target.kind == "name" and (is_name(target.host) or graph.processes[number].start_errors):
        return ""
    if target.kind == "file":
        return _why_file_fails(graph, state.servers[number], target.host)
    place = graph.locate(target.host, target.port, next(iter(state.nodes.values())), number)
    if is_local(target.host):
        return "" if _may_listen(graph, number, target) else "is an address of its own where nothing listens"
    if place and place.kind != "resolver":
        return ""
    is_own = graph.network.serves_dns(target.host)
    if canonical(target.host) in state.facts.objects.service_addresses and not is_own:
        return ""
    if state.servers[number].program == "node-cache" and canonical(target.host) in graph.network.cluster_dns:
        return ""
    address = parse_address(target.host)
    if state.servers[number].workload.host_network and address and address.version not in graph.network.families:
        return ""
    return str(why_unusable(target.host, graph.network) or "")


def _unreachable(graph: AskGraph, server: DnsServer, forward: Forward, index: int, word: str, summary: str) -> Finding:
    facts = graph.state.facts
    variable = variable_behind(facts.settings, server.program, forward, word)
    # A zone that goes to an address in the service subnet is most often meant for a Service that we weren't shown.
    maybe_service = not forward.is_default and subnet_of(forward.targets[word].host, facts.network.service_subnets)
    fix = "Forward to an upstream that pods can reach. noloop.dns.cluster plans that Corefile."
    if maybe_service:
        fix = "If that is a Service's address, add the Service to noloop_manifests. If not, correct the forward."
        if server.program == "node-cache" and facts.network.cluster_dns:
            fix += f" Cluster DNS is at {facts.network.cluster_dns[0]}."
    if variable:
        fix = variable_fix(variable, word) + (f" {fix.partition('. If not')[0]}." if maybe_service else "")
    blames = () if variable or maybe_service or not server.editable else (Blame("forward", server.key, word, index),)
    finding = Finding("upstream-unreachable", summary, fix, moments=moments(graph.state), blames=blames)
    hosts = [target.host for target in forward.targets.values()]
    if is_passed_over(graph.state, forward.targets[word].host, hosts) and not facts.settings.air_gapped:
        return replace(finding, severity="warning", fix=fix if variable else PASSED_OVER_FIX)
    # The node cache names CoreDNS once for each zone.
    return replace(finding, cause=f"{server.key} {word}", aspect=line_of(server, forward)) if maybe_service else finding
