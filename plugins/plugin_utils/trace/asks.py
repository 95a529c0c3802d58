"""Who asks whom. A vertex is a server together with the name that it was asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ...module_utils.dns import addresses
from ...module_utils.dns.addresses import Upstream
from ...module_utils.formats.corefile.parser import Span
from ...module_utils.formats.resolv_conf import ResolvConf
from ...module_utils.node.snapshot import Resolver
from ...module_utils.paths import ETC_RESOLV_CONF
from ..model.addresses import canonical, is_local
from ..model.cluster import Node, State
from ..model.names import ANY, ROOT, any_name_in, longest_match, specificity
from ..model.pod_dns import pod_resolv_conf, uses_cluster_dns
from ..model.routing import Forward
from .coredns.examples import example_names
from .coredns.outcomes import Outcome
from .hosted import Hosted
from .processes import Process, Route, with_aliases
from .search import cyclic_components, reachable


class Place(NamedTuple):
    kind: Literal["service", "pod", "resolver"]
    number: int  # among the state's servers, or the host's resolvers
    host: str = ""
    port: int = 0


class Query(NamedTuple):
    place: Place
    name: str
    type: str = "A"


class Hop(NamedTuple):
    """One server passes a query on."""

    asker: Query
    target: Query | None  # None if it leaves what we know
    address: str
    port: int
    forward: Forward | None = None
    word: str = ""  # the forward's target
    origin: str = ""  # "file", "policy" or "dnsConfig" for an address in a pod's resolv.conf; a resolver's source
    zone: str = ROOT


@dataclass(frozen=True)
class Reach:
    """Where a query can end up, short of entering the cluster's own DNS."""

    cluster: tuple[str, ...] = ()
    circles: bool = False

    @property
    def leads_back(self) -> bool:
        return bool(self.cluster) or self.circles


