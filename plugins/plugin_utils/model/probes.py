"""What one node's probes showed about the servers that it asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...module_utils.dns.addresses import Upstream, is_within
from ...module_utils.dns.client import ProbeResult
from ...module_utils.node.snapshot import Listener, Resolver
from .addresses import Network, canonical, subnet_of
from .names import ANY, ROOT

PROBED = "seen by a probe"  # stands where a resolver's route names its file
_WHEN_PROBED = "when the node probed it"
Endpoint = tuple[str, int]
_WORKING = ("answer", "nodata", "nxdomain")
_FAILURES = {
    "timeout": "gave no reply",
    "unreachable": "could not be reached",
    "refused": "refused every query",
    "servfail": "failed every query",
    "malformed": "sent only broken replies",
    "truncated": "sent only truncated replies",
}


def inside_name(domain: str) -> str:
    return f"kubernetes.default.svc.{domain}"


def searched_name(domain: str) -> str:
    """What a search domain makes of an outside name that doesn't exist. Only a wildcard answers it."""
    return f"{ANY}.example.{domain}"


@dataclass(frozen=True)
class Probes:
    domain: str = ""  # the cluster domain, as the node knew it
    results: Sequence[ProbeResult] = ()
    error: str = ""  # why probes were asked for, and not sent

    @cached_property
    def by_server(self) -> dict[Endpoint, list[ProbeResult]]:
        found: dict[Endpoint, list[ProbeResult]] = {}
        for result in self.results:
            found.setdefault((canonical(result["server"]), result["port"]), []).append(result)
        return found

    def about(self, server: Endpoint, name: str) -> list[ProbeResult]:
        return [result for result in self.by_server.get(server, ()) if result["name"] == name]

    def answers(self, server: Endpoint, name: str) -> list[str]:
        return [answer for result in self.about(server, name) for answer in result["answers"]]

    def why_dead(self, address: str, port: int = 53) -> str:
        """To follow the address in a sentence; "" if it resolved anything, or wasn't asked."""
        results = self.by_server.get((canonical(address), port), [])
        # A resolver may deny the cluster domain from a list of its own. One that answers it is judged as a loop.
        outside = [result["status"] for result in results if not self._is_about_the_cluster(result)]
        if not outside or set(outside) & set(_WORKING) or any(result["answers"] for result in results):
            return ""
        return f"{_FAILURES[max(sorted(set(outside)), key=outside.count)]} {_WHEN_PROBED}"

    def api_addresses(self, server: Endpoint) -> list[str]:
        """What it says of the API server's Service, which only a cluster's DNS knows. A wildcard doesn't count."""
        wildcard = self.answers(server, searched_name(self.domain))
        return [address for address in self.answers(server, inside_name(self.domain)) if address not in wildcard]

    def resolvers(self, network: Network) -> Iterator[Resolver]:
        """Each server that passes names on to the cluster, as a resolver with the routes that were seen."""
        for address, port in self.by_server if network.cluster_dns else ():
            subnets = network.service_subnets
            if any(subnet_of(one, subnets) or not subnets for one in self.api_addresses((address, port))):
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
            if result["type"] == "PTR" and inside_name(self.domain) in result["answers"]:
                yield result["name"].partition(".")[2]
        if all(result["status"] not in _WORKING for result in results if not self._is_about_the_cluster(result)):
            yield ROOT

    def _is_about_the_cluster(self, result: ProbeResult) -> bool:
        return result["type"] == "PTR" or is_within(result["name"], self.domain)
