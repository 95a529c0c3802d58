"""A node must find its API server, and pull images, before any pod runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...model.cluster import Node, State
from ...model.documents import records_at, text_at
from ...model.findings import Blame, Finding, Step, listing
from ...model.names import ANY, describe, is_name
from ...reading.workloads import registry_of
from ...trace.askers import NODE
from ...trace.asks import AskGraph
from ...trace.names_in_use import names_to_start, names_to_start_on
from ...trace.paths import ANSWERED, Path
from ...trace.resolve import resolve
from ...trace.waits import cluster_answer


def check_nodes(graph: AskGraph) -> Iterator[Finding]:
    state = graph.state
    registries = [name for workload in state.workloads for name in workload.registries]
    shared = list(dict.fromkeys(registries + names_to_start(state.facts)))
    asked: dict[str, dict[str, list[Path]]] = {}
    for node in state.nodes.values():
        needed = [name for name in names_to_start_on(node) + shared if _is_looked_up(node, name)]
        for name in needed if state.facts.settings.air_gapped else [ANY, *needed]:
            if name not in asked:
                asked[name] = _by_host(resolve(graph, NODE, f"{name}.", cold=True))
            if finding := _deadlock(state, node, name, asked[name][node.name]):
                yield finding
                break
        else:
            yield from _mirrors(state, node)
    yield from _taken_ports(graph)
    yield from _images(graph)


def _is_looked_up(node: Node, name: str) -> bool:
    return is_name(name) and name not in node.snapshot["hosts"] and name != "localhost"


def _by_host(paths: Sequence[Path]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in paths:
        for host in path.hosts:
            found.setdefault(host, []).append(path)
    return found


def _moments(state: State) -> tuple[str, ...]:
    return ("cold-start",) if state.moment == "now" else ("installed", "cold-start")


def _deadlock(state: State, node: Node, name: str, paths: Sequence[Path]) -> Finding | None:
    waits = [cause for path in paths for cause in path.causes if cause.kind == "cold"]
    only_inside = name != ANY and cluster_answer(name, state) is not None
    if not only_inside and (not waits or any(path.end in (*ANSWERED, "unknown") for path in paths)):
        return None
    awaited, how = "cluster DNS", "which only the cluster answers"
    if not only_inside:
        awaited = listing(dict.fromkeys(cause.holder or awaited for cause in waits))
        addresses = listing(dict.fromkeys(cause.address for cause in waits))
        how = f"and its /etc/resolv.conf leads to {awaited} alone ({addresses})"
    fix = f"Put {name} in the node's /etc/hosts, or let a resolver outside the cluster answer it."
    if name == ANY:
        fix = "Give the host a resolver outside the cluster. This collection never edits a host's own DNS set-up."
        fix += str(state.facts.installer.host_fix or "")
    return Finding(
        code="bootstrap-deadlock",
        summary=f"After a cold start the node can't resolve {describe(name)}.",
        fix=fix,
        hosts=(node.name,),
        moments=_moments(state),
        cycle=(
            Step("the node", f"needs {'outside names' if name == ANY else name} to start pods, {how}"),
            Step(awaited, "is down until a node can pull images and reach the API server"),
        ),
        blames=(Blame("host", node.name),),
    )


def _mirrors(state: State, node: Node) -> Iterator[Finding]:
    """Only a warning, since a pull goes on to the next endpoint."""
    for use in node.snapshot["names"]:
        if use["purpose"] == "registry" and _is_looked_up(node, use["name"]) and cluster_answer(use["name"], state):
            yield Finding(
                code="needs-cluster-dns",
                summary=(
                    f"The container runtime pulls from {use['name']} ({use['source']}), which only the cluster "
                    "answers. It asks the node's DNS, and must pull before any pod runs."
                ),
                fix="Name the registry by its address, and keep an endpoint outside the cluster after it.",
                hosts=(node.name,),
                severity="warning",
                moments=(state.moment, "cold-start"),
            )


def _images(graph: AskGraph) -> Iterator[Finding]:
    """Only a warning: the cluster starts without these workloads, and the runtime may have a mirror for the name."""
    state, users = graph.state, defaultdict(list)
    awaited = {workload.key for workload in state.workloads}
    for one in state.facts.objects.of_kind("Deployment", "DaemonSet", "StatefulSet", "Job", "CronJob", "Pod"):
        containers = records_at(one.pod_spec, "initContainers") + records_at(one.pod_spec, "containers")
        for name in {registry_of(text_at(container, "image")) for container in containers if one.key not in awaited}:
            users[name].append(one.source)
    for name in (name for name in sorted(users) if is_name(name) and cluster_answer(name, state)):
        for path in resolve(graph, NODE, f"{name}."):
            if path.end not in ("service", "static", "unknown"):
                yield Finding(
                    code="needs-cluster-dns",
                    summary=(
                        f"The images of {listing(users[name])} come from {name}, which only the cluster answers. The "
                        "container runtime asks the node's DNS, so it can't pull them unless it has a mirror for it."
                    ),
                    fix=f"Name the registry by its address, or put {name} in each node's /etc/hosts.",
                    hosts=path.hosts,
                    severity="warning",
                    moments=(state.moment, "cold-start"),
                    path=path.steps,
                    key=f"images from {name}",
                )


def _taken_ports(graph: AskGraph) -> Iterator[Finding]:
    """The rule for a host port stands before its pod's image is pulled. An image on the disk hides that."""
    if not graph.hosted.host_ports:
        return
    holders = {port.holder for port in graph.hosted.host_ports if port.intercepts}
    for path in resolve(graph, NODE, f"{ANY}."):
        if path.cause.holder in holders:
            yield Finding(
                code="bootstrap-deadlock",
                summary=(
                    f"{path.cause.holder} has the host port 53, so it takes the node's own queries to "
                    f"{path.cause.address} wherever it runs. The node then needs that pod in order to pull its image."
                ),
                fix="Give the port a hostIP that the node doesn't ask, or give the host an outside resolver.",
                hosts=path.hosts,
                severity="warning",
                moments=_moments(graph.state),
                path=path.steps,
            )
