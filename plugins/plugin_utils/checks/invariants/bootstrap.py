"""bootstrap-deadlock and needs-cluster-dns: the cycles and dead ends of the graph of who waits for whom."""

from collections.abc import Iterator
from dataclasses import replace

from ....module_utils.dns.addresses import is_within
from ...model.addresses import parse_address, subnet_of
from ...model.cluster import State, Workload
from ...model.findings import Blame, Finding
from ...model.names import is_name
from ...model.taints import UNINITIALIZED
from ...trace.askers import NODE
from ...trace.asks import AskGraph
from ...trace.names_in_use import names_maybe_pinned
from ...trace.paths import ANSWERED
from ...trace.resolve import resolve
from ...trace.search import cyclic_components, shortest_path
from ...trace.waits import (
    CLUSTER_DNS,
    TAINT,
    NameWait,
    Vertex,
    WaitGraph,
    asks_cluster_dns_only,
    cluster_answer,
    looked_up,
)

_CATALOG = "Keystone's catalog gives it more names, such as Nova's and Neutron's"
_MADE_UP_ZONE = "kubernetes.local"  # of Kubespray's old name for the load balancer, which no site's DNS has


def check_waits(graph: AskGraph) -> Iterator[Finding]:
    if not graph.state.nodes:
        return
    waits = WaitGraph(graph.state)
    for wait in waits.name_waits:
        if path := shortest_path(CLUSTER_DNS, wait.workload, waits.successors):
            yield _name_cycle(waits, wait, path)
    if graph.state.facts.external_cloud:
        yield from _scheduling_cycles(waits)
    for workload in waits.workloads:
        if workload.dns_policy == "None" and not (workload.dns_config and workload.dns_config.nameservers):
            yield _without_resolver(workload, graph.state)
        elif not asks_cluster_dns_only(workload, graph.state):
            yield from _dead_ends(workload, graph.state)
            yield from _catalog_in_cluster(workload, graph.state)
    for name in filter(is_name, names_maybe_pinned(graph.state.facts)):
        yield from _unpinned_endpoint(graph, name)


def _moments(state: State) -> tuple[str, ...]:
    first_start = state.moment == "installed" and not all(node.deployed for node in state.nodes.values())
    return ("installed", "cold-start") if first_start else ("cold-start",)


def _hosts(workload: Workload) -> tuple[str, ...]:
    return (workload.host,) if workload.host else ()


def _policy_fix(workload: Workload, is_planned: bool) -> str:
    if workload.chosen_by_operator:
        return f"Set the dnsPolicy in {workload.variable} to Default, or remove it from the inventory."
    fix = f"Give {workload.name} dnsPolicy Default."
    if workload.openstack:
        return f"{fix} The overlay occm-values.yaml has it. A pin for Keystone alone misses the catalog's other names."
    return f"{fix} noloop.dns.cluster plans that." if is_planned else fix


def _without_resolver(workload: Workload, state: State) -> Finding:
    return Finding(
        code="bootstrap-deadlock",
        summary=(
            f"The cluster waits for {workload.name} ({workload.source}), which never starts: it has dnsPolicy None, "
            "and no server in dnsConfig."
        ),
        fix=_policy_fix(workload, is_planned=True),
        hosts=_hosts(workload),
        moments=_moments(state),
        blames=(Blame("policy", workload.key),),
    )


def _name_cycle(waits: WaitGraph, wait: NameWait, path: list[Vertex]) -> Finding:
    workload = waits.workloads[wait.workload]
    is_past = TAINT in path and waits.has_initialised_node()
    keystones = (need.host for need in workload.needs if need.source == "auth-url" and not parse_address(need.host))
    pinned = "" if wait.certain else next(keystones, "")
    # A catalog may hold no name but Keystone's. If all Nodes still wait, this one holds more.
    certain = wait.certain or bool(
        pinned and TAINT in path and waits.state.facts.objects.of_kind("Node") and not is_past
    )
    summary = f"{workload.name} ({workload.source}) and CoreDNS wait for each other."
    if not certain:
        summary = f"{workload.name} ({workload.source}) starts only while it needs no name."
    elif is_past:
        summary += " Only nodes that are already initialised hide it: a rebuilt cluster would not start."
    finding = Finding(
        code="bootstrap-deadlock",
        summary=summary,
        fix=_policy_fix(workload, is_planned=certain and not is_past),
        hosts=_hosts(workload),
        severity="error" if certain and not is_past else "warning",
        moments=_moments(waits.state)
        + (("now",) if TAINT in path and waits.state.moment == "now" and not is_past else ()),
        cycle=(wait.step, *waits.steps(path)),
        blames=(Blame("policy", workload.key),),
    )
    no_cure = f"Pinning {pinned} in /etc/hosts or hostAliases is no cure: {_CATALOG}, and it exits on those."
    return replace(finding, summary=f"{summary} {no_cure}", key=finding.message) if pinned else finding


