"""Trace each kind of client, and each DNS server, and note where a network policy stops a query or may."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import NamedTuple

from ...model.cluster import Need, Workload
from ...model.hops import Actor, Hop, Send
from ...model.messages import Location, Message, Source
from ...model.names import ANY
from ...model.pod_dns import uses_cluster_dns
from ...trace.clients.client import ORDINARY_POD, POD, Client, pods_of
from ...trace.clients.libraries import libraries_of
from ...trace.clients.workloads import alike, client_workloads, needed_names
from ...trace.paths import ANSWERED, Path
from ...trace.policies.rules import Policy, is_folder
from ...trace.policies.selectors import NAMESPACE_NAME
from ...trace.policies.verdicts import Filter, Verdict
from ...trace.topology import Topology
from ...trace.trace import trace


class Stop(NamedTuple):
    """A query that doesn't get through."""

    client: Client  # POD where it is a DNS server's own query or connection
    name: str
    path: Path
    verdict: Verdict
    workloads: tuple[Workload, ...] = ()  # those that the client stands for
    need: Need | None = None
    only_with: tuple[str, ...] = ()  # the resolver libraries that it strikes, if the images may have another


@dataclass
class Survey:
    stops: list[Stop] = field(default_factory=list)
    doubts: dict[Source, Message] = field(default_factory=dict)  # by policy
    same_node: list[Path] = field(default_factory=list)  # they pass only since the cluster has one node
    without_tcp: dict[Actor, tuple[Hop, Path]] = field(default_factory=dict)  # by policy
    forwarded: dict[Send, Path] = field(default_factory=dict)  # what the servers try, for queries that get through
    used: set[Policy] = field(default_factory=set)  # those that select a pod that was read


def stops_of(topology: Topology, client: Client, name: str, found: Survey | None = None) -> Iterator[Stop]:
    """For POD, those of the DNS servers. For any other client, those of its own queries."""
    for path in (path for path in trace(topology, client, name) if not path.fallback):
        for hop in path.hops if found else ():
            if found and hop.decision is Filter.MAY_BLOCK and isinstance(hop.actor.name, Location):
                found.doubts.setdefault(hop.actor.name.source, hop.says)
            if found and hop.decision is Filter.SAME_NODE:
                found.same_node.append(path)
            if found and hop.decision is Filter.ALLOWS_UDP and not path.cause.verdict:
                found.without_tcp.setdefault(hop.actor, (hop, path))
        if found and client is POD and path.end in ANSWERED:
            found.forwarded |= {send: path for send in (*path.sends, *path.unanswered) if send.forward}
        verdicts = [cause.verdict for cause in path.causes if cause.verdict] if path.cause.verdict else []
        for verdict in verdicts[:1]:
            if (topology.gates.number_of(verdict.flow.source.workload) is not None) == (client is POD):
                yield Stop(client, name, path, verdict)


@lru_cache(maxsize=8)
def survey(topology: Topology) -> Survey:
    found, state, gates = Survey(), topology.state, topology.gates
    if not gates.any:
        return found
    service = f"kubernetes.default.svc.{state.facts.domain}."
    for name in (service, *(f"{name}." for name in topology.names)):
        found.stops += stops_of(topology, POD, name, found)
    found.used.update(policy for server in state.servers for policy in gates.policies_of(server.workload))
    workloads = client_workloads(state)
    own_namespaces, serves_some = {server.workload.namespace for server in state.servers}, False
    for group in alike([*workloads, *_imagined(topology, workloads)], gates.likeness):
        first = group[0]
        by_cluster = uses_cluster_dns(first.dns_policy, first.host_network)
        stops = list(_of_group(topology, group, service if by_cluster else f"{ANY}.", found))
        found.stops += stops
        found.used.update(gates.policies_of(first))
        is_admitted = by_cluster and not any(stop.verdict.decision is not Filter.REFUSES for stop in stops)
        serves_some |= is_admitted and not first.host_network and first.namespace not in own_namespaces
    if not serves_some:
        own = Survey()
        stops = list(stops_of(topology, ORDINARY_POD, service, own))
        found.stops += [stop for stop in stops if stop.verdict.direction == "ingress"]
        guards = {policy.object.source for server in state.servers for policy in gates.policies_of(server.workload)}
        found.doubts |= {source: says for source, says in own.doubts.items() if source in guards}
    return found


def _of_group(topology: Topology, group: list[Workload], sample: str, found: Survey) -> Iterator[Stop]:
    """Without rules on names, one name that gets through shows that all do."""
    client = pods_of(group[0])
    minds_names = any(rule.names for policy in topology.gates.policies_of(group[0]) for rule in policy.rules)
    libraries = libraries_of(group[0]) if minds_names else [client.rules]

    @cache
    def first_stop(name: str) -> Stop | None:
        each = {
            rules.name: list(stops_of(topology, replace(client, library=rules), name, found)) for rules in libraries
        }
        struck = tuple(library for library, stops in each.items() if stops)
        return each[struck[0]][0]._replace(only_with=struck if len(struck) < len(each) else ()) if struck else None

    general = first_stop(sample)
    if not (general or minds_names):
        return
    nameless = []
    for workload in group:
        needs = needed_names(workload, topology.state.facts.settings.routes)
        stops = (stop._replace(need=need) for need in needs if (stop := first_stop(need.host)))
        if own := next(stops, None):
            yield own._replace(workloads=(workload,))
        else:
            nameless.append(workload)
    if general and nameless and general.verdict.decision is not Filter.REFUSES:
        yield general._replace(workloads=tuple(nameless))


def _imagined(topology: Topology, workloads: list[Workload]) -> Iterator[Workload]:
    """Where policies are given without any application: for each, a pod with just the labels that it asks for."""
    if topology.state.facts.objects.live or any(not workload.role for workload in workloads):
        return
    for policy in topology.gates.catalog.policies:
        pods = policy.subjects
        named = (term.values[0] for term in pods.namespaces if term[:2] == (NAMESPACE_NAME, "In") and term.values)
        home = pods.home or next(named, "default")
        is_servers = any(policy in topology.gates.policies_of(server.workload) for server in topology.state.servers)
        if policy.restricts("egress") and not is_folder(home) and not (is_servers and pods.home):
            wanted = (term for term in pods.selector if term.operator in ("In", "Exists"))
            labels = tuple((term.key, (*term.values, "")[0]) for term in wanted)
            yield Workload(f"{home}/{policy.object.name}", "", policy.object.source, labels=labels)
