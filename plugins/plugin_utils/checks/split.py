"""split-dns: zones that a node sends to servers of their own, which pods never ask."""

from collections.abc import Iterator

from ...module_utils.dns.addresses import is_within
from ..model.addresses import canonical, with_port
from ..model.cluster import Node
from ..model.findings import Finding, listing
from ..model.names import ROOT, any_name_in
from ..reading.settings import ZONE_VARIABLES
from ..resolving.asks import AskGraph, Place, Query
from ..resolving.search import reachable
from .common import moments


def check_split(graph: AskGraph) -> Iterator[Finding]:
    state = graph.state
    if not state.servers:
        return
    variables = " and ".join(ZONE_VARIABLES[server.program] for server in state.servers)
    for node in state.nodes.values():
        for (resolver, zone, source), servers in _own_zones(graph, node).items():
            if not _pods_ask(graph, node, zone, servers):
                summary = f"{resolver} on the node sends {zone} to {listing(servers)} ({source}). Pods don't ask there."
                fix = f"If pods need it, add {{zones: [{zone}], nameservers: [{', '.join(servers)}]}} to {variables}."
                yield Finding("split-dns", summary, fix, (node.name,), "warning", moments(state))


def _own_zones(graph: AskGraph, node: Node) -> dict[tuple[str, str, str], list[str]]:
    zones: dict[tuple[str, str, str], list[str]] = {}
    for resolver in node.resolvers:
        default = {(one["address"], one["port"]) for one in resolver["upstreams"] if one["zone"] == ROOT}
        for one in resolver["upstreams"]:
            is_inside = graph.network.serves_dns(one["address"]) or is_within(one["zone"], graph.state.facts.domain)
            if (one["address"], one["port"]) not in default and not is_inside:
                server = with_port(canonical(one["address"]), one["port"])
                zones.setdefault((resolver["name"], one["zone"], one["source"]), []).append(server)
    return zones


def _pods_ask(graph: AskGraph, node: Node, zone: str, servers: list[str]) -> bool:
    """Through the last server, which is the node cache if there is one. A Service stands for this node's pod."""

    def pod(number: int, name: str) -> Query:
        return Query(Place("pod", number, node.name, graph.state.servers[number].router.main_port), name)

    def successors(query: Query) -> list[Query]:
        return [pod(one.place.number, one.name) if one.place.kind == "service" else one for one in graph.inward(query)]

    asked = reachable([pod(len(graph.state.servers) - 1, any_name_in(zone))], successors)
    return any(with_port(canonical(hop.address), hop.port) in servers for query in asked for hop in graph.hops(query))
