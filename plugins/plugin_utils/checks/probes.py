"""What only probes show, short of dead servers and loops: the checks of files, forwards and loops take those in."""

from collections.abc import Iterator
from ipaddress import ip_address

from ...module_utils.dns.addresses import is_within
from ...module_utils.dns.client import ProbeResult
from ..model.addresses import canonical, with_port
from ..model.cluster import Node, State
from ..model.findings import Finding, Severity, listing
from ..model.names import zone_name
from ..model.probes import Endpoint, searched_name
from ..trace.asks import AskGraph
from ..trace.forecast import Forecast
from ..trace.names_in_use import names_in_use
from .common import kubelet_file, moments


def check_probes(forecast: Forecast) -> Iterator[Finding]:
    yield from _not_probed(forecast)
    if not any(node.probes.results for node in forecast.cluster.hosts):
        return
    names = list(dict.fromkeys(use.name for use in names_in_use(forecast.cluster)))
    for graph in forecast.graphs:
        yield from _disagreements(graph, names)
        for node in graph.state.nodes.values():
            yield from _captures(graph, node)
            yield from _hidden_zone(graph, node)


def _not_probed(forecast: Forecast) -> Iterator[Finding]:
    for node in forecast.cluster.nodes.values():
        if node.probes.error:
            summary = f"noloop_probe is set, but no probe was sent: {node.probes.error}"
            fix = "Findings for the node are inferred from its files. Probes need a running host."
            yield Finding("setting-ignored", summary, fix, (node.name,), "warning", ("now",))


def _finding(state: State, code: str, summary: str, fix: str, *hosts: str, severity: Severity = "warning") -> Finding:
    return Finding(code, summary, fix, hosts, severity, moments(state), evidence="probed")


def _forwarded_to(graph: AskGraph, node: Node, name: str) -> list[Endpoint]:
    """The servers to which CoreDNS or the node cache on a node passes a name."""
    return [
        (canonical(address), port)
        for number, process in enumerate(graph.processes)
        for outcome in process.outcomes(name)
        if outcome.name == name
        for forward in outcome.forwards
        for _, address, port, _ in graph.endpoints(forward, number, node)
    ]


def _disagreements(graph: AskGraph, names: list[str]) -> Iterator[Finding]:
    """A pod may ask any server of its node's file, and CoreDNS may run on any node."""
    wanted = set(names)
    views: dict[str, dict[str, set[tuple[str, str]]]] = {}  # name -> view -> server and host
    for node in graph.state.nodes.values():
        in_file = [(canonical(address), 53) for address in node.file(kubelet_file(node).path).servers]
        for name in wanted.intersection(result["name"] for result in node.probes.results):
            for server in (*_forwarded_to(graph, node, name), *in_file):
                view = "" if node.probes.why_dead(*server) else _view(node.probes.about(server, name))
                if view:
                    views.setdefault(name, {}).setdefault(view, set()).add((with_port(*server), node.name))
    for name, by_view in sorted(views.items()):
        if len(by_view) > 1 and any("address" in view for view in by_view):
            parts = [
                f"{view} from {listing(sorted({one for one, _ in seen}))}" for view, seen in sorted(by_view.items())
            ]
            summary = f"The cluster needs {name}, and gets {', but '.join(parts)}. Which one a pod sees is chance."
            fix = "Name resolvers that agree in upstream_dns_servers, or name the zone's own in coredns_external_zones."
            hosts = sorted({host for seen in by_view.values() for _, host in seen})
            yield _finding(graph.state, "upstreams-disagree", summary, fix, *hosts)


def _view(results: list[ProbeResult]) -> str:
    """Addresses often differ from one query to the next, so only their kind counts. Silence says nothing."""
    addresses = [ip_address(one) for result in results if result["type"] in ("A", "AAAA") for one in result["answers"]]
    if addresses:
        return "a public address" if any(address.is_global for address in addresses) else "a private address"
    return (
        "no answer" if {result["status"] for result in results} & {"nxdomain", "nodata", "refused", "servfail"} else ""
    )


def _captures(graph: AskGraph, node: Node) -> Iterator[Finding]:
    """With ndots:5, a pod tries an outside name under each search domain first."""
    state, kubelet = graph.state, kubelet_file(node)
    for domain in dict.fromkeys([state.facts.domain, *map(zone_name, node.file(kubelet.path).conf.search)]):
        name = searched_name(domain)
        servers = sorted(
            {with_port(*one) for one in _forwarded_to(graph, node, name) if node.probes.answers(one, name)}
        )
        if not servers:
            continue
        effect = f"has a wildcard at {listing(servers)}, so pods get its address for most outside names."
        if domain == state.facts.domain:
            summary = f"The cluster domain {domain} is on every pod's search path, is forwarded, and {effect}"
            fix = "Remove the wildcard, or pick another cluster domain. Until then, don't forward names under it."
            yield _finding(state, "unshadow-limit", summary, fix, node.name, severity="error")
        else:
            summary = f"The search domain {domain}, in the kubelet's file {kubelet.path}, {effect}"
            fix = "Remove the wildcard, or take the domain out of the node's search list."
            yield _finding(state, "search-list", summary, fix, node.name)


def _hidden_zone(graph: AskGraph, node: Node) -> Iterator[Finding]:
    """Names there may be in use without any file that we read saying so."""
    state, probes, domain = graph.state, node.probes, graph.state.facts.domain
    if not state.coredns or graph.processes[0].outcomes(searched_name(domain))[0].plugin != "kubernetes":
        return
    outside = [server for server in probes.by_server if not probes.api_addresses(server)]
    # Sites serve an empty cluster.local in order to keep stray queries at home.
    kinds = ("A", "AAAA") if is_within(domain, "local") else ("A", "AAAA", "SOA")
    real = [one for one in outside if any(r["answers"] and r["type"] in kinds for r in probes.about(one, domain))]
    wild = [server for server in outside if probes.answers(server, searched_name(domain))]
    if real or wild:
        servers = listing(sorted(with_port(*server) for server in wild or real))
        what = "a wildcard" if wild else "real names"
        summary = f"Outside DNS ({servers}) has {what} under the cluster domain {domain}, which pods can't resolve."
        fix = "If pods need them, pick another cluster domain" + (
            "." if wild else ", or set noloop_unshadow once a name there is in use."
        )
        yield _finding(state, "domain-shadowed", summary, fix, node.name)
