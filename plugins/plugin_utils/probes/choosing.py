"""Which probes each node sends. A node's share doesn't grow with the fleet."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ...module_utils.dns.addresses import is_within
from ...module_utils.formats import resolv_conf
from ..model.addresses import is_local
from ..model.cluster import Cluster, Node
from ..model.measurements import LOOKUP, Hop, Probe, Purpose, Sender, probe_mode
from ..model.names import ANY, ROOT, any_name_in, inside_name, searched_name, zone_name
from ..model.pod_names import namespace_of
from ..trace.clients.client import NODE, POD, Client, asking, clients_named
from ..trace.cluster_names import cluster_name
from ..trace.topology import Topology
from . import site, vouching
from .hops import Hops, Question, prediction_for
from .pods import ordinary_pods, pods_of_client, running_on

_PUBLIC_NAME = "example.com"
_OUTSIDE: tuple[Hop, ...] = ("node-resolver", "upstream")
_MOST_SEARCH_DOMAINS = 6
_MOST_ZONES = 24  # each with other forwarders than the rest
_MOST_THOROUGH_ZONES = 4


def for_audit(cluster: Cluster, topology: Topology) -> dict[str, list[Probe]]:
    """By the host that sends them. `topology` is the cluster as it is now."""
    chooser = Chooser(topology)
    nodes = [node for node in topology.state.hosts if may_send(node)]
    running = [node for node in nodes if node.kubelet and running_on(node)]
    probes = [probe for node in running for probe in chooser.of_node(node)]
    probes += vouching.probes(chooser.hops, running, chooser.inside, chooser.outside)
    probes += site.probes(cluster, nodes, probes, chooser.outside_name)
    return by_sending_host(topology, probes)


def for_name(cluster: Cluster, topology: Topology, name: str, clients: Sequence[Client]) -> dict[str, list[Probe]]:
    """For `explain`. With noloop_probe: true, every node looks the name up, be it for want of a pod or in a loop."""
    chooser, probes = Chooser(topology), list[Probe]()
    nodes = [node for node in topology.state.hosts if may_send(node)]
    for node in nodes:
        probes += chooser.of_question(node, name, clients)
    probes += site.probes(cluster, nodes, probes, chooser.outside_name)
    return by_sending_host(topology, probes)


def may_send(node: Node) -> bool:
    """Only a running machine has a list of pods."""
    return "pods" in node.snapshot and probe_mode(node.variables) != "false"


def by_sending_host(topology: Topology, probes: Iterable[Probe]) -> dict[str, list[Probe]]:
    """A sender asks a server each question once. The first probe that wants it says what the reply means."""
    distinct: dict[object, Probe] = {}
    for probe in probes:
        distinct.setdefault((probe.sender, probe.server, probe.name, probe.types), probe)
    hosts: dict[str, list[Probe]] = {}
    for probe in distinct.values():
        if may_send(topology.hosts[probe.sender.node]):
            hosts.setdefault(probe.sender.node, []).append(probe)
    return hosts


class Chooser:
    def __init__(self, topology: Topology) -> None:
        self.topology, self.state, self.hops = topology, topology.state, Hops(topology)
        facts = self.state.facts
        self.restricted = vouching.restricted_namespaces(self.topology)
        api = facts.objects.get("Service", "kubernetes", "default")
        addresses = api.cluster_ips() if api and api.live else ()
        thorough: tuple[Hop, ...] = ("node-cache", "service", "dns-pod")
        self.inside = Question(f"{inside_name(facts.domain)}.", "inside", thorough, True, addresses)
        self.outside_name = zone_name(facts.variables.text("noloop_verify_name") or _PUBLIC_NAME)
        outside = Question(f"{self.outside_name}.", "outside", _OUTSIDE)
        self.outside = [] if facts.settings.air_gapped else [outside]

    def of_node(self, node: Node) -> Iterator[Probe]:
        yield from self._of_questions(node, [self.inside, *self.outside, *self._searched(node), *self._zones])
        for question in self.outside:
            yield from self.hops.along(NODE, Sender("node", node.name), question._replace(thorough=()))
        for name, clients in self._expectations:
            yield from self.of_name(node, name, clients, "control")

    def of_question(self, node: Node, name: str, clients: Sequence[Client]) -> Iterator[Probe]:
        traced = (paths for client in clients for paths in self.hops.traced(client, name)[0].values())
        is_by_cluster = any(path.programs for paths in traced for path in paths)
        for client in (client for client in clients if client.runs_on(node) and not client.asks):
            sender = self.sender(client, node)
            if sender and is_by_cluster and self.hops.predicted(client, node.name, self.inside) == "works":
                yield from self.hops.along(client, sender, self.inside)
            if probe_mode(node.variables) == "true" and (sender := sender or self.stand_in(client, node)):
                yield from filter(None, [self.lookup(client, sender, name, even_in_a_loop=True)])
        yield from self.of_dns_pods(node, [self.inside] if is_by_cluster else [])
        yield from self.of_name(node, name, clients, "zone")

    def _of_questions(self, node: Node, questions: list[Question]) -> Iterator[Probe]:
        """From an ordinary pod, and from each DNS pod of the node."""
        if sender := self.sender(POD, node):
            yield from (probe for question in questions for probe in self.hops.along(POD, sender, question))
        yield from self.of_dns_pods(node, questions)

    def of_dns_pods(self, node: Node, questions: list[Question]) -> Iterator[Probe]:
        """A pod that asks itself shows whether it or the network is at fault."""
        if self.state.coredns is None:
            return
        client = asking(self.state.coredns)
        for pod in self.hops.dns_pods_on(node):
            sender = Sender("dns-pod", node.name, (pod.pod,))
            for question in questions:
                if prediction := self.hops.predicted(client, node.name, question):
                    effort = "thorough" if "dns-pod" in question.thorough else "brief"
                    name, types = zone_name(question.name), (self.hops.type,)
                    yield Probe(sender, pod, name, question.purpose, types, effort, prediction, question.addresses)
                    yield from self.hops.along(client, sender, question)

    def of_name(self, node: Node, name: str, clients: Sequence[Client], purpose: Purpose) -> Iterator[Probe]:
        """A lookup by each client, and the same name at each hop, which tells where a lookup fails.

        A single label is left to the search list, and sent to no hop as it stands.
        """
        at_hops = Question(name, purpose, () if purpose == "control" else _OUTSIDE, self._is_inside(name))
        is_whole = "." in zone_name(name)
        for client in clients:
            if (sender := self.sender(client, node)) and (lookup := self.lookup(client, sender, name)):
                yield lookup
                yield from self.hops.along(client, sender, at_hops) if is_whole else ()
        if is_whole and self.hops.dns_pods_on(node):
            arriving = dict.fromkeys(asked for client in clients for asked in self.hops.arriving(client, name))
            yield from self.of_dns_pods(node, [at_hops._replace(name=f"{asked}.") for asked in arriving])

    def lookup(self, client: Client, sender: Sender, name: str, even_in_a_loop: bool = False) -> Probe | None:
        """None if the name can loop or cross an air gap, or if the client finds it in a file and sends no query."""
        if self.hops.crosses_air_gap(client, name):
            return None
        by_host, loops = self.hops.traced(client, name)
        paths = by_host.get(sender.node, [])
        if (loops and not even_in_a_loop) or all(path.end == "static" and not path.sends for path in paths):
            return None
        types = tuple({4: "A", 6: "AAAA"}[family] for family in self.topology.network.families)
        prediction = prediction_for(paths, Question(name, "expect", is_inside=self._is_inside(name)))
        return Probe(sender, LOOKUP, name, "expect", types, "", prediction)

    def _is_inside(self, name: str) -> bool:
        return cluster_name(self.topology, zone_name(name)) is not None

    def sender(self, client: Client, node: Node) -> Sender | None:
        """None if the client has no running pod there."""
        if not client.runs_on(node) or client.asks:
            return None
        if client.workload is None:
            return self.stand_in(client, node)
        if client.name != POD.name:
            pods = pods_of_client(client, node)
            return Sender("client", node.name, pods, client.name) if pods else None
        pods = ordinary_pods(self.state, node, self.restricted)
        is_restricted = bool(pods) and namespace_of(pods[0]) in self.restricted
        return Sender("client", node.name, pods, client.name, restricted=is_restricted) if pods else None

    def stand_in(self, client: Client, node: Node) -> Sender | None:
        """The node's own network, with the client's resolv.conf. None if its only server is inside its own pod."""
        conf, on_pod_network = client.resolv_conf(node, self.state), not client.reads_hosts_file
        servers = [server for server in conf.nameservers or ("127.0.0.1",) if not (on_pod_network and is_local(server))]
        text = resolv_conf.render(servers, conf.search, conf.options)
        return Sender("node", node.name, client=client.name, resolv_conf=text) if servers else None

    def _searched(self, node: Node) -> list[Question]:
        search = node.file(node.kubelet.path).conf.search if node.kubelet and self.outside else ()
        domains = [domain for domain in dict.fromkeys(map(zone_name, search)) if domain != ROOT]
        return [Question(f"{searched_name(domain)}.", "search") for domain in domains[:_MOST_SEARCH_DOMAINS]]

    @cached_property
    def _zones(self) -> list[Question]:
        """A name in one zone for each set of forwarders."""
        names: dict[object, str] = {}
        for forward in (forward for server in self.state.servers for forward in server.router.forwards):
            in_zones = (name for name in self.topology.names_to_line(forward) if name.startswith(f"{ANY}."))
            if not forward.is_default and (name := next(filter(self._is_outside, in_zones), "")):
                names.setdefault(frozenset(forward.targets), name)
        resolvers = (resolver for node, _ in self.topology.alike for resolver in node.resolvers)
        for upstream in (upstream for resolver in resolvers for upstream in resolver["upstreams"]):
            if upstream["zone"] != ROOT and self._is_outside(name := any_name_in(upstream["zone"])):
                names.setdefault((upstream["address"], upstream["port"]), name)
        return [
            Question(f"{name}.", "zone", ("upstream",) if number < _MOST_THOROUGH_ZONES else ())
            for number, name in enumerate(list(dict.fromkeys(names.values()))[:_MOST_ZONES])
        ]

    def _is_outside(self, name: str) -> bool:
        """A server for a reverse zone often has only some of its subnets, and refuses the rest."""
        return not is_within(name, self.state.facts.domain) and not is_within(name, "arpa")

    @cached_property
    def _expectations(self) -> list[tuple[str, list[Client]]]:
        expected = self.state.facts.settings.expectations
        return [(name, clients_named(whose, self.state, "noloop_expect")) for name, whose in expected]
