"""dns-blocked, as a warning: names resolve, but a policy stops their TCP, or one upstream of several."""

from collections.abc import Iterator

from ...model.findings import Finding
from ...model.hops import Hop, Send
from ...model.messages import message, names_in
from ...trace.paths import Path
from ...trace.policies.verdicts import Filter, Verdict
from ...trace.topology import Topology
from ..common import moments
from .survey import survey


def partly_blocked(topology: Topology) -> Iterator[Finding]:
    """One for each policy that lacks TCP, and for each upstream that a policy stops."""
    told = {stop.verdict.actor for stop in survey(topology).stops if not stop.workloads}
    findings: dict[tuple[str, ...], Finding] = {}
    for hop, path in _narrowed(topology):
        if hop.actor not in told:
            finding = _finding(topology, hop, path)
            findings.setdefault(finding.subject, finding)
    return iter(findings.values())


def _narrowed(topology: Topology) -> Iterator[tuple[Hop, Path]]:
    """A path has no hop for an upstream that was passed over, nor for the policies before an outside one."""
    found = survey(topology)
    yield from found.without_tcp.values()
    for send, path in found.forwarded.items():
        verdicts = _verdicts(topology, send)
        yield from ((each.hop, path) for each in verdicts if each.stops or each.decision is Filter.ALLOWS_UDP)


def _verdicts(topology: Topology, send: Send) -> list[Verdict]:
    place, state = send.sender and send.sender.place, topology.state
    if not (place and place.kind == "pod" and place.host in state.nodes):
        return []
    server = state.servers[place.number]
    return topology.gates.on(server.workload, state.nodes[place.host], send, topology.owner(send.address))


def _finding(topology: Topology, hop: Hop, path: Path) -> Finding:
    where, traffic, policy = hop.sources[0], hop.says["traffic"], names_in(hop.actor.name)
    if hop.decision is Filter.ALLOWS_UDP:
        summary, fix = message("blocked.no-tcp", where=where, traffic=traffic), message("blocked.no-tcp-fix")
        subject = ("tcp", *policy)
    else:
        summary, fix = (
            message("blocked.one-upstream", where=where, traffic=traffic),
            message("blocked.one-upstream-fix"),
        )
        subject = ("upstream", *policy, *names_in(traffic))
    return Finding(
        code="dns-blocked",
        summary=summary,
        fix=fix,
        subject=subject,
        severity="warning",
        moments=moments(topology.state),
        path=path.witness,
    )
