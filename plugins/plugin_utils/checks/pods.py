"""A pod on each node must reach a Service by its short and its full name, and get an outside name's answer."""

from collections.abc import Iterator, Sequence

from ..model.addresses import subnet_of
from ..model.cluster import DnsServer, State
from ..model.findings import Blame, Finding, listing
from ..model.names import ANY, ROOT, describe, zone_name
from ..resolving.askers import POD
from ..resolving.asks import AskGraph
from ..resolving.coredns.outcomes import Outcome
from ..resolving.paths import End, Path
from ..resolving.resolve import resolve
from ..resolving.tracer import line_in
from .common import moments, unproven
from .diverted import diversion

_API = "kubernetes.default"
_NO_FORWARD = (
    "Add `forward . /etc/resolv.conf` to a server block for the root zone, or set noloop_air_gapped if the site has no "
    "upstream."
)


def check_pods(graph: AskGraph) -> Iterator[Finding]:
    """Loops, dead upstreams and servers that don't start end paths too. The checks that can cure them tell those."""
    state = graph.state
    if not state.coredns:
        return
    domains = {node.name: node.setup.domain or state.facts.domain for node in state.nodes.values()}
    for domain in dict.fromkeys(domains.values()):
        is_trusted = state.coredns.config_map or domain == state.facts.domain or state.facts.domain in domains.values()
        hosts = {host for host, own in domains.items() if own == domain and is_trusted}
        for name in (f"{_API}.svc.{domain}.", _API):
            paths = [path.on(hosts) for path in resolve(graph, POD, name) if not hosts.isdisjoint(path.hosts)]
            yield from unproven(state, "a Service's name", paths)
            yield from (_wrong_address(state, path) for path in paths if any(c.kind == "nobody" for c in path.causes))
            yield from (found := [*_wrong_services(graph, domain, zone_name(name), _failed(paths, "service"))])
            if found or any(path.end != "service" for path in paths):
                break
    yield from _outside_the_subnet(graph)
    if not state.facts.settings.air_gapped:
        paths = resolve(graph, POD, f"{ANY}.")
        yield from unproven(state, describe(ANY), paths)
        for path in _failed(paths, "upstream"):
            if path.cause.server and path.cause.outcome:
                yield _swallowed(state, path, path.cause.server, path.cause.outcome)


def _failed(paths: Sequence[Path], wanted: End) -> list[Path]:
    """A view or an acl may keep some askers out on purpose."""
    passes = {host for path in paths if path.end in (wanted, "unknown") for host in path.hosts}
    wrong = (path for path in paths if path.end not in (wanted, "unknown", "loop"))
    return [path for path in wrong if not (path.conditional and passes.issuperset(path.hosts))]


def _wrong_services(graph: AskGraph, domain: str, name: str, paths: Sequence[Path]) -> Iterator[Finding]:
    state = graph.state
    for path in paths:
        server, outcome = path.cause.server, path.cause.outcome
        if not path.programs and path.end != "timeout":
            yield _wrong_address(state, path)
        elif not (server and outcome) or _is_namespaced(outcome):
            continue
        elif served := _other_domains(state, domain):
            yield _wrong_domain(state, path, domain, served)
        elif diverted := diversion(graph):
            yield diverted
        else:
            yield _swallowed(state, path, server, outcome, name)


def _is_namespaced(outcome: Outcome) -> bool:
    """A server that shows only some namespaces hides the API server's Service on purpose."""
    return any(step.plugin == "kubernetes" and "option namespaces" in step.says for step in outcome.steps)


def _other_domains(state: State, domain: str) -> list[str]:
    """Those whose Services CoreDNS serves, if this one is not among them."""
    blocks = state.coredns.router.blocks if state.coredns else []
    zones = [zone for block in blocks for zone in block.zones_of("kubernetes") if not zone.endswith(".arpa")]
    return [] if domain in zones or ROOT in zones else list(dict.fromkeys(zones))


def _wrong_address(state: State, path: Path) -> Finding:
    unserved = [cause.address for cause in path.causes if cause.kind == "nobody"]
    given = listing(unserved or state.nodes[path.hosts[0]].setup.cluster_dns or state.facts.network.cluster_dns[:1])
    served = listing(state.facts.objects.dns_addresses or state.facts.network.cluster_dns)
    return Finding(
        code="cluster-dns-mismatch",
        summary=f"The kubelet's clusterDNS has {given}, where pods find no Service. Cluster DNS is at {served}.",
        fix=f"Set clusterDNS to {served} where the installer keeps the kubelet's settings, and restart the kubelet.",
        hosts=path.hosts,
        moments=moments(state),
        path=path.steps,
    )


def _outside_the_subnet(graph: AskGraph) -> Iterator[Finding]:
    """Only a warning: without the Service we take the kubelet's word, and an external IP may lie anywhere."""
    state, subnets = graph.state, graph.network.service_subnets
    for node, hosts in graph.alike if subnets and not state.facts.objects.dns_addresses else ():
        for address in node.setup.cluster_dns if node.kubelet else ():
            is_known = subnet_of(address, subnets) or address in graph.network.node_cache or graph.owner(address)
            if not is_known and any((":" in address) == (subnet.version == 6) for subnet in subnets):
                summary = f"The kubelet's clusterDNS {address} is outside the service subnet {subnets[0]}."
                fix = "Compare it with the DNS Service's address, or add that Service to noloop_manifests."
                yield Finding("cluster-dns-mismatch", summary, fix, hosts, "warning", moments(state))


def _wrong_domain(state: State, path: Path, domain: str, served: Sequence[str]) -> Finding:
    assert state.coredns, "it serves the other domains"
    return Finding(
        code="cluster-dns-mismatch",
        summary=(
            f"The kubelet's clusterDomain is {domain}, but the kubernetes plugin of the Corefile in "
            f"{state.coredns.source} serves {listing(served)}, so pods find no Service by its short name."
        ),
        fix=f"Set clusterDomain to {served[0]} on these nodes, or add {domain} to the kubernetes plugin's zones.",
        hosts=path.hosts,
        moments=moments(state),
        path=path.steps,
    )


def _swallowed(state: State, path: Path, server: DnsServer, outcome: Outcome, service: str = "") -> Finding:
    """One line is one finding, whichever names it keeps."""
    step = outcome.steps[-1]
    where = line_in(server, step.file, step.line)
    blames: tuple[Blame, ...] = ()
    summary = f"{step.plugin} on {where} keeps names that are not its own, so pods can't resolve them. {step.says}"
    if step.plugin in ("hosts", "template") and "fallthrough" in step.says:
        fix = f"Add the line `fallthrough` to {step.plugin}, so that other names go on."
        blames = (Blame("fallthrough", server.key, line=step.line),) if step.file == "Corefile" else ()
    elif outcome.attempts:
        summary = f"The forward on {where} sends the names of Services, such as {service}, out of the cluster."
        fix = f"Give the block that takes these names the plugin `kubernetes {state.facts.domain}`."
        if server.program == "node-cache":
            fix = f"Forward the zone {state.facts.domain} to {listing(state.facts.network.cluster_dns[:1])}."
    elif step.plugin == "server":
        summary = f"Nothing in the Corefile in {server.source} answers {service or describe(ANY)}. {step.says}"
        fix = f"Give their block the plugin `kubernetes {state.facts.domain}`." if service else _NO_FORWARD
    else:
        fix = f"Name only the zones that {step.plugin} is meant for, on that line."
        fix += "" if service else " If the site has no upstream, set noloop_air_gapped."
    return Finding("corefile-broken", summary, fix, moments=moments(state), path=path.steps, blames=blames)