def _catalog_in_cluster(workload: Workload, state: State) -> Iterator[Finding]:
    """Once it has a second name pinned, somebody has thought of the catalog."""
    inside = [need for need in workload.needs if need.source == "auth-url" and cluster_answer(need.host, state)]
    pins = {name for _, names in workload.host_aliases for name in names}
    pins.update(name for node in state.nodes.values() for name in node.snapshot["hosts"] if inside)
    for need in inside if sum(cluster_answer(name, state) is not None for name in pins) < 2 else ():
        yield Finding(
            code="needs-cluster-dns",
            summary=(
                f"{workload.name} ({workload.source}) finds Keystone inside the cluster, as {need.host}. Pinning that "
                f"name alone is no cure: {_CATALOG}, and it asks the node's DNS for those."
            ),
            fix="Pin each name in the catalog that only the cluster answers, or use the catalog's public endpoints.",
            severity="warning",
            moments=(state.moment, "cold-start"),
        )


def _unpinned_endpoint(graph: AskGraph, name: str) -> Iterator[Finding]:
    """Only a warning, since a node that is not set up yet doesn't show which release will run."""
    state = graph.state
    hosts = {one.name for one in state.nodes.values() if not one.deployed and name not in one.snapshot["hosts"]}
    if hosts and not (cluster_answer(name, state) or is_within(name, _MADE_UP_ZONE)):
        paths = resolve(graph, NODE, f"{name}.", cold=True)
        hosts -= {host for path in paths if path.end in (*ANSWERED, "unknown") for host in path.hosts}
    if hosts:
        yield Finding(
            code="bootstrap-deadlock",
            summary=(
                f"The node will need {name} to reach the API server, and nothing outside the cluster answers it. "
                f"{state.facts.installer.title} puts it in /etc/hosts only before 2.29."
            ),
            fix=f"Put {name} in the node's /etc/hosts, or give apiserver_loadbalancer_domain_name an address.",
            hosts=tuple(sorted(hosts)),
            severity="warning",
            moments=_moments(state),
        )


def _scheduling_cycles(waits: WaitGraph) -> Iterator[Finding]:
    """Those in which no name takes part."""

    def successors(vertex: Vertex) -> list[Vertex]:
        return [awaited for awaited in waits.successors(vertex) if awaited != CLUSTER_DNS]

    if TAINT in cyclic_components([TAINT], successors):
        paths = (shortest_path(controller, TAINT, successors) for controller in successors(TAINT))
        steps = waits.steps([TAINT, *min(filter(None, paths), key=len)])
        yield Finding(
            code="bootstrap-deadlock",
            summary="No node can be initialised.",
            fix=f"Let {steps[-1].who} tolerate the taint {UNINITIALIZED}.",
            severity="warning" if waits.has_initialised_node() else "error",
            moments=_moments(waits.state),
            cycle=steps,
        )


def _dead_ends(workload: Workload, state: State) -> Iterator[Finding]:
    unanswered = looked_up(workload, state)
    for need in workload.needs:
        answer, pinned = cluster_answer(need.host, state), workload.alias(need.host)
        if answer is None:
            continue
        how, addresses = answer
        summary = (
            f"{workload.name} ({workload.source}) needs {need.host} ({need.source}), which only the cluster "
            f"answers: {how}."
        )
        if need in unanswered:
            code, summary = (
                "needs-cluster-dns",
                f"{summary} It uses the node's DNS, as it must in order to start first.",
            )
        elif addresses and pinned not in addresses and subnet_of(pinned, state.facts.network.service_subnets):
            code, summary = (
                "upstream-drift",
                f"{summary} Its hostAliases say {pinned}, but the Service is at {addresses[0]}.",
            )
        else:
            continue
        fix = "Give the Service a fixed ClusterIP and add it to noloop_manifests, or publish the name in outside DNS."
        if addresses:
            fix = (
                f"Pin the name to the ClusterIP {addresses[0]} in the node's /etc/hosts, or with hostAliases. "
                "noloop.dns.cluster adds those where the installer lets it."
            )
        blames = (Blame("alias", workload.key, f"{need.host} {addresses[0]}"),) if addresses else ()
        yield Finding(code, summary, fix, _hosts(workload), moments=(state.moment, "cold-start"), blames=blames)
