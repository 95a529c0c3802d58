"""dns-down: no pod of a DNS server is ready.

The other checks look at the configuration as a new pod would meet it, whether or not one runs. This one comes after
them, and looks among their findings for the cause.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....module_utils.kube.objects import NOT_READ
from ...model.cluster import DnsServer, State
from ...model.documents import text_at
from ...model.findings import Finding, merge
from ...model.messages import Message, message
from ...reading.health import Health, Trouble, health_of
from ...trace.topology import Topology
from ..lints.idle import IDLE
from .startup import Wait, waits_for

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
_WAITS = {"taint": Wait.FOR_TAINT, "network": Wait.FOR_POD_NETWORK, "lookup": Wait.NODE_FOR_DNS}


def check_down(state: State, findings: Sequence[Finding]) -> Iterator[Finding]:
    """`findings` are not merged yet, and say whether the plan fixes them."""
    for server, health in _unwell(state):
        if health.ready:
            yield from _on_some_nodes(state, server, health)
        elif health.is_starting:
            summary, fix = message("down.rollout", server=server.title), message("down.rollout-fix")
            yield Finding("not-inspected", summary, fix, (), "warning", ("now",), subject=(server.key, "rollout"))
        else:
            yield _down(state, server, health, _causes(state, server, health, findings))


def outlasting(state: State, before: Sequence[Finding], after: Sequence[Finding]) -> list[Finding]:
    """The outages among `before` that a repair leaves: it has no fix, or the cause is still among `after`."""
    still = {(server.key,) for server, health in _unwell(state) if _causes(state, server, health, after)}
    outages = (finding for finding in before if finding.code == DOWN)
    return [outage for outage in outages if not outage.fixed_by_plan or outage.subject in still]


def crashes(state: State) -> bool:
    """Whether a server is down though its pods get to run, so that no later step of an installation will help."""
    return any(trouble.crashes for _, health in _unwell(state) if not health.ready for trouble in health.troubles)


def observed(topology: Topology) -> Topology:
    """The same cluster, in which a server that is down answers nothing."""
    down = {server.key: health.why for server, health in _unwell(topology.state) if not health.ready}
    servers = (replace(own, down=down[own.key]) if own.key in down else own for own in topology.state.servers)
    return Topology(replace(topology.state, servers=tuple(servers))) if down else topology


def _unwell(state: State) -> Iterator[tuple[DnsServer, Health]]:
    for server in state.servers:
        if (health := health_of(server, state.facts.objects)) and health.troubles:
            yield server, health


def _down(state: State, server: DnsServer, health: Health, causes: list[Finding]) -> Finding:
    if causes:
        ids = [cause.id for cause in merge(causes)]
        is_sure = any(trouble.kind in _SURE for trouble in health.troubles)
        cause = message("down.cause", ids=ids) if is_sure else message("down.likely-cause", ids=ids)
        fix = message("down.cause-fix", ids=ids)
    else:
        notes = (note.body for note in state.facts.objects.of_kind(NOT_READ))
        denied = [text_at(note, "request") for note in notes if text_at(note, "purpose") == "health"]
        cause = message("down.denied", requests=denied) if denied else message("down.no-cause")
        fix = _advice(server, health.troubles[0])
    return Finding(
        code=DOWN,
        summary=message("down.summary", server=server.title, why=health.why, cause=cause),
        fix=fix,
        subject=(server.key,),
        moments=("now",),
        fixed_by_plan=bool(causes) and all(cause.fixed_by_plan for cause in causes),
    )


def _advice(server: DnsServer, trouble: Trouble) -> Message:
    namespace = server.key.partition("/")[0]
    if trouble.kind == "network":
        return message("down.network-fix")
    if not trouble.pod:
        return message("down.events-fix", namespace=namespace)
    look = message("down.describe-fix", namespace=namespace, pod=trouble.pod)
    if trouble.crashes:
        look = message("down.logs-fix", namespace=namespace, pod=trouble.pod)
    return message("down.memory-fix", look=look) if trouble.kind == "memory" else look


def _on_some_nodes(state: State, server: DnsServer, health: Health) -> Iterator[Finding]:
    """CoreDNS's Service passes over a pod that is not ready. A node has no other cache to ask."""
    troubles = [trouble for trouble in health.troubles if trouble.kind != "starting"]
    health = replace(health, troubles=troubles)
    if server.program == "node-cache" and troubles and not health.is_starting:
        nodes, hosts = sorted({trouble.node for trouble in troubles if trouble.node}), _hosts_by_node(state)
        yield Finding(
            code=DOWN,
            summary=message("down.cache", nodes=nodes or [message("down.some-nodes")], why=health.why),
            fix=_advice(server, troubles[0]),
            subject=(server.key,),
            hosts=tuple(sorted({hosts[node] for node in nodes if node in hosts})),
            severity="warning",
            moments=("now",),
        )


def _hosts_by_node(state: State) -> dict[str, str]:
    names = ((node, (node.snapshot["hostname"].lower(), node.setup.node_name)) for node in state.hosts)
    by_other_name = {name: node.name for node, own in names for name in own if name}
    return by_other_name | {node.name: node.name for node in state.hosts}


def _causes(state: State, server: DnsServer, health: Health, findings: Sequence[Finding]) -> list[Finding]:
    """A fault on one node doesn't stop a pod on another."""
    hosts = _hosts_by_node(state)
    wanted = {
        (fault, hosts.get(trouble.node)) for trouble in health.troubles for fault in _FAULTS.get(trouble.kind, ())
    }
    return [
        finding
        for finding in ([] if health.ready else findings)
        if finding.severity == "error"
        for fault in _faults_in(finding, server)
        if any((fault, host) in wanted for host in (None, *(finding.hosts or hosts.values())))
        or (fault in ("taint", "network") and any(fault == seen for seen, _ in wanted))
    ]


def _is_about_start(finding: Finding) -> bool:
    return isinstance(finding.summary, Message) and finding.summary.key == "coredns-start.summary"


def _faults_in(finding: Finding, server: DnsServer) -> Iterator[str]:
    """The ways in which it would keep this server's pods from running."""
    if finding.code == "bootstrap-deadlock":
        yield from (fault for fault, wait in _WAITS.items() if waits_for(wait, finding.cycle))
    elif "now" not in finding.moments:
        return
    elif finding.code == IDLE:
        yield "taint"
    elif finding.code == "forward-loop":
        yield from ["loop"] if any(link.who == server.title for link in finding.cycle) else []
    elif finding.code == "stale-dns-pod" and server.key in finding.subject:
        yield "loop"
    elif finding.code == "corefile-broken" and server.key in finding.subject and _is_about_start(finding):
        yield "corefile"
    elif finding.code == "resolv-conf-unusable":
        yield "file"
