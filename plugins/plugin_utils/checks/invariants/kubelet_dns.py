"""cluster-dns-mismatch: a kubelet's clusterDNS or clusterDomain is not what the cluster serves."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, cast

from ...model.addresses import is_local, is_public, parse_address, subnet_of
from ...model.advice import Advice, SetKubelets
from ...model.cluster import DnsServer, Node, State
from ...model.documents import records_at, text_at
from ...model.findings import Finding, Severity
from ...model.messages import Location, Message, Value, message
from ...trace.paths import Path
from ...trace.topology import Topology
from ...trace.unset import KubeletSetting, gives_no
from ..common import moments


class _Fault(NamedTuple):
    severity: Severity
    address: str
    summary: Message
    fix: Message
    advice: tuple[Advice, ...] = ()


def _where(state: State, node: Node) -> Message:
    """Nodes with equal settings share a finding, so each one's fix names them all."""
    settings = node.setup.cluster_dns, node.setup.domain
    alike = (name for name, other in state.nodes.items() if (other.setup.cluster_dns, other.setup.domain) == settings)
    return state.facts.installer.kubelet_place(state.facts.objects, alike)


def _set(state: State, node: Node, setting: KubeletSetting, value: Value) -> Message:
    return message("kubelet_dns.set-fix", setting=setting, value=value, where=_where(state, node))


def _to_cluster_dns(state: State, node: Node, fix: Message) -> tuple[Advice, ...]:
    addresses = _served_addresses(state)
    return (Advice(fix, SetKubelets((node.setup.cluster_dns, node.setup.domain), addresses)),) if addresses else ()


def check_settings(topology: Topology) -> Iterator[Finding]:
    """What shows without a query. Otherwise the trace takes the kubelet's word for where cluster DNS is."""
    yield from _derived_address(topology.state)
    for node in topology.state.nodes.values():
        faults = (
            Finding(
                code="cluster-dns-mismatch",
                summary=fault.summary,
                fix=fault.fix,
                advice=fault.advice,
                hosts=(node.name,),
                severity=fault.severity,
                moments=moments(topology.state),
                subject=("clusterDNS", fault.address),
            )
            for fault in _faults(topology, node)
        )
        yield from islice(chain(_unset(topology.state, node), faults), 1)


def _unset(state: State, node: Node) -> Iterator[Finding]:
    """A folder shows no running command line, and an image may get its flags at boot: there it is only unproven."""
    settings: dict[KubeletSetting, tuple[Message, Value]] = {
        "clusterDNS": (message("kubelet_dns.without-address"), _served(state)),
        "clusterDomain": (message("kubelet_dns.without-domain"), state.facts.domain),
    }
    for setting, (effect, value) in settings.items():
        if not gives_no(setting, node, state):
            continue
        fix, hosts, subject = _set(state, node, setting, value), (node.name,), (setting, "unset")
        if node.variables.has("noloop_root"):
            summary = message("kubelet_dns.unset-in-files", setting=setting, effect=effect)
            yield Finding("not-inspected", summary, fix, hosts, "warning", moments(state), subject=subject)
        else:
            summary = message("kubelet_dns.unset", setting=setting, effect=effect)
            yield Finding("cluster-dns-mismatch", summary, fix, hosts, moments=moments(state), subject=subject)


def _derived_address(state: State) -> Iterator[Finding]:
    """A bundled kubelet gets the tenth address of the service subnet. Only a warning: another server may name one."""
    facts, nodes = state.facts, state.nodes.values()
    has_server = facts.installer.bundles_kubelet and any(node.deployed and node.setup.control_plane for node in nodes)
    if not (has_server and facts.objects.dns_addresses) or any(node.setup.cluster_dns for node in nodes):
        return
    derived = [str(subnet.network_address + 10) for subnet in facts.network.service_subnets]
    if derived and set(derived).isdisjoint(facts.objects.dns_addresses):
        installer, served = facts.installer.title, _served(state)
        yield Finding(
            code="cluster-dns-mismatch",
            summary=message("kubelet_dns.derived", installer=installer, address=derived[0], served=served),
            fix=message("kubelet_dns.derived-fix", served=served),
            severity="warning",
            moments=moments(state),
            subject=("cluster-dns", derived[0]),
        )


