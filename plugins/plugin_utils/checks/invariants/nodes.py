"""A node must find its API server, and pull images, before any pod runs."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

from ....module_utils.dns.addresses import is_within, parse_address
from ...model.cluster import Node, State
from ...model.documents import records_at, text_at
from ...model.findings import Blame, Finding
from ...model.hops import Link
from ...model.messages import Location, Value, message
from ...model.names import ANY, describe, is_name
from ...reading.workloads import registry_of
from ...trace.clients.client import NODE
from ...trace.cluster_names import cluster_name
from ...trace.names_in_use import names_maybe_pinned, names_to_start, names_to_start_on
from ...trace.network import Delivery
from ...trace.paths import ANSWERED, Path
from ...trace.topology import Topology
from ...trace.trace import trace
from ...trace.waits import awaited_addresses, awaited_servers, waits
from .bootstrap import first_start
from .startup import Wait

_MADE_UP_ZONE = "kubernetes.local"  # of Kubespray's old name for the load balancer, which no site's DNS has


def check_nodes(topology: Topology) -> Iterator[Finding]:
    state = topology.state
    registries = [name for workload in state.workloads for name in workload.registries]
    shared = list(dict.fromkeys(registries + names_to_start(state.facts)))
    waits_for, is_inside = cache(partial(waits, topology, NODE)), cache(partial(cluster_name, topology))
    for node in state.nodes.values():
        needed = [name for name in names_to_start_on(node) + shared if _is_looked_up(node, name)]
        for name in needed if state.facts.settings.air_gapped else [ANY, *needed]:
            if is_inside(name) or node.name in waits_for(f"{name}."):
                yield _deadlock(state, node, name, None if is_inside(name) else waits_for(f"{name}.")[node.name])
                break
        else:
            yield from _mirrors(topology, node)
    yield from _unknown_resolvers(topology)
    yield from _taken_ports(topology)
    yield from _images(topology)
    for name in filter(is_name, names_maybe_pinned(state.facts)):
        yield from _unpinned_endpoint(topology, name)


def _is_looked_up(node: Node, name: str) -> bool:
    return is_name(name) and name not in node.listed(cold=True) and name != "localhost"


def _moments(state: State) -> tuple[str, ...]:
    return ("cold-start",) if state.moment == "now" else ("installed", "cold-start")


def _deadlock(state: State, node: Node, name: str, path: Path | None) -> Finding:
    """There is no path for a name that only the cluster answers."""
    awaited: Value = message("actors.cluster-dns")
    why = message("nodes.only-inside")
    if path:
        awaited = tuple(awaited_servers([path]))
        why = message("nodes.leads-inside", servers=awaited, addresses=awaited_addresses(path))
    names = message("nodes.outside-names") if name == ANY else name
    return Finding(
        code="bootstrap-deadlock",
        summary=message("nodes.deadlock", name=describe(name)),
        fix=message("nodes.resolver-fix", more=state.facts.installer.host_fix or "")
        if name == ANY
        else message("nodes.name-fix", name=name),
        subject=("node", name),
        hosts=(node.name,),
        moments=_moments(state),
        cycle=(
            Link(NODE.actor.name, message(Wait.NODE_FOR_DNS, names=names, why=why)),
            Link(awaited, message("nodes.waits-for-node")),
        ),
        path=path.witness if path else None,
        blames=(Blame("host", node.name),),
    )


def _unknown_resolvers(topology: Topology) -> Iterator[Finding]:
    """Whatever listens there may well ask the cluster."""
    for path in trace(topology, NODE, f"{ANY}.", cold=True):
        if path.hops[-1].decision is Delivery.UNKNOWN_LISTENER and not (path.fallback or _is_interceptor(path)):
            send = path.sends[-1]
            yield Finding(
                code="not-inspected",
                summary=message("nodes.unknown-resolver", address=send.address, source=send.source),
                fix=message("nodes.unknown-resolver-fix"),
                subject=("node", send.address),
                hosts=path.hosts,
                severity="warning",
                moments=_moments(topology.state),
                path=path.witness,
            )


def _is_interceptor(path: Path) -> bool:
    """An unknown program on loopback has its own finding. A stopped systemd-resolved is not one."""
    address = parse_address(path.sends[-1].address)
    return bool(address and address.is_loopback and str(address) != "127.0.0.53")


def _unpinned_endpoint(topology: Topology, name: str) -> Iterator[Finding]:
    """Only a warning, since a node that is not set up yet doesn't show which release will run."""
    state = topology.state
    hosts = {node.name for node in state.nodes.values() if not node.deployed and name not in node.snapshot["hosts"]}
    if hosts and not (cluster_name(topology, name) or is_within(name, _MADE_UP_ZONE)):
        paths = trace(topology, NODE, f"{name}.", cold=True)
        hosts -= {host for path in paths if path.end in (*ANSWERED, "unknown") for host in path.hosts}
    if hosts:
        yield Finding(
            code="bootstrap-deadlock",
            summary=message("nodes.unpinned", name=name, installer=state.facts.installer.title),
            fix=message("nodes.unpinned-fix", name=name),
            subject=("apiserver_loadbalancer_domain_name", name),
            hosts=tuple(sorted(hosts)),
            severity="warning",
            moments=first_start(state),
        )


