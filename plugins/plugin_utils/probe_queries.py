"""Which servers a node probes, and what it asks them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..module_utils.dns.client import MAX_EXCHANGES, ProbeResult
from ..module_utils.dns.wire import Question, question
from ..module_utils.formats.corefile.words import parse_target
from .installers.registry import INSTALLERS
from .model.addresses import canonical, parse_address, why_unusable, with_port
from .model.cluster import Cluster, Node
from .model.inputs import HostInput, Inputs
from .model.names import ROOT, zone_name
from .model.probes import Probes, inside_name, searched_name
from .model.variables import Variables
from .reading.cluster import read_cluster, read_objects
from .reading.nodes import read_node
from .reading.settings import read_upstreams
from .trace.lookups import Ask
from .trace.names_in_use import names_in_use

MAX_SERVERS = 24
MAX_QUESTIONS = 32
_MAX_SEARCH_DOMAINS = 6
_ORDINARY_NAME = "example.com"  # some resolvers refuse questions about the root


def probe(host: HostInput, manifests: Sequence[tuple[str, bytes]], ask: Ask) -> Probes:
    """`ask` sends each question to each server, from the node. The other nodes and the live cluster aren't read yet."""
    if not host.snapshot:
        raise LookupError(f"{host.name} was not read")
    values = {
        **host.variables.values,
        "noloop_accept": None,
        "noloop_repair": None,
        "noloop_exclude": None,
    }  # these two name other hosts
    variables = Variables(values, host.variables.broken)
    inputs, node = Inputs([host], variables, manifests=manifests), read_node(host, host.snapshot, INSTALLERS)
    cluster = read_cluster(inputs, [node], read_objects(inputs, [node]), INSTALLERS)
    domain, servers = cluster.facts.domain, _servers(cluster, node)
    first = Probes(domain, _in_batches(ask, servers, _questions(cluster, node)))
    # Those that know the API server's name are asked for its address too: reverse names loop more easily.
    knowing = {server: found for server in first.by_server if (found := first.api_addresses(server))}
    addresses = dict.fromkeys(filter(None, (parse_address(found[0]) for found in knowing.values())))
    reverse = [question(address.reverse_pointer, "PTR") for address in addresses]
    return Probes(domain, [*first.results, *_in_batches(ask, [with_port(*server) for server in knowing], reverse)])


def _in_batches(ask: Ask, servers: Sequence[str], questions: list[Question]) -> list[ProbeResult]:
    size = MAX_EXCHANGES // MAX_QUESTIONS
    batches = (list(servers[start : start + size]) for start in range(0, len(servers), size))
    return [result for batch in batches for result in ask(batch, questions)]


def _servers(cluster: Cluster, node: Node) -> list[str]:
    """Those that the inventory or the node names for all zones, and that a pod could use without TLS."""
    targets = map(parse_target, read_upstreams(node.variables))
    named = [(target.host, target.port) for target in targets if target.scheme == "dns"]
    named += [(address, 53) for file in node.files.values() for address in file.conf.nameservers]
    upstreams = (one for source in (*node.snapshot["managers"], *node.resolvers) for one in source["upstreams"])
    named += [(one["address"], one["port"]) for one in upstreams if one["zone"] == ROOT and not one["tls"]]
    usable = [(canonical(host), port) for host, port in named if port and not why_unusable(host, cluster.facts.network)]
    return [with_port(*server) for server in dict.fromkeys(usable)][:MAX_SERVERS]


def _questions(cluster: Cluster, node: Node) -> list[Question]:
    questions = []
    for name, record_type in _wanted(cluster, node):
        with suppress(ValueError):  # a search domain may be no name, or too long a one
            questions.append(question(name, record_type))
    return list(dict.fromkeys(questions))[:MAX_QUESTIONS]


def _wanted(cluster: Cluster, node: Node) -> Iterator[tuple[str, str]]:
    domain = cluster.facts.domain
    types = [{4: "A", 6: "AAAA"}[family] for family in cluster.facts.network.families]
    yield from ((ROOT, "NS"), (_ORDINARY_NAME, "A"), (domain, "SOA"))
    yield from ((name, kind) for name in (inside_name(domain), domain, searched_name(domain)) for kind in types)
    search = dict.fromkeys(zone_name(name) for file in node.files.values() for name in file.conf.search)
    yield from ((searched_name(name), types[0]) for name in list(search)[:_MAX_SEARCH_DOMAINS])
    yield from ((use.name, kind) for use in names_in_use(cluster) for kind in types)
