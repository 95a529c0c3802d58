"""A move to resolvers that the operator has newly declared: which they are, and what each must answer first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...module_utils.dns.addresses import is_within
from ...module_utils.formats.corefile.words import parse_target
from ..model.addresses import canonical
from ..model.hops import Send
from ..model.measurements import Probe, Sender, Server
from ..model.names import ROOT, zone_name
from ..pipeline import Planning, Result
from ..probes.choosing import Chooser, may_send
from ..probes.pods import dns_pods
from ..trace.clients.client import POD, Client, asking, clients_named
from ..trace.paths import Path
from ..trace.topology import Topology
from ..trace.trace import trace
from .expected import excuse
from .trials import Trial

_MOST_SEARCH_DOMAINS = 6
_Endpoint = tuple[str, int]


@dataclass
class Move:
    servers: list[str] = field(default_factory=list)
    trials: dict[str, list[Trial]] = field(default_factory=dict)  # by the host that sends them


@dataclass(frozen=True)
class _Name:
    name: str
    client: Client
    must_resolve: bool
    addresses: tuple[str, ...] = ()


def planned(result: Result, planning: Planning, guessed_name: str) -> Move:
    """Only a running cluster has pods to move. `guessed_name` is an outside name that it seems to need, or ""."""
    cluster, move = planning.draft.cluster, Move()
    declared = _declared(planning)
    if not (declared and planning.has_work and any(dns.config_map and dns.config_map.live for dns in cluster.servers)):
        return move
    chooser = Chooser(planning.draft.forecast.now)
    for wanted in _names(result, chooser, guessed_name):
        old = _in_use(planning, wanted)
        for path, send in _leaving(chooser.topology, wanted):
            if (canonical(send.address), send.port) in declared - old:
                move.servers.append(Server("upstream", canonical(send.address), send.port).endpoint)
                for sender in _senders(chooser, path, send):
                    move.trials.setdefault(sender.node, []).append(_trial(chooser, wanted, sender, send, old))
    trials = {host: list(dict.fromkeys(own)) for host, own in move.trials.items()}
    return Move(list(dict.fromkeys(move.servers)), trials)


def _declared(planning: Planning) -> set[_Endpoint]:
    settings = planning.draft.cluster.facts.settings
    in_zones = (word for zones in settings.zones.values() for zone in zones for word in zone.nameservers)
    targets = map(parse_target, (*settings.upstreams, *in_zones))
    return {(canonical(target.host), target.port) for target in targets if target.kind == "address"}


def _names(result: Result, chooser: Chooser, guessed_name: str) -> Iterator[_Name]:
    facts = chooser.state.facts
    for route in facts.settings.routes:
        if not excuse(result, (route.name, route.client)):
            clients = clients_named(route.client, chooser.state, "noloop_expect")
            yield from (_Name(route.name, client, True, route.addresses) for client in clients)
    given = facts.variables.text("noloop_verify_name")
    if given or not facts.settings.air_gapped:
        name, coredns = f"{zone_name(given or guessed_name or chooser.outside_name)}.", chooser.state.coredns
        clients = [POD, asking(coredns)] if coredns else [POD]  # a node cache may keep the pods' queries from CoreDNS
        yield from (_Name(name, client, bool(given)) for client in clients)


def _leaving(topology: Topology, wanted: _Name) -> Iterator[tuple[Path, Send]]:
    """Where a pod or a DNS server hands the name to a server that is not the cluster's."""
    for path in trace(topology, wanted.client, wanted.name):
        for send in path.sends if path.end == "upstream" else ():
            is_from_cluster = send.sender is None or send.sender.place.kind == "pod"
            if is_from_cluster and (send.target is None or send.target.place.kind == "resolver"):
                yield path, send


def _in_use(planning: Planning, wanted: _Name) -> set[_Endpoint]:
    """If the name gets nowhere now, the nodes' own upstreams are no move either, and must not hold up the fix."""
    found = planning.found
    in_use = {(canonical(send.address), send.port) for _, send in _leaving(found.now, wanted)}
    return in_use or {(address, 53) for node, _ in found.now.alike for address in found.upstreams(node.name)}


def _senders(chooser: Chooser, path: Path, send: Send) -> list[Sender]:
    """From where the queries will leave. Only plain DNS can be sent."""
    nodes = [node for node in chooser.state.hosts if may_send(node)]
    if send.forward and send.forward.targets[send.word].scheme not in ("dns", ""):
        return []
    if not send.sender or chooser.state.servers[send.sender.place.number].program != "coredns":
        hosts = set(path.hosts)
        return [Sender("node", node.name) for node in nodes if node.name in hosts]
    entered = [(node, pods) for node in nodes if (pods := chooser.hops.dns_pods_on(node))]
    if entered:
        return [Sender("dns-pod", node.name, tuple(pod.pod for pod in pods)) for node, pods in entered]
    running = {pod.node for pod in dns_pods(chooser.state)}
    return [Sender("node", node.name) for node in [node for node in nodes if node.name in running] or nodes[:1]]


def _trial(chooser: Chooser, wanted: _Name, sender: Sender, send: Send, old: set[_Endpoint]) -> Trial:
    only_tcp = bool(send.forward and send.forward.has_option("force_tcp"))

    def probe(endpoint: _Endpoint, name: str, kind: str) -> Probe:
        effort = "brief-tcp" if only_tcp else "brief"
        return Probe(sender, Server("upstream", *endpoint), name, "expect", (kind,), effort, only_tcp=only_tcp)

    name = zone_name(send.name or wanted.name)
    names = [name, *(f"{name}.{domain}" for domain in _search_domains(chooser, wanted, sender.node))]
    kinds = [{4: "A", 6: "AAAA"}[family] for family in chooser.topology.network.families]
    new = [probe((canonical(send.address), send.port), asked, kind) for asked in names for kind in kinds]
    controls = (
        [] if wanted.must_resolve else [probe(server, name, kind) for server in sorted(old)[:3] for kind in kinds]
    )
    return Trial(tuple(new), tuple(controls), wanted.must_resolve, wanted.addresses)


def _search_domains(chooser: Chooser, wanted: _Name, host: str) -> Sequence[str]:
    """The trace takes a name that is made from the search list for unknown, and a real server may know it."""
    if wanted.name.endswith("."):
        return ()
    search = map(zone_name, wanted.client.resolv_conf(chooser.topology.hosts[host], chooser.state).search)
    inside = chooser.state.facts.domain
    return [domain for domain in search if domain != ROOT and not is_within(domain, inside)][:_MOST_SEARCH_DOMAINS]
