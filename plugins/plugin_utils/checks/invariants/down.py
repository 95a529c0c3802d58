"""dns-down: no pod of a DNS server is ready.

The other checks judge the configuration as a new pod would meet it, whether or not one runs. This one comes after
them, and looks among their findings for the cause.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....module_utils.kube.objects import NOT_READ
from ...model.cluster import DnsServer, State
from ...model.documents import text_at
from ...model.findings import Finding, listing, merge
from ...model.taints import UNINITIALIZED
from ...reading.health import Health, Trouble, health_of
from ...trace.asks import AskGraph
from ...trace.waits import POD_NETWORK
from ..lints.idle import IDLE

DOWN = "dns-down"
# The faults that can give each kind of trouble. A loop that the loop plugin misses uses up the pod's memory.
_FAULTS = {
    "loop": {"loop"},
    "memory": {"loop"},
    "corefile": {"corefile"},
    "file": {"file"},
    "crash": {"loop", "corefile", "file"},
    "starting": {"file"},
    "lookup": {"lookup"},
    "taint": {"taint"},
    "network": {"network", "taint"},
    "unscheduled": {"taint", "network"},
    "unknown": {"loop", "corefile", "file", "taint"},
}
_SURE = ("loop", "corefile", "file", "lookup", "taint")


def check_down(state: State, findings: Sequence[Finding]) -> Iterator[Finding]:
    """`findings` are not merged yet, and say whether the plan cures them."""
    for server, health in _unwell(state):
        if health.ready:
            yield from _on_some_nodes(state, server, health)
        elif health.is_starting:
            summary = f"No pod of {server.title} is ready yet, in the middle of a rollout."
            yield Finding("not-inspected", summary, "Run again once it is over.", severity="warning", moments=("now",))
        else:
            yield _down(state, server, health, _causes(state, server, health, findings))


def outlasting(state: State, before: Sequence[Finding], after: Sequence[Finding]) -> list[Finding]:
    """The outages among `before` that a repair leaves: it has no cure, or the cause is still among `after`."""
    still = {_key(server) for server, health in _unwell(state) if _causes(state, server, health, after)}
    return [one for one in before if one.code == DOWN and (not one.fixed_by_plan or one.key in still)]


def crashes(state: State) -> bool:
    """Whether a server is down though its pods get to run, so that no later step of an installation will help."""
    return any(one.crashes for _, health in _unwell(state) if not health.ready for one in health.troubles)


def observed(graph: AskGraph) -> AskGraph:
    """The same moment, in which a server that is down answers nothing."""
    down = {server.key: health.why for server, health in _unwell(graph.state) if not health.ready}
    servers = tuple(replace(server, down=down.get(server.key)) for server in graph.state.servers)
    return AskGraph(replace(graph.state, servers=servers)) if down else graph


def _unwell(state: State) -> Iterator[tuple[DnsServer, Health]]:
    for server in state.servers:
        if (health := health_of(server, state.facts.objects)) and health.troubles:
            yield server, health


def _key(server: DnsServer) -> str:
    """Pods' names and states come and go, and the id stays."""
    return f"{server.program} is down"


def _down(state: State, server: DnsServer, health: Health, causes: list[Finding]) -> Finding:
    summary = f"No pod of {server.title} is ready: {health.why}."
    if causes:
        ids = listing((one.id for one in merge(causes)), 3)
        is_sure = any(one.kind in _SURE for one in health.troubles)
        summary += f" The {'' if is_sure else 'likely '}cause is {ids}."
        fix = f"Cure {ids}. If the pods stay down, run the audit again."
    else:
        summary += " No other finding explains that."
        notes = (one.body for one in state.facts.objects.of_kind(NOT_READ))
        if denied := [text_at(note, "request") for note in notes if text_at(note, "purpose") == "health"]:
            summary += f" The kubeconfig may not {' or '.join(denied)}, which might tell more."
        fix = _advice(server, health.troubles[0])
    is_cured = bool(causes) and all(one.fixed_by_plan for one in causes)
    return Finding(DOWN, summary, fix, moments=("now",), key=_key(server), fixed_by_plan=is_cured)


def _advice(server: DnsServer, trouble: Trouble) -> str:
    kubectl = f"kubectl -n {server.key.partition('/')[0]}"
    if trouble.kind == "network":
        return "Install the network plugin, or mend it. Until then, this is to be expected."
    if not trouble.pod:
        return f"See `{kubectl} get pods,events`. An audit with a kubeconfig reads those."
    look = f"See `{kubectl} describe pod {trouble.pod}`"
    look += f" and `{kubectl} logs --previous {trouble.pod}`." if trouble.crashes else "."
    return f"Raise its memory limit, or find what floods it. {look}" if trouble.kind == "memory" else look


def _on_some_nodes(state: State, server: DnsServer, health: Health) -> Iterator[Finding]:
    """CoreDNS's Service passes over a pod that is not ready. A node has no other cache to ask."""
    troubles = [one for one in health.troubles if one.kind != "starting"]
    health = replace(health, troubles=troubles)
    if server.program == "node-cache" and troubles and not health.is_starting:
        nodes, hosts = sorted({one.node for one in troubles if one.node}), _hosts_by_node(state)
        yield Finding(
            code=DOWN,
            summary=f"The node cache is not ready on {listing(nodes, 20) or 'some nodes'}: {health.why}.",
            fix=_advice(server, troubles[0]),
            hosts=tuple(sorted({hosts[node] for node in nodes if node in hosts})),
            severity="warning",
            moments=("now",),
            key=_key(server),
        )


def _hosts_by_node(state: State) -> dict[str, str]:
    names = ((node, (node.snapshot["hostname"].lower(), node.setup.node_name)) for node in state.hosts)
    return {name: node.name for node, own in names for name in own if name} | {
        one.name: one.name for one in state.hosts
    }


def _causes(state: State, server: DnsServer, health: Health, findings: Sequence[Finding]) -> list[Finding]:
    """A fault on one node doesn't stop a pod on another."""
    hosts = _hosts_by_node(state)
    wanted = {(fault, hosts.get(one.node)) for one in health.troubles for fault in _FAULTS.get(one.kind, ())}
    return [
        finding
        for finding in ([] if health.ready else findings)
        if finding.severity == "error"
        for fault in _faults_in(finding, server)
        if any((fault, host) in wanted for host in (None, *(finding.hosts or hosts.values())))
        or (fault in ("taint", "network") and any(fault == one for one, _ in wanted))
    ]


def _faults_in(finding: Finding, server: DnsServer) -> Iterator[str]:
    """The ways in which it would keep this server's pods from running."""
    if finding.code == "bootstrap-deadlock":
        hops = " ".join(step.does for step in finding.cycle)
        yield from ["taint"] if UNINITIALIZED in hops else []
        yield from ["network"] if str(POD_NETWORK) in hops else []
        yield from ["lookup"] if any(step.who == "the node" for step in finding.cycle) else []
    elif "now" not in finding.moments:
        return
    elif finding.code == IDLE:
        yield "taint"
    elif finding.code == "forward-loop":
        yield from ["loop"] if any(step.who == str(server.title) for step in finding.cycle) else []
    elif finding.code == "stale-dns-pod" and server.key in finding.subject:
        yield "loop"
    elif finding.code == "corefile-broken" and f"{server.title} can't start" in str(finding.summary):
        yield "corefile"
    elif finding.code == "resolv-conf-unusable":
        yield "file"