def _faults(topology: Topology, node: Node) -> Iterator[_Fault]:
    state, given = topology.state, node.setup.cluster_dns
    fix = _set(state, node, "clusterDNS", _served(state))
    advice = _to_cluster_dns(state, node, fix)
    for word in filter(_is_no_address, given):
        if all(map(_is_no_address, given)):
            yield _Fault("error", word, message("kubelet_dns.all-dropped", word=word), fix, advice)
        else:
            yield _Fault("warning", word, message("kubelet_dns.dropped", word=word), fix, advice)
    for address in given:
        if not (what := _stranger(state, address)):
            continue
        if address == given[0]:
            yield _Fault("error", address, message("kubelet_dns.stranger", address=address, what=what), fix, advice)
        else:
            summary = message("kubelet_dns.later-stranger", address=address, what=what)
            removal = message("kubelet_dns.later-stranger-fix", address=address, where=_where(state, node))
            yield _Fault("warning", address, summary, removal)
    # Only a warning: an external IP of the DNS Service may lie anywhere.
    subnets = topology.network.service_subnets
    for address in given if subnets and not state.facts.objects.dns_addresses else ():
        is_known = subnet_of(address, subnets) or address in topology.network.node_cache or topology.owner(address)
        if not is_known and any((":" in address) == (subnet.version == 6) for subnet in subnets):
            summary = message("kubelet_dns.outside-subnet", address=address, subnet=str(subnets[0]))
            yield _Fault("warning", address, summary, message("kubelet_dns.outside-subnet-fix"))


def _is_no_address(word: str) -> bool:
    """A name, or an address with a port. A placeholder is neither, and the kubelet takes leading zeros."""
    return bool(re.fullmatch(r"[a-z0-9\[\]-]*[.:][a-z0-9\[\].:-]*", word)) and not (
        parse_address(word) or re.fullmatch(r"(\d+\.){3}\d+", word)
    )


def _stranger(state: State, address: str) -> Message | None:
    """What an address is, if it is known to be no DNS server of the cluster."""
    objects = state.facts.objects
    if address in objects.dns_addresses:
        return None
    for service in objects.of_kind("Service") if address in objects.service_addresses else ():
        ports = [text_at(port, "port") for port in records_at(service.body, "spec", "ports")]
        if address in service.cluster_ips() and ports and "53" not in ports:
            return message("kubelet_dns.other-service", service=Location(service.source))
    if address in (str(subnet.network_address + 1) for subnet in state.facts.network.service_subnets):
        return message("kubelet_dns.api-service")
    if is_local(address):
        return message("kubelet_dns.loopback")
    return message("kubelet_dns.public") if is_public(address) else None


def _served(state: State) -> Value:
    return _served_addresses(state) or message("kubelet_dns.service-address")


def _served_addresses(state: State) -> tuple[str, ...]:
    known = tuple(address for address in state.facts.network.cluster_dns if not _stranger(state, address))
    return state.facts.objects.dns_addresses or known


def _is_link(text: str) -> bool:
    return bool((address := parse_address(text)) and address.is_link_local)


def wrong_address(state: State, path: Path) -> Finding:
    served, node = _served(state), state.nodes[path.hosts[0]]
    caches = (server for server in state.servers if server.program == "node-cache" and server.config_map)
    for address in (address for cache in caches for address in sorted(cache.router.binds) if _is_link(address)):
        served = message("kubelet_dns.or-node-cache", served=served, address=address)
    unserved = [cause.address for cause in path.causes if cause.kind == "nobody"]
    given = unserved or node.setup.cluster_dns or state.facts.network.cluster_dns[:1]
    if unserved and not state.facts.objects.dns_addresses:
        summary = message("kubelet_dns.no-service", given=given)
        fix = message("kubelet_dns.no-service-fix", address=unserved[0])
        advice: tuple[Advice, ...] = ()
    else:
        summary = message("kubelet_dns.wrong-address", given=given, served=served)
        fix = _set(state, node, "clusterDNS", served)
        advice = _to_cluster_dns(state, node, fix)
    return Finding(
        code="cluster-dns-mismatch",
        summary=summary,
        fix=fix,
        advice=advice,
        hosts=path.hosts,
        moments=moments(state),
        path=path.witness,
        subject=("clusterDNS", *given),
    )


def wrong_domain(state: State, path: Path, domain: str, served: Sequence[str]) -> Finding:
    coredns = cast(DnsServer, state.coredns)  # it serves the other domains
    in_pools, corefile = state.facts.installer.configures_machines, Location(coredns.source, "Corefile")
    where = _where(state, state.nodes[path.hosts[0]]) if in_pools else message("kubelet_dns.on-these-nodes")
    fix = message("kubelet_dns.wrong-domain-fix", domain=domain, served=served[0], where=where)
    setup = state.nodes[path.hosts[0]].setup
    return Finding(
        code="cluster-dns-mismatch",
        summary=message("kubelet_dns.wrong-domain", domain=domain, corefile=corefile, served=served),
        fix=fix,
        advice=(Advice(fix, SetKubelets((setup.cluster_dns, setup.domain), domain=served[0])),),
        hosts=path.hosts,
        moments=moments(state),
        path=path.witness,
        subject=("clusterDomain", domain),
    )
