"""The names that only the cluster answers, whether or not its DNS works."""

from typing import NamedTuple

from ...module_utils.dns.addresses import is_within
from ..model.addresses import subnet_of
from ..model.messages import Message, message
from .topology import Topology


class ClusterName(NamedTuple):
    why: Message
    addresses: tuple[str, ...]  # the fixed ones, where they are known


def cluster_name(topology: Topology, name: str) -> ClusterName | None:
    facts, final = topology.state.facts, name
    for outcome in topology.processes[0].outcomes(name)[:1] if topology.state.coredns else ():
        inside = tuple(address for address in outcome.addresses if subnet_of(address, facts.network.service_subnets))
        if outcome.plugin == "hosts" and inside:
            return ClusterName(message("cluster-names.hosts"), inside)
        final = outcome.name
    labels = final.removesuffix(f".{facts.domain}").removesuffix(".svc").split(".")
    service = facts.objects.get("Service", labels[0], labels[1]) if len(labels) == 2 else None
    is_api = labels == ["kubernetes", "default"]
    if not (is_within(final, f"svc.{facts.domain}") or final.endswith(".svc") or (service and final == name) or is_api):
        return None
    addresses = service.cluster_ips() if service else ()
    if is_api and not addresses:
        addresses = tuple(str(subnet[1]) for subnet in facts.network.service_subnets[:1])
    why = message("cluster-names.service") if final == name else message("cluster-names.rewritten", name=final)
    return ClusterName(why, addresses)
