"""What a node's own queries showed about its upstreams. With noloop_probe: true, the trace and the plan use it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from ipaddress import ip_address

from ...module_utils.dns.addresses import Upstream, is_within
from ...module_utils.dns.client import WORKING
from ...module_utils.node.snapshot import Listener, Resolver
from .addresses import Network, canonical, subnet_of
from .measurements import Measurement
from .messages import Message, message
from .names import ANY, ROOT, inside_name, searched_name

PROBED = "seen by a probe"  # stands where a resolver's route names its file
Endpoint = tuple[str, int]


@dataclass(frozen=True)
class Replies:
    results: Sequence[Measurement] = ()

    def __bool__(self) -> bool:
        return bool(self.results)

    @cached_property
    def domain(self) -> str:
        """The cluster domain is the one name whose SOA record is asked for."""
        return next((result.probe.name for result in self.results if result.probe.types == ("SOA",)), "")

    @cached_property
    def by_server(self) -> dict[Endpoint, list[Measurement]]:
        found: dict[Endpoint, list[Measurement]] = {}
        for result in self.results:
            found.setdefault((result.probe.server.address, result.probe.server.port), []).append(result)
        return found

    def about(self, server: Endpoint, name: str) -> list[Measurement]:
        return [result for result in self.by_server.get(server, ()) if result.probe.name == name]

    def answers(self, server: Endpoint, name: str) -> list[str]:
        return [answer for result in self.about(server, name) for answer in result.answers]

    def why_dead(self, address: str, port: int = 53) -> Message | None:
        """To follow the address in a sentence. None if it resolved anything, or wasn't asked."""
        results = self.by_server.get((canonical(address), port), []) if self.results else []
        # A resolver may deny the cluster domain from a list of its own. One that answers it is checked as a loop.
        outside = [result for result in results if not self._is_about_the_cluster(result)]
        if not outside or any(map(_works, outside)) or any(result.answers for result in results):
            return None
        statuses = [result.status for result in outside]
        return message(f"replies.{max(sorted(set(statuses)), key=statuses.count)}")

    def api_addresses(self, server: Endpoint) -> list[str]:
        """What it says of the API server's Service, which only a cluster's DNS knows. A wildcard doesn't count."""
        wildcard = self.answers(server, searched_name(self.domain))
        return [address for address in self.answers(server, inside_name(self.domain)) if address not in wildcard]

    def resolvers(self, network: Network) -> Iterator[Resolver]:
        """Each server that passes names on to the cluster, as a resolver with the routes that were seen."""
        for address, port in self.by_server if network.cluster_dns else ():
            subnets = network.service_subnets
            if any(subnet_of(answer, subnets) or not subnets for answer in self.api_addresses((address, port))):
                upstreams = [
                    Upstream(address=network.cluster_dns[0], port=53, zone=zone, tls=False, source=PROBED)
                    for zone in self._zones_sent_back((address, port))
                ]
                listeners = [Listener(address=address, port=port)]
                name = f"the resolver {address}"
                yield Resolver(
                    name=name, listeners=listeners, upstreams=upstreams, local_zones=[], local_data={}, recursive=False
                )

    def _zones_sent_back(self, server: Endpoint) -> Iterator[str]:
        results = self.by_server[server]
        yield self.domain
        for result in results:
            if result.probe.types == ("PTR",) and inside_name(self.domain) in result.answers:
                yield result.probe.name.partition(".")[2]
        if not any(_works(result) for result in results if not self._is_about_the_cluster(result)):
            yield ROOT

    def _is_about_the_cluster(self, result: Measurement) -> bool:
        return result.probe.types == ("PTR",) or is_within(result.probe.name, self.domain)


def _works(result: Measurement) -> bool:
    return not result.statuses().keys().isdisjoint(WORKING)


def replies_by_node(measurements: Iterable[Measurement]) -> dict[str, Replies]:
    """A server's replies count only if it was asked the whole set of questions, which has one for the root."""
    sent = [found for found in measurements if found.probe.sender.kind == "node" and found.tallies]
    surveyed = {(found.probe.sender, found.probe.server) for found in sent if found.probe.name == ROOT}
    nodes: dict[str, list[Measurement]] = {}
    for found in (found for found in sent if (found.probe.sender, found.probe.server) in surveyed):
        nodes.setdefault(found.probe.sender.node, []).append(found)
    return {node: Replies(own) for node, own in nodes.items()}


def view_of(results: Sequence[Measurement]) -> str:
    """Addresses often differ from one query to the next, so only their kind counts. Silence says nothing."""
    lookups = [result for result in results if result.probe.types in (("A",), ("AAAA",))]
    if addresses := [ip_address(answer) for result in lookups for answer in result.answers]:
        return "public" if any(address.is_global for address in addresses) else "private"
    return "none" if {result.status for result in lookups} & {"nxdomain", "nodata", "refused", "servfail"} else ""


def are_remarkable(fleet: Iterable[Replies]) -> bool:
    """Whether an upstream answers a name that it should not know, or two of them see a name differently."""
    views: dict[str, set[str]] = {}
    for replies in fleet:
        for server, results in replies.by_server.items():
            for name in {result.probe.name for result in results}:
                is_unknown_outside = name.startswith(ANY) or is_within(name, replies.domain)
                if is_unknown_outside and replies.answers(server, name):
                    return True
                views.setdefault(name, set()).add(view_of(replies.about(server, name)))
    return any(len(own - {""}) > 1 for own in views.values())
