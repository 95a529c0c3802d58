"""Questions that show what kind of server an upstream is: dead, a way back to the cluster, or one with a wildcard."""

from collections.abc import Iterator, Sequence

from ...module_utils.formats.corefile.words import parse_target
from ..model.addresses import canonical, parse_address, why_unusable
from ..model.cluster import Cluster, Node
from ..model.measurements import Probe, Sender, Server, probe_mode
from ..model.names import ROOT, inside_name, searched_name, zone_name
from ..reading.settings import read_upstreams
from ..trace.names_in_use import names_in_use

_MOST_SERVERS = 24
_MOST_QUESTIONS = 32
_MOST_SEARCH_DOMAINS = 6


def probes(cluster: Cluster, nodes: Sequence[Node], traced: Sequence[Probe], outside_name: str) -> list[Probe]:
    """From the nodes' own networks, so that they also tell a dead upstream from one that only pods can't reach.

    What a DNS pod asks, another node asks too. That tells a dead upstream from one that shuts out the pod's node.
    """
    asked: dict[str, dict[Server, None]] = {}
    compared = []
    senders = list(dict.fromkeys(probe.sender.node for probe in traced))
    following = dict(zip(senders, [*senders[1:], *senders[:1]], strict=True))
    for probe in traced:
        if probe.sender.kind == "dns-pod" and probe.server.hop == "upstream" and probe.purpose in ("outside", "zone"):
            control = probe._replace(purpose="control", effort="brief")
            compared += [
                control._replace(sender=Sender("node", host))
                for host in (probe.sender.node, following[probe.sender.node])
            ]
            if probe.purpose == "outside":
                asked.setdefault(probe.sender.node, {})[probe.server] = None
    for node in (node for node in nodes if probe_mode(node.variables) == "true"):
        asked.setdefault(node.name, {}).update(dict.fromkeys(_candidates(cluster, node)))
    if not asked or cluster.facts.settings.air_gapped:
        return compared
    used: dict[str, list[str]] = {}
    for use in names_in_use(cluster):
        used.setdefault(use.host, []).append(use.name)
    for node in (node for node in nodes if node.name in asked):
        names = [*used.get(node.name, ()), *used.get("", ())]
        questions = list(dict.fromkeys(_questions(cluster, node, outside_name, names)))[:_MOST_QUESTIONS]
        compared += [
            Probe(Sender("node", node.name), server, name, "control", (record_type,))
            for server in list(asked[node.name])[:_MOST_SERVERS]
            for name, record_type in questions
        ]
    return compared


def _candidates(cluster: Cluster, node: Node) -> Iterator[Server]:
    """Those that a plan could pick: the inventory or the node names them for all zones, and a pod could use them."""
    targets = map(parse_target, read_upstreams(node.variables))
    named = [(target.host, target.port) for target in targets if target.scheme == "dns"]
    named += [(address, 53) for file in node.files.values() for address in file.conf.nameservers]
    upstreams = (entry for source in (*node.snapshot["managers"], *node.resolvers) for entry in source["upstreams"])
    named += [(entry["address"], entry["port"]) for entry in upstreams if entry["zone"] == ROOT and not entry["tls"]]
    for address, port in named:
        if port and not why_unusable(address, cluster.facts.network):
            yield Server("upstream", canonical(address), port)


def _questions(cluster: Cluster, node: Node, outside_name: str, used: list[str]) -> Iterator[tuple[str, str]]:
    domain, network = cluster.facts.domain, cluster.facts.network
    types = [{4: "A", 6: "AAAA"}[family] for family in network.families]
    yield from ((ROOT, "NS"), (outside_name, types[0]), (domain, "SOA"))
    yield from ((name, kind) for name in (inside_name(domain), domain, searched_name(domain)) for kind in types)
    api = cluster.facts.objects.get("Service", "kubernetes", "default")
    addresses = [*map(parse_address, api.cluster_ips() if api else ()), *(net[1] for net in network.service_subnets)]
    yield from ((address.reverse_pointer, "PTR") for address in addresses[:1] if address)  # these loop more easily
    search = dict.fromkeys(zone_name(name) for file in node.files.values() for name in file.conf.search)
    yield from ((searched_name(name), types[0]) for name in list(search)[:_MOST_SEARCH_DOMAINS] if name != ROOT)
    yield from ((name, kind) for name in used for kind in types)
