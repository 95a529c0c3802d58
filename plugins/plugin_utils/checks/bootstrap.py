"""bootstrap-deadlock and needs-cluster-dns: the cycles and dead ends of the graph of who waits for whom."""

from collections.abc import Iterator

from ..model.addresses import subnet_of
from ..model.cluster import Node, State, Workload
from ..model.findings import Blame, Finding, Step, listing
from ..model.names import ANY, describe, is_name
from ..model.taints import UNINITIALIZED
from ..resolving.asks import AskGraph
from ..resolving.names_in_use import names_to_start, names_to_start_on
from ..resolving.search import cyclic_components, shortest_path
from ..resolving.waits import (
    CLUSTER_DNS,
    TAINT,
    NameWait,
    Vertex,
    WaitGraph,
    asks_cluster_dns_only,
    cluster_answer,
    looked_up,
)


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


def check_hosts(graph: AskGraph) -> Iterator[Finding]:
    """A node must find its API server, and pull images, before any pod runs."""
    state = graph.state
    registries = [name for workload in state.workloads for name in workload.registries]
    shared = list(dict.fromkeys(registries + names_to_start(state.facts)))
    for node in state.nodes.values():
        needed = [name for name in names_to_start_on(node) + shared if is_name(name)]
        needed = [name for name in needed if name not in node.snapshot["hosts"] and name != "localhost"]
        for name in needed if state.facts.settings.air_gapped else [ANY, *needed]:
            if finding := _host_cycle(graph, node, name):
                yield finding
                break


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
        return f"{fix} The overlay occm-values.yaml has it."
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
    summary = f"{workload.name} ({workload.source}) and CoreDNS wait for each other."
    if not wait.certain:
        summary = f"{workload.name} ({workload.source}) starts only while it needs no name."
    elif is_past:
        summary += " Only nodes that are already initialised hide it: a rebuilt cluster would not start."
    return Finding(
        code="bootstrap-deadlock",
        summary=summary,
        fix=_policy_fix(workload, is_planned=wait.certain and not is_past),
        hosts=_hosts(workload),
        severity="error" if wait.certain and not is_past else "warning",
        moments=_moments(waits.state)
        + (("now",) if TAINT in path and waits.state.moment == "now" and not is_past else ()),
        cycle=(wait.step, *waits.steps(path)),
        blames=(Blame("policy", workload.key),),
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


def _host_cycle(graph: AskGraph, node: Node, name: str) -> Finding | None:
    servers = node.host_file.servers
    reaches = [graph.reach(graph.host_server(address, node), address, name) for address in servers]
    only_inside = name != ANY and cluster_answer(name, graph.state) is not None
    if not only_inside and not (reaches and all(reach.cluster_only for reach in reaches)):
        return None
    ends = listing(dict.fromkeys(address for reach in reaches for address in reach.cluster))
    how = (
        "which only the cluster answers"
        if only_inside
        else f"and its /etc/resolv.conf leads to cluster DNS alone ({ends})"
    )
    fix = "Give the host a resolver outside the cluster. This collection never edits a host's own DNS set-up."
    if name != ANY:
        fix = f"Put {name} in the node's /etc/hosts, or let a resolver outside the cluster answer it."
    else:
        fix += graph.state.facts.installer.host_fix
    return Finding(
        code="bootstrap-deadlock",
        summary=f"After a cold start the node can't resolve {describe(name)}.",
        fix=fix,
        hosts=(node.name,),
        moments=("cold-start",) if graph.state.moment == "now" else ("installed", "cold-start"),
        cycle=(
            Step("the node", f"needs {'outside names' if name == ANY else name} to start pods, {how}"),
            Step("cluster DNS", "is down until a node can pull images and reach the API server"),
        ),
        blames=(Blame("host", node.name),),
    )
