"""The Services in front of a DNS server, and the ports of its pods that they aim at."""

from collections.abc import Iterator

from ..model.cluster import DnsServer, State
from ..model.documents import records_at, text_at
from ..model.objects import KubeObject
from .coredns.words import is_open


def services_of(state: State, server: DnsServer) -> list[KubeObject]:
    objects = state.facts.objects
    asked = set(objects.dns_addresses) & set(server.addresses[:1]) if state.nodes else set()
    return [one for one in objects.of_kind("Service") if asked.intersection(one.cluster_ips())]


def unserved_ports(server: DnsServer, service: KubeObject) -> Iterator[tuple[str, str]]:
    """The protocol and number of each target of the Service's port 53 where nothing can listen."""
    keys = (key for block in server.router.blocks for key in block.server.keys)
    containers = records_at(server.workload.object.pod_spec, "containers") if server.workload.object else []
    may_listen_elsewhere = containers[1:] or "dns.port" in str(containers) or any(map(is_open, keys))
    if may_listen_elsewhere or not server.config_map:
        return
    declared = [port for container in containers for port in records_at(container, "ports")]
    for port in records_at(service.body, "spec", "ports"):
        target = text_at(port, "targetPort")
        if not target or text_at(port, "port") != "53":
            continue
        target = next((text_at(one, "containerPort") for one in declared if text_at(one, "name") == target), target)
        if target.isdecimal() and int(target) not in server.router.ports:
            yield text_at(port, "protocol") or "UDP", target