class AskGraph:
    def __init__(self, state: State) -> None:
        self.state = state
        self.network = state.facts.network
        self.processes = [Process(server, state) for server in state.servers]
        self.hosted = Hosted(state)
        self.hosts = {node.name: node for node in state.hosts}
        self._listening = {node.name: _listen_addresses(node) for node in state.hosts}
        self._owners = {address: node for node in state.hosts for address in self._listening[node.name]}
        self._owners.update({address: node for node in state.hosts for address in node.addresses})
        self._probed = {node.name: tuple(node.probes.resolvers(self.network)) for node in state.hosts}
        self._hops: dict[Query, list[Hop]] = {}
        self._inward: dict[Query, dict[Query, Hop]] = {}
        self._reach: dict[Query, Reach] = {}
        self._pod_servers: dict[tuple[int, str], list[tuple[str, str]]] = {}

    @cached_property
    def names(self) -> list[str]:
        """One name for each way in which some server treats names. The plainest comes first."""
        examples = (name for server in self.state.servers for name in example_names(server.router))
        zones = {name.removeprefix(f"{ANY}.") for name in examples if name != ANY}
        for node in self.state.hosts:
            for upstream in (one for resolver in self._resolvers(node) for one in resolver["upstreams"]):
                # A zone that leaves for an unknown server can close no cycle.
                if self.locate(upstream["address"], upstream["port"], node) or self.network.serves_dns(
                    upstream["address"]
                ):
                    zones.add(upstream["zone"])
        ordered = sorted(zones | {ROOT}, key=lambda zone: (specificity(zone), zone))
        return [*map(any_name_in, ordered), *ordered[1:]]

    @cached_property
    def types(self) -> tuple[str, ...]:
        return max((process.types for process in self.processes), key=len, default=("A",))

    @cached_property
    def alike(self) -> list[tuple[Node, tuple[str, ...]]]:
        """The hosts in groups whose queries take the same paths, each with one that stands for it."""
        groups: dict[tuple[object, ...], list[Node]] = {}
        for node in self.state.hosts:
            groups.setdefault(_likeness(node), []).append(node)
        return [(group[0], tuple(node.name for node in group)) for group in groups.values()]

    @cached_property
    def names_to_files(self) -> list[str]:
        """The names that some server gives to the kubelet's file."""
        return self.names_to(lambda forward: forward.reads_resolv_conf)

    def names_to(self, wanted: Callable[[Forward], bool]) -> list[str]:
        return list(dict.fromkeys(route.name for route in self._routes if any(map(wanted, route.forwards))))

    def names_to_line(self, forward: Forward) -> list[str]:
        """Those that it is given, in every block that imports its line."""
        return list(self._names_by_line.get(forward.directive.span, ()))

    @cached_property
    def _names_by_line(self) -> dict[Span, dict[str, None]]:
        names: dict[Span, dict[str, None]] = {}
        for route in self._routes:
            for forward in route.forwards:
                names.setdefault(forward.directive.span, {})[route.name] = None
        return names

    @cached_property
    def _routes(self) -> list[Route]:
        return [
            process.route(name, port, kind)
            for name in self.names
            for process in self.processes
            for port in sorted(process.server.router.ports)
            for kind in process.types
        ]

    def pods(self, number: int) -> list[Place]:
        ports = sorted(self.state.servers[number].router.ports)
        return [Place("pod", number, host, port) for host in self.state.nodes for port in ports]

    def locate(self, address: str, port: int, node: Node, pod: int | None = None) -> Place | None:
        """The server at an address, as the node sees it, or a pod of the server with that number."""
        address = canonical(address)
        if is_local(address):
            server = None if pod is None else self.state.servers[pod]
            if pod is not None and server and server.router.listens(address, port):
                return Place("pod", pod, node.name, port)
            return None if server and not server.workload.host_network else _resolver_at(node, address, port)
        for number, server in reversed(list(enumerate(self.state.servers))):  # the cache may bind CoreDNS's address
            if server.program == "coredns" and address in server.addresses and port == 53:
                return Place("service", number)
            bound = server.router.binds - {"0.0.0.0", "::"} or server.addresses
            if server.program == "node-cache" and address in bound and node.kubelet and port in server.router.ports:
                return Place("pod", number, node.name, port)
        on_pod_network = pod is not None and not self.state.servers[pod].workload.host_network
        if on_pod_network and (6 if ":" in address else 4) not in self.network.families:
            return None
        owner = node if address in self._listening[node.name] else self._owners.get(address)
        if owner is None:
            return self._probed_at(node, address, port)
        for number, server in enumerate(self.state.servers):
            if server.workload.host_network and owner.kubelet and server.router.listens(address, port):
                return Place("pod", number, owner.name, port)
        return _resolver_at(owner, address, port) or self._probed_at(node, address, port)

    def owner(self, address: str) -> Node | None:
        return self._owners.get(canonical(address))

    def host_server(self, address: str, node: Node) -> Place | None:
        """What a line of the host's own resolv.conf stands for: any loopback address is its local resolver."""
        place = self.locate(address, 53, node)
        if place is None and is_local(address) and node.resolvers:
            return Place("resolver", 0, node.name)
        return place

    def resolver(self, place: Place) -> Resolver:
        return self._resolvers(self.hosts[place.host])[place.number]

    def _resolvers(self, node: Node) -> tuple[Resolver, ...]:
        """The node's own, then those elsewhere that its probes saw pass names to the cluster."""
        return node.resolvers + self._probed[node.name]

    def _probed_at(self, node: Node, address: str, port: int) -> Place | None:
        for number, resolver in enumerate(self._probed[node.name], start=len(node.resolvers)):
            if {"address": address, "port": port} in resolver["listeners"]:
                return Place("resolver", number, node.name)
        return None

    def hops(self, query: Query) -> list[Hop]:
        if query not in self._hops:
            make = {"service": self._service_hops, "pod": self._pod_hops, "resolver": self._resolver_hops}
            self._hops[query] = list(make[query.place.kind](query))
        return self._hops[query]

    def inward(self, query: Query) -> dict[Query, Hop]:
        """Its successors, each with a hop that leads there."""
        if query not in self._inward:
            self._inward[query] = {hop.target: hop for hop in reversed(self.hops(query)) if hop.target}
        return self._inward[query]

    @cached_property
    def starts(self) -> list[Query]:
        """Every query to a pod that may not leave the cluster at once."""
        return [
            Query(place, name, kind)
            for number in range(len(self.state.servers))
            for place in self.pods(number)
            if self._asks_inward(place)
            for kind in self.types
            for name in self.names
        ]

    @cached_property
    def cycles(self) -> dict[Query, int]:
        return cyclic_components(self.starts, self.inward)

    def reach(self, place: Place | None, address: str, name: str) -> Reach:
        """Follow a query that was sent to an address through the nodes' resolvers."""
        if place is None or place.kind != "resolver":
            is_cluster = place is not None or self.network.serves_dns(address)
            return Reach((address,) if is_cluster else ())
        start = Query(place, name)
        if start not in self._reach:
            visited = reachable([start], self.among_resolvers)
            ends = [hop for query in visited for hop in self.hops(query) if not _is_resolver(hop.target)]
            inside = [hop.address for hop in ends if hop.target or self.network.serves_dns(hop.address)]
            self._reach[start] = Reach(tuple(inside), bool(cyclic_components([start], self.among_resolvers)))
        return self._reach[start]

    def among_resolvers(self, query: Query) -> list[Query]:
        return [target for target in self.inward(query) if _is_resolver(target)]

    def pod_servers(self, number: int, node: Node) -> list[tuple[str, str]]:
        """The addresses in the resolv.conf of a DNS server's pod, each with what put it there."""
        if (number, node.name) not in self._pod_servers:
            workload, path = self.state.servers[number].workload, node.kubelet.path if node.kubelet else ETC_RESOLV_CONF
            cluster_dns = node.setup.cluster_dns or self.network.cluster_dns
            servers = pod_resolv_conf(
                ResolvConf(node.file(path).conf.nameservers) if path else None,
                workload.dns_policy,
                host_network=workload.host_network,
                dns_config=workload.dns_config,
                cluster_dns=cluster_dns,
            ).nameservers
            own = workload.dns_config.nameservers if workload.dns_config else ()
            origin = "policy" if uses_cluster_dns(workload.dns_policy, workload.host_network) else "file"
            self._pod_servers[number, node.name] = [(one, "dnsConfig" if one in own else origin) for one in servers]
        return self._pod_servers[number, node.name]

    def endpoints(self, forward: Forward, number: int, node: Node) -> Iterator[tuple[str, str, int, str]]:
        """The word, address, port and origin of each server that a forward has on a node."""
        for word, target in forward.targets.items():
            if target.kind == "address":
                yield word, target.host, target.port, ""
            elif target.host == ETC_RESOLV_CONF:
                yield from ((word, address, 53, origin) for address, origin in self.pod_servers(number, node))

    def _forwarded_to(self, word: str, address: str, port: int, node: Node, pod: int) -> Place | None:
        """The cache's placeholder is a second Service in front of CoreDNS, whose address the cache never takes."""
        if word == "__PILLAR__CLUSTER__DNS__" and self.state.coredns:
            return Place("service", 0)
        return self.locate(address, port, node, pod)

    def _asks_inward(self, place: Place) -> bool:
        """Whether a cycle may start here. One through the cache's hop to CoreDNS is met from CoreDNS too."""
        node = self.hosts[place.host]
        targets = (
            self._forwarded_to(word, address, port, node, place.number)
            for forward in self.state.servers[place.number].router.forwards
            for word, address, port, _ in self.endpoints(forward, place.number, node)
        )
        return any(target and (target.kind != "service" or target.number == place.number) for target in targets)

    def _service_hops(self, query: Query) -> Iterator[Hop]:
        server = self.state.servers[query.place.number]
        for host in self.state.nodes:
            pod = Place("pod", query.place.number, host, server.router.main_port)
            yield Hop(query, query._replace(place=pod), next(iter(server.addresses), ""), 53)

    def _pod_hops(self, query: Query) -> Iterator[Hop]:
        for outcome in self.processes[query.place.number].outcomes(query.name, query.type, query.place.port):
            for lookup in with_aliases(outcome):
                for forward in lookup.forwards:
                    yield from self.forwarded(query, lookup, forward)

    def forwarded(self, query: Query, outcome: Outcome, forward: Forward) -> Iterator[Hop]:
        node, number = self.hosts[query.place.host], query.place.number
        for word, address, port, origin in self.endpoints(forward, number, node):
            place = self._forwarded_to(word, address, port, node, number)
            yield Hop(query, place and Query(place, outcome.name, outcome.type), address, port, forward, word, origin)

    def onward(self, query: Query) -> Iterator[tuple[Upstream, Place | None]]:
        """The upstreams that a resolver has for a query, each with the server there if we know it."""
        for upstream in upstreams_for(self.resolver(query.place), query.name):
            yield upstream, self.locate(upstream["address"], upstream["port"], self.hosts[query.place.host])

    def _resolver_hops(self, query: Query) -> Iterator[Hop]:
        resolver = self.resolver(query.place)
        for upstream, place in self.onward(query):
            if place == query.place and resolver["name"] != "unbound":  # the others skip their own addresses
                continue
            target = place and query._replace(place=place)
            address = canonical(upstream["address"])
            yield Hop(query, target, address, upstream["port"], origin=upstream["source"], zone=upstream["zone"])


