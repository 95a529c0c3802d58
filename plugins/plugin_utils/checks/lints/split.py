"""split-dns: zones that a node sends to servers of their own, which pods never ask."""

from collections.abc import Iterator, Mapping

from ....module_utils.dns.addresses import is_within
from ...model.addresses import canonical, with_port
from ...model.cluster import Node
from ...model.findings import Finding, listing
from ...model.names import ROOT, any_name_in
from ...reading.settings import ZONE_VARIABLES
from ...trace.asks import AskGraph, Place, Query
from ...trace.search import reachable
from ..common import moments


def check_split(graph: AskGraph) -> Iterator[Finding]:
    state = graph.state
    if not state.servers:
        return
    variables = " and ".join(ZONE_VARIABLES[server.program] for server in state.servers)
    for node, hosts in graph.alike:
        missed: dict[str, dict[str, list[str]]] = {}  # by resolver: each zone's servers
        sources: dict[str, list[str]] = {}
        for (resolver, zone, source), servers in _own_zones(graph, node).items() if node.kubelet else ():
            if not _pods_ask(graph, node, zone, servers):
                missed.setdefault(resolver, {}).setdefault(zone, []).extend(servers)
                sources.setdefault(resolver, []).append(source)
        for resolver, zones in missed.items():
            summary, entries = _told(zones, sources[resolver])
            fix = f"If pods need {'it' if len(zones) == 1 else 'them'}, add {entries} to {variables}."
            for host in hosts:
                yield Finding(
                    "split-dns", f"{resolver} on the node sends {summary}", fix, (host,), "warning", moments(state)
                )


def _told(zones: Mapping[str, list[str]], sources: list[str]) -> tuple[str, str]:
    """The rest of the summary, and the entries for the inventory. Forward zones come before reverse ones."""
    by_servers: dict[tuple[str, ...], list[str]] = {}
    for zone in sorted(zones, key=lambda zone: zone.endswith(".arpa")):
        by_servers.setdefault(tuple(zones[zone]), []).append(zone)
    sent = "; ".join(f"{listing(own)} to {listing(servers)}" for servers, own in by_servers.items())
    entries = (
        f"{{zones: [{', '.join(own)}], nameservers: [{', '.join(servers)}]}}" for servers, own in by_servers.items()
    )
    return f"{sent} ({listing(dict.fromkeys(sources))}). Pods don't ask there.", " and ".join(entries)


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
