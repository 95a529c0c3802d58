"""forward-loop: the cycles of the graph of who asks whom."""

from collections.abc import Iterator
from itertools import pairwise

from ...model.addresses import canonical, is_local, with_port
from ...model.cluster import DnsServer
from ...model.findings import Blame, Finding, Step
from ...model.names import ROOT, describe
from ...model.probes import PROBED
from ...trace.asks import AskGraph, Hop, Query
from ...trace.search import reachable, reversed_edges, shortest_path
from ..common import file_fix, kubelet_file, line_of, moments, variable_behind, variable_fix


def check_loops(graph: AskGraph) -> Iterator[Finding]:
    cycles = graph.cycles
    askers = reversed_edges(cycles, graph.inward)
    shown: set[tuple[object, ...]] = set()
    # The plainest name comes first, and CoreDNS before the cache: each bad address is told once, in its simplest loop.
    pods = [query for query in cycles if query.place.kind == "pod"]
    ranks = {name: rank for rank, name in enumerate(graph.names)}
    pods.sort(key=lambda query: (query.type, ranks.get(query.name, len(ranks)), query.place.number, query.place.host))
    for query in pods:
        for hop in graph.hops(query):
            if hop.target and cycles.get(hop.target) == cycles[query] and _identity(hop) not in shown:
                path = shortest_path(hop.target, query, graph.inward, askers.__getitem__)
                hops = [hop, *_hops_along(graph, path)]
                from_files = {_identity(one) for one in hops if one.origin == "file"}
                is_told = from_files and from_files <= shown and not any(_blames(graph, hop))
                shown.update(map(_identity, hops))
                if not is_told:
                    yield _finding(graph, hops, hops)
    yield from _among_resolvers(graph, shown)


def _among_resolvers(graph: AskGraph, shown: set[tuple[object, ...]]) -> Iterator[Finding]:
    """Cycles that a pod sends queries into, without being part of them."""
    if not any(query.place.kind == "resolver" for query in graph.cycles):
        return
    for hop in (hop for query in graph.starts for hop in graph.hops(query)):
        if (
            hop.target
            and _identity(hop) not in shown
            and graph.reach(hop.target.place, hop.address, hop.target.name).circles
        ):
            shown.add(_identity(hop))
            yield _finding(graph, [hop, *_way_round(graph, hop.target)], [hop])


def _way_round(graph: AskGraph, entry: Query) -> list[Hop]:
    for query in reachable([entry], graph.among_resolvers):
        for onward in graph.among_resolvers(query):
            if back := shortest_path(onward, query, graph.among_resolvers):
                return _hops_along(graph, shortest_path(entry, query, graph.among_resolvers) + back)
    return []


def _hops_along(graph: AskGraph, path: list[Query]) -> list[Hop]:
    return [graph.inward(one)[other] for one, other in pairwise(path)]


def _identity(hop: Hop) -> tuple[object, ...]:
    if hop.origin == "file":
        return hop.asker.place.host, hop.address
    return hop.asker.place, hop.forward, hop.address, hop.port, hop.zone


def _finding(graph: AskGraph, hops: list[Hop], culprits: list[Hop]) -> Finding:
    state, name = graph.state, hops[0].asker.name
    host = hops[0].asker.place.host
    by_file = [hop.asker.place.host for hop in hops if hop.origin == "file" and hop.forward]
    hosts = by_file or [hop.asker.place.host for hop in hops if hop.asker.place.kind == "resolver"]
    steps = tuple(_step(graph, hop, host if by_file else "") for hop in hops)
    key = f"{describe(name)} {steps}"
    for address in graph.hosts[host].addresses if by_file else ():
        key = key.replace(f" {address} ", " itself ").replace(f" {address},", " itself,")
    return Finding(
        code="forward-loop",
        summary=f"A query for {describe(name)} can go round in a loop.",
        fix=_fix(graph, culprits),
        hosts=tuple(sorted(set(hosts))),
        moments=moments(state),
        cycle=steps,
        lead_in=next((number for number, hop in enumerate(hops) if hop.asker == hops[-1].target), 0),
        blames=tuple(blame for hop in culprits for blame in _blames(graph, hop)),
        key=key,
        cause=_cause(graph, hops),
        aspect=describe(name),
        evidence="probed" if any(hop.origin == PROBED for hop in hops) else "inferred",
    )


