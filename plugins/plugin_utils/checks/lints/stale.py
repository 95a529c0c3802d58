"""stale-dns-pod: a pod keeps its copy of resolv.conf until it is recreated."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model.addresses import canonical, why_unusable
from ...model.cluster import DnsServer
from ...model.documents import text_at
from ...model.findings import Finding
from ...model.messages import message
from ...trace.forecast import Forecast
from ...trace.topology import Topology
from ..common import is_passed_over


class StalePod(NamedTuple):
    server: DnsServer
    host: str
    name: str
    holds: list[str]
    fresh: list[str]


def stale_pods(topology: Topology) -> Iterator[StalePod]:
    """Only where the copy matters: the server forwards to it."""
    names = {text_at(pod.body, "metadata", "uid"): pod.name for pod in topology.state.facts.objects.of_kind("Pod")}
    for number, server in enumerate(topology.state.servers):
        if not any(forward.reads_resolv_conf for forward in server.router.forwards):
            continue
        for node in topology.state.nodes.values():
            for pod in node.snapshot["dns_pods"]:
                name = names.get(pod["uid"], pod["name"]) if pod["uid"] else pod["name"]
                is_known = not topology.state.facts.objects.live or name in names.values()
                fresh = [address for address, _ in topology.pod_servers(number, node)]
                differs = set(map(canonical, pod["nameservers"])) != set(map(canonical, fresh))
                if pod["program"] == server.program and is_known and differs:
                    yield StalePod(server, node.name, name or pod["uid"], pod["nameservers"], fresh)


def check_stale_pods(forecast: Forecast) -> Iterator[Finding]:
    if forecast.planned:  # applying the plan recreates them
        return
    network = forecast.cluster.facts.network
    for pod in stale_pods(forecast.now):
        unusable = (address for address in pod.holds if address not in pod.fresh and why_unusable(address, network))
        is_harmful = not all(is_passed_over(forecast.now.state, address, pod.holds) for address in unusable)
        nothing = [message("stale.nothing")]
        yield Finding(
            code="stale-dns-pod",
            summary=message(
                "stale.summary", server=pod.server.title, old=pod.holds or nothing, new=pod.fresh or nothing
            ),
            fix=message("stale.fix"),
            subject=(pod.server.key, *pod.holds),
            hosts=(pod.host,),
            severity="error" if is_harmful else "warning",
            moments=("now",),
        )
