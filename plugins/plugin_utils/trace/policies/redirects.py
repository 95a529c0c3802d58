"""CiliumLocalRedirectPolicy: queries for an address go to a DNS pod on the sender's own node."""

from collections.abc import Iterator
from typing import NamedTuple

from ....module_utils.dns.interceptors import REDIRECT
from ...model.addresses import canonical
from ...model.cluster import State
from ...model.documents import dig, mapping_at, records_at, text_at
from ...model.hops import Actor, Hop, hop
from ...model.messages import Decision, Location
from ...model.objects import KubeObject
from .catalog import in_table
from .selectors import Labels, NotUnderstood, read_selector, selects


class Redirecting(Decision):
    REDIRECTS = "policies.redirects"


class Redirect(NamedTuple):
    object: KubeObject
    addresses: tuple[str, ...]
    server: int  # among the cluster's DNS servers
    port: int
    spares_backend: bool

    @property
    def hop(self) -> Hop:
        source = self.object.source
        return hop(
            Actor("policy", Location(source)), Redirecting.REDIRECTS, Location(source, field="spec.redirectBackend")
        )


def redirects(state: State) -> Iterator[Redirect]:
    """Those that lead to a DNS server that was read. What any other pod answers is not known."""
    for found, row in in_table(state.facts.objects):
        if row.traced and row.effect == REDIRECT and (addresses := _frontend(found, state)):
            backend = mapping_at(found.body, "spec", "redirectBackend")
            entries = (entry for entry in records_at(backend, "toPorts") if text_at(entry, "protocol") != "TCP")
            port = next((text_at(entry, "port") for entry in entries), "")
            for number in _backends(found, state)[:1] if port.isdecimal() else ():
                if int(port) in state.servers[number].router.ports:
                    spares = dig(found.body, "spec", "skipRedirectFromBackend") is True
                    yield Redirect(found, addresses, number, int(port), spares)


def _frontend(found: KubeObject, state: State) -> tuple[str, ...]:
    frontend = mapping_at(found.body, "spec", "redirectFrontend")
    matcher = mapping_at(frontend, "addressMatcher") or mapping_at(frontend, "serviceMatcher")
    ports = [(text_at(entry, "port"), text_at(entry, "protocol")) for entry in records_at(matcher, "toPorts")]
    if ports and not any(port == "53" and protocol != "TCP" for port, protocol in ports):
        return ()
    if address := text_at(matcher, "ip"):
        return (canonical(address),)
    name, namespace = text_at(matcher, "serviceName"), text_at(matcher, "namespace")
    if namespace != found.namespace:  # Cilium refuses that
        return ()
    service = state.facts.objects.get("Service", name, namespace)
    usual = state.facts.network.cluster_dns[:1] if (namespace, name) == ("kube-system", "kube-dns") else ()
    return (service.cluster_ips() if service else ()) or usual


def _backends(found: KubeObject, state: State) -> list[int]:
    try:
        selector = read_selector(dig(found.body, "spec", "redirectBackend", "localEndpointSelector"), "")
    except NotUnderstood:
        return []
    return [
        number
        for number, server in enumerate(state.servers)
        if server.program == "node-cache" and server.workload.namespace == found.namespace
        if selects(selector, Labels(dict(server.workload.labels or ()), server.workload.labels is not None))
    ]
