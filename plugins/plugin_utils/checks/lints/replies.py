"""What only the upstreams' replies show. Dead servers and ways back to the cluster are part of the trace."""

from collections.abc import Iterator

from ....module_utils.dns.addresses import is_within
from ...model.addresses import canonical, with_port
from ...model.cluster import Node, State
from ...model.findings import Finding, Severity
from ...model.messages import Location, Value, message
from ...model.names import searched_name, zone_name
from ...model.replies import Endpoint, view_of
from ...trace.clients.client import asking
from ...trace.forecast import Forecast
from ...trace.names_in_use import names_in_use
from ...trace.topology import Topology
from ...trace.trace import trace
from ..common import kubelet_file, moments


def check_replies(forecast: Forecast) -> Iterator[Finding]:
    if not any(node.probes for node in forecast.cluster.hosts):
        return
    names = {use.name for use in names_in_use(forecast.cluster)}
    for topology in forecast.topologies:
        probed = [node for node in topology.state.nodes.values() if node.probes]
        yield from _disagreements(topology, probed, names)
        for node in probed:
            yield from _captures(topology, node)
            yield from _hidden_zone(topology, node)


def _finding(
    state: State, code: str, key: str, hosts: list[str], severity: Severity = "warning", /, **values: Value
) -> Finding:
    summary, fix = message(f"replies.{key}", **values), message(f"replies.{key}-fix")
    subject = ("probed", str(values["name"]))
    return Finding(code, summary, fix, tuple(hosts), severity, moments(state), subject=subject, evidence="probed")


def _forwarded_to(topology: Topology, node: Node, name: str) -> list[Endpoint]:
    """The servers to which CoreDNS or the node cache on a node passes a name."""
    return [
        (canonical(send.address), send.port)
        for server in topology.state.servers
        for path in trace(topology, asking(server, host=node.name), name, once_started=True)
        for send in path.sends
        if send.forward and send.sender and send.sender.place.host == node.name
    ]


def _disagreements(topology: Topology, nodes: list[Node], names: set[str]) -> Iterator[Finding]:
    """A pod may ask any server of its node's file, and CoreDNS may run on any node."""
    views: dict[str, dict[str, set[tuple[str, str]]]] = {}  # name -> view -> server and host
    for node in nodes:
        in_file = [(canonical(address), 53) for address in node.file(kubelet_file(node).path).servers]
        for name in names.intersection(result.probe.name for result in node.probes.results):
            for server in (*_forwarded_to(topology, node, name), *in_file):
                if not node.probes.why_dead(*server) and (view := view_of(node.probes.about(server, name))):
                    views.setdefault(name, {}).setdefault(view, set()).add((with_port(*server), node.name))
    for name, by_view in sorted(views.items()):
        if len(by_view) > 1:
            parts = tuple(
                message(f"replies.view-{view}", servers=sorted({server for server, _ in seen}))
                for view, seen in sorted(by_view.items())
            )
            hosts = sorted({host for seen in by_view.values() for _, host in seen})
            yield _finding(topology.state, "upstreams-disagree", "disagree", hosts, name=name, views=parts)


def _captures(topology: Topology, node: Node) -> Iterator[Finding]:
    """With ndots:5, a pod tries an outside name under each search domain first."""
    state, path = topology.state, kubelet_file(node).path
    for domain in dict.fromkeys([state.facts.domain, *map(zone_name, node.file(path).conf.search)]):
        name = searched_name(domain)
        answering = {server for server in node.probes.by_server if node.probes.answers(server, name)}
        asked = answering.intersection(_forwarded_to(topology, node, name)) if answering else ()
        servers = tuple(sorted(with_port(*server) for server in asked))
        if servers and domain == state.facts.domain:
            yield _finding(
                state, "unshadow-limit", "domain-wildcard", [node.name], "error", name=domain, servers=servers
            )
        elif servers:
            file = Location(path)
            yield _finding(
                state, "search-list", "search-wildcard", [node.name], name=domain, servers=servers, file=file
            )


def _hidden_zone(topology: Topology, node: Node) -> Iterator[Finding]:
    """Names there may be in use without any file that was read saying so."""
    state, replies, domain = topology.state, node.probes, topology.state.facts.domain
    if not state.coredns or topology.processes[0].outcomes(searched_name(domain))[0].plugin != "kubernetes":
        return
    outside = [server for server in replies.by_server if not replies.api_addresses(server)]
    # Sites serve an empty cluster.local in order to keep stray queries at home.
    types = ("A", "AAAA") if is_within(domain, "local") else ("A", "AAAA", "SOA")
    real = [
        server
        for server in outside
        if any(result.answers and result.probe.types[0] in types for result in replies.about(server, domain))
    ]
    wild = [server for server in outside if replies.answers(server, searched_name(domain))]
    if servers := tuple(sorted(with_port(*server) for server in wild or real)):
        key = "hidden-wildcard" if wild else "hidden-names"
        yield _finding(state, "domain-shadowed", key, [node.name], name=domain, servers=servers)