def _cause(graph: AskGraph, hops: list[Hop]) -> str:
    """A kubelet's file is one mistake, however many of its servers lead back. So is one address in a Corefile."""
    files = {kubelet_file(graph.hosts[hop.asker.place.host]).path for hop in hops if hop.origin == "file"}
    forwards = {f"{_server(graph, hop).key} {hop.word}" for hop in hops if hop.forward}
    return str(sorted(files) or sorted(forwards))


def _server(graph: AskGraph, hop: Hop) -> DnsServer:
    return graph.state.servers[hop.asker.place.number]


def _variable(graph: AskGraph, hop: Hop) -> str:
    settings = graph.state.facts.settings
    return variable_behind(settings, _server(graph, hop).program, hop.forward, hop.word) if hop.forward else ""


def _step(graph: AskGraph, hop: Hop, home: str) -> Step:
    place, address = hop.asker.place, with_port(hop.address, hop.port)
    if place.kind == "service":
        return Step("the cluster DNS Service", "hands it to CoreDNS")
    if place.kind == "resolver":
        name = graph.resolver(place)["name"]
        what = "everything" if hop.zone == ROOT else hop.zone
        who = f"{name} on the node" if place.host == home else f"{name} on {place.host}"
        return Step(name if hop.origin == PROBED else who, f"sends {what} to {address} ({hop.origin})")
    server = _server(graph, hop)
    does = (
        f"rewrites it to {describe(hop.target.name)}, and " if hop.target and hop.target.name != hop.asker.name else ""
    )
    does += f"forwards it to {address}"
    if hop.origin == "file":
        kubelet = kubelet_file(graph.hosts[place.host])
        does += f", from the kubelet's file {kubelet.path or '(an empty string)'} (set by {kubelet.source})"
    elif hop.origin:
        setting = f"dnsPolicy {server.workload.dns_policy}" if hop.origin == "policy" else hop.origin
        does += f", from its pod's own /etc/resolv.conf ({setting} in {server.workload.source})"
    elif hop.forward:
        does += f" ({_variable(graph, hop) or line_of(server, hop.forward)})"
    if hop.target and hop.target.place == place:
        does += ". In its pod, that is itself" if is_local(canonical(hop.address)) else ". That is its own address"
    return Step(str(server.title), does)


def _blames(graph: AskGraph, hop: Hop) -> Iterator[Blame]:
    if hop.forward is None:
        return
    server = _server(graph, hop)
    is_cache_to_coredns = server.program == "node-cache" and hop.target and hop.target.place.kind == "service"
    if hop.origin == "file":
        yield Blame("file", hop.asker.place.host)
    elif hop.origin == "policy":
        yield Blame("policy", server.workload.key)
    elif server.editable and not _variable(graph, hop) and not is_cache_to_coredns:
        yield Blame("forward", server.key, hop.word, server.router.forwards.index(hop.forward))


def _fix(graph: AskGraph, hops: list[Hop]) -> str:
    for hop in hops:
        if variable := _variable(graph, hop):
            return variable_fix(variable, hop.word)
    hop = hops[0]
    if hop.origin == "file":
        return file_fix(kubelet_file(graph.hosts[hop.asker.place.host]), graph.state)
    if hop.origin == "policy":
        return f"Give {_server(graph, hop).workload.source} dnsPolicy Default. noloop.dns.cluster does that."
    if hop.forward and hop.forward.directive.origin:
        return f"Forward to real upstreams instead of {hop.word}, in the imported file {hop.forward.directive.origin}."
    return f"Forward to real upstreams instead of {hop.word}. noloop.dns.cluster plans that Corefile."
