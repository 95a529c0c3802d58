"""cluster-dns-mismatch: a kubelet's clusterDNS or clusterDomain is not what the cluster serves."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import cast

from ...model.addresses import is_local, parse_address, subnet_of
from ...model.cluster import DnsServer, Node, State
from ...model.documents import records_at, text_at
from ...model.findings import Finding, Severity, listing
from ...trace.asks import AskGraph
from ...trace.paths import Path
from ...trace.unset import KubeletSetting, gives_no
from ..common import moments
from ..lints.mixed import is_public


def _where(state: State, node: Node) -> str:
    """Nodes with equal settings share a finding, so each one's fix names them all. A pool has its object's name."""
    if not state.facts.installer.configures_machines:
        return "where the installer keeps the kubelet's settings, and restart the kubelet."
    settings = node.setup.cluster_dns, node.setup.domain
    pools = [name for name, one in state.nodes.items() if (one.setup.cluster_dns, one.setup.domain) == settings]
    objects = listing([name for name in pools if "/" in name], 10) or "the objects that make these machines"
    return (
        f"in {objects}: as a flag in kubeletExtraArgs, or in the KubeletConfiguration among the files. "
        "That rolls the machines, and a worker template needs a new name."
    )


def check_settings(graph: AskGraph) -> Iterator[Finding]:
    """What shows without a query. Otherwise `resolve` takes the kubelet's word for where cluster DNS is."""
    yield from _derived_address(graph.state)
    for node in graph.state.nodes.values():
        faults = (
            Finding("cluster-dns-mismatch", summary, fix, (node.name,), severity, moments(graph.state))
            for severity, summary, fix in _faults(graph, node)
        )
        yield from islice(chain(_unset(graph.state, node), faults), 1)


def _unset(state: State, node: Node) -> Iterator[Finding]:
    """A folder shows no running command line, and an image may get its flags at boot: there it is only unproven."""
    settings: tuple[tuple[KubeletSetting, str, str], ...] = (
        ("clusterDNS", "get the node's own resolvers, and find no Service (MissingClusterDNS)", _served(state)),
        ("clusterDomain", "find no Service by its short name", state.facts.domain),
    )
    for setting, effect, value in (one for one in settings if gives_no(one[0], node, state)):
        fix = f"Set {setting} to {value} {_where(state, node)}"
        if node.variables.has("noloop_root"):
            summary = f"The node's files give the kubelet no {setting}. Unless it gets one at its start, pods {effect}."
            yield Finding("not-inspected", summary, fix, (node.name,), "warning", moments(state))
        else:
            summary = f"The kubelet has no {setting}, so pods {effect}."
            yield Finding("cluster-dns-mismatch", summary, fix, (node.name,), moments=moments(state))


def _derived_address(state: State) -> Iterator[Finding]:
    """A bundled kubelet gets the tenth address of the service subnet. Only a warning: another server may name one."""
    facts, nodes = state.facts, state.nodes.values()
    has_server = facts.installer.bundles_kubelet and any(node.deployed and node.setup.control_plane for node in nodes)
    if not (has_server and facts.objects.dns_addresses) or any(node.setup.cluster_dns for node in nodes):
        return
    derived = [str(subnet.network_address + 10) for subnet in facts.network.service_subnets]
    if derived and set(derived).isdisjoint(facts.objects.dns_addresses):
        summary = (
            f"Without cluster-dns, {facts.installer.title} gives pods {derived[0]}, where they find no Service. "
            f"Cluster DNS is at {_served(state)}."
        )
        fix = f"Compare it with a pod's /etc/resolv.conf, and set cluster-dns to {_served(state)} on every server."
        yield Finding("cluster-dns-mismatch", summary, fix, severity="warning", moments=moments(state))