def _mirrors(topology: Topology, node: Node) -> Iterator[Finding]:
    """Only a warning, since a pull goes on to the next endpoint."""
    for use in node.snapshot["names"]:
        if use["purpose"] == "registry" and _is_looked_up(node, use["name"]) and cluster_name(topology, use["name"]):
            yield Finding(
                code="needs-cluster-dns",
                summary=message("nodes.mirror", name=use["name"], source=Location(use["source"])),
                fix=message("nodes.mirror-fix"),
                subject=("mirror", use["name"]),
                hosts=(node.name,),
                severity="warning",
                moments=(topology.state.moment, "cold-start"),
            )


def _images(topology: Topology) -> Iterator[Finding]:
    """Only a warning: the cluster starts without these workloads, and the runtime may have a mirror for the name."""
    state, users = topology.state, defaultdict(list)
    awaited = {workload.key for workload in state.workloads}
    for found in state.facts.objects.of_kind("Deployment", "DaemonSet", "StatefulSet", "Job", "CronJob", "Pod"):
        containers = records_at(found.pod_spec, "initContainers") + records_at(found.pod_spec, "containers")
        for name in {registry_of(text_at(container, "image")) for container in containers if found.key not in awaited}:
            users[name].append(Location(found.source))
    for name in (name for name in sorted(users) if is_name(name) and cluster_name(topology, name)):
        for path in trace(topology, NODE, f"{name}."):
            if path.end not in ("service", "static", "unknown"):
                yield Finding(
                    code="needs-cluster-dns",
                    summary=message("nodes.images", workloads=users[name], name=name),
                    fix=message("nodes.images-fix", name=name),
                    subject=("images", name),
                    hosts=path.hosts,
                    severity="warning",
                    moments=(state.moment, "cold-start"),
                    path=path.witness,
                )


def _taken_ports(topology: Topology) -> Iterator[Finding]:
    """The rule for a host port stands before its pod's image is pulled. An image on the disk hides that."""
    holders = {port.holder for port in topology.hosted.host_ports if port.intercepts}
    for path in trace(topology, NODE, f"{ANY}.") if holders else ():
        if path.cause.holder in holders:
            yield Finding(
                code="bootstrap-deadlock",
                summary=message("nodes.host-port", holder=Location(path.cause.holder), address=path.cause.address),
                fix=message("nodes.host-port-fix"),
                subject=(path.cause.holder, "hostPort"),
                hosts=path.hosts,
                severity="warning",
                moments=_moments(topology.state),
                path=path.witness,
            )