def upstreams_for(resolver: Resolver, name: str) -> list[Upstream]:
    upstreams, local = addresses.route(resolver["upstreams"], name), longest_match(name, resolver["local_zones"])
    return [one for one in upstreams if local is None or specificity(local) < specificity(one["zone"])]


def _likeness(node: Node) -> tuple[object, ...]:
    """All that decides a path on the node. Its own addresses count only where it names them."""
    paths = [ETC_RESOLV_CONF, *([node.kubelet.path] if node.kubelet else [])]
    texts = (node.snapshot["files"][path]["text"] for path in paths if path in node.snapshot["files"])
    resolvers = repr(node.resolvers)
    named = [address for address in node.addresses if address in resolvers]
    probed = node.name if node.probes.results else ""
    return (
        node.kubelet,
        node.setup.cluster_dns,
        node.setup.domain,
        resolvers,
        probed,
        *map(node.file, paths),
        *texts,
        *named,
    )


def _listen_addresses(node: Node) -> set[str]:
    """A resolver may listen on a bridge or a dummy link, whose address every node has and no inventory names."""
    bound = (canonical(one["address"]) for resolver in node.resolvers for one in resolver["listeners"])
    return {address for address in bound if address != "*" and not is_local(address)}


def _is_resolver(query: Query | None) -> bool:
    return query is not None and query.place.kind == "resolver"


def _resolver_at(node: Node, address: str, port: int) -> Place | None:
    for wanted in ({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address), "*"):
        for number, resolver in enumerate(node.resolvers):
            if any((canonical(one["address"]), one["port"]) == (wanted, port) for one in resolver["listeners"]):
                return Place("resolver", number, node.name)
    return None