def _faults(graph: AskGraph, node: Node) -> Iterator[tuple[Severity, str, str]]:
    state, given = graph.state, node.setup.cluster_dns
    fix = f"Set clusterDNS to {_served(state)} {_where(state, node)}"
    for word in filter(_is_no_address, given):
        summary = f"The kubelet drops {word} from its clusterDNS, since that is no plain address."
        if all(map(_is_no_address, given)):
            yield "error", f"{summary} So pods get the node's own resolvers, and find no Service.", fix
        else:
            yield "warning", summary, fix
    for address in given:
        if not (what := _stranger(state, address)):
            continue
        if address == given[0]:
            yield "error", f"The kubelet's clusterDNS has {address}, {what}, where pods find no Service.", fix
        else:
            summary = (
                f"The kubelet's clusterDNS also has {address}, {what}. A pod that asks it finds no Service: glibc "
                "does when the first server is slow, and musl asks all at once."
            )
            yield "warning", summary, f"Take {address} out of clusterDNS {_where(state, node)}"
    # Only a warning: an external IP of the DNS Service may lie anywhere.
    subnets = graph.network.service_subnets
    for address in given if subnets and not state.facts.objects.dns_addresses else ():
        is_known = subnet_of(address, subnets) or address in graph.network.node_cache or graph.owner(address)
        if not is_known and any((":" in address) == (subnet.version == 6) for subnet in subnets):
            summary = f"The kubelet's clusterDNS {address} is outside the service subnet {subnets[0]}."
            fix = "Compare it with the DNS Service's address, or add that Service to noloop_manifests."
            yield "warning", summary, fix


def _is_no_address(word: str) -> bool:
    """A name, or an address with a port. A placeholder is neither, and the kubelet takes leading zeros."""
    return bool(re.fullmatch(r"[a-z0-9\[\]-]*[.:][a-z0-9\[\].:-]*", word)) and not (
        parse_address(word) or re.fullmatch(r"(\d+\.){3}\d+", word)
    )


def _stranger(state: State, address: str) -> str:
    """What an address is, if it is known to be no DNS server of the cluster."""
    objects = state.facts.objects
    if address in objects.dns_addresses:
        return ""
    for service in objects.of_kind("Service") if address in objects.service_addresses else ():
        ports = [text_at(port, "port") for port in records_at(service.body, "spec", "ports")]
        if address in service.cluster_ips() and ports and "53" not in ports:
            return f"the address of {service.source}, which has no port 53"
    if address in (str(subnet.network_address + 1) for subnet in state.facts.network.service_subnets):
        return "the address of the API server's Service"
    if is_local(address):
        return "the pod's own loopback"
    return "a public resolver" if is_public(address) else ""


def _served(state: State) -> str:
    known = [one for one in state.facts.network.cluster_dns if not _stranger(state, one)]
    return listing(state.facts.objects.dns_addresses or known) or "the DNS Service's address"


def _is_link(text: str) -> bool:
    return bool((address := parse_address(text)) and address.is_link_local)


def wrong_address(state: State, path: Path) -> Finding:
    served = _served(state)
    caches = (one.router.binds for one in state.servers if one.program == "node-cache" and one.config_map)
    served += "".join(f", or the node cache's {one}" for binds in caches for one in sorted(binds) if _is_link(one))
    unserved = [cause.address for cause in path.causes if cause.kind == "nobody"]
    given = listing(unserved or state.nodes[path.hosts[0]].setup.cluster_dns or state.facts.network.cluster_dns[:1])
    if unserved and not state.facts.objects.dns_addresses:
        summary = f"The kubelet's clusterDNS has {given}, but no Service has that address, and CoreDNS has none."
        fix = f"Create the Service in front of CoreDNS's pods, with the clusterIP {unserved[0]}."
        return Finding("cluster-dns-mismatch", summary, fix, path.hosts, moments=moments(state), path=path.steps)
    return Finding(
        code="cluster-dns-mismatch",
        summary=f"The kubelet's clusterDNS has {given}, where pods find no Service. Cluster DNS is at {served}.",
        fix=f"Set clusterDNS to {served} {_where(state, state.nodes[path.hosts[0]])}",
        hosts=path.hosts,
        moments=moments(state),
        path=path.steps,
    )


def wrong_domain(state: State, path: Path, domain: str, served: Sequence[str]) -> Finding:
    coredns = cast(DnsServer, state.coredns)  # it serves the other domains
    where = (
        _where(state, state.nodes[path.hosts[0]]) if state.facts.installer.configures_machines else "on these nodes."
    )
    return Finding(
        code="cluster-dns-mismatch",
        summary=(
            f"The kubelet's clusterDomain is {domain}, but the kubernetes plugin of the Corefile in "
            f"{coredns.source} serves {listing(served)}, so pods find no Service by its short name."
        ),
        fix=f"Add {domain} to the kubernetes plugin's zones, or set clusterDomain to {served[0]} {where}",
        hosts=path.hosts,
        moments=moments(state),
        path=path.steps,
    )
