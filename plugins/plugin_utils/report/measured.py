"""The part `measured` of report.json: what real queries showed at each hop, and what was not run."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..model.cluster import Cluster, Node
from ..model.measurements import HOPS, Measurement, Server, probe_mode
from ..model.messages import Message, message
from ..pipeline import Result
from ..probes.diagnosis import Cause, is_fault
from ..probes.findings import described, finding
from ..probes.pods import running_on
from ..probes.symptoms import succeeded
from .sentences import render

Json = dict[str, Any]
STATES = ("failed", "behind", "predicted", "inconclusive", "ok", "not-run")  # of a hop; the first that applies


def section(result: Result) -> Json:
    measurements, causes = result.inputs.measurements, result.assessment.causes
    nodes = _nodes(result.planning.found.cluster, measurements) if result.planning else []
    sent = [measured for measured in measurements if measured.sent()]
    from_pods = {measured.probe.sender.node for measured in sent if _speaks_for_pods(measured)}
    not_run = list(_not_run(nodes, measurements, from_pods))
    queries = sum(sum(map(measured.sent, measured.tallies)) or 1 for measured in sent)
    key = "measured.measured" if from_pods else "measured.no-pod" if sent else "measured.predicted"
    reasons = dict.fromkeys(entry["why"] for entry in not_run)
    why = reasons or message("not_run.no-probe-pod" if sent else "not_run.no-node")
    summary = message(key, queries=queries, nodes=len(from_pods), all=len(nodes), why=why)
    first_hops = {failure.probe for cause in causes for failure in cause.failures}
    return {
        "basis": "measured" if from_pods else "predicted",
        "summary": render(summary),
        "causes": list(map(_cause, causes)),
        "differences": list(map(render, _differences(sent))),
        "not_run": not_run,
        "hops": [_hop(own, any(found.probe in first_hops for found in own)) for own in _by_hop(measurements)],
    }


def _nodes(cluster: Cluster, measurements: Sequence[Measurement]) -> list[Node]:
    """Those that could have sent probes. With no inventory, they are the Nodes that the API server lists."""
    described = [node for node in cluster.hosts if node.basis and (measurements or node.shown)]
    return list(cluster.nodes.values()) or described


def _speaks_for_pods(measured: Measurement) -> bool:
    sender = measured.probe.sender
    return sender.kind == "client" and (succeeded(measured) or not sender.restricted)


def why_silent(node: Node) -> Message:
    """Why a node sends nothing from a pod."""
    if probe_mode(node.variables) == "false":
        return message("not_run.off")
    if not node.read:
        return message("not_run.no-query" if node.shown else "not_run.no-probe-pod")
    if "pods" not in node.snapshot:
        return message("not_run.folder")
    return message("not_run.no-client" if running_on(node) else "not_run.no-pod")


def _not_run(nodes: Sequence[Node], measurements: Sequence[Measurement], from_pods: set[str]) -> Iterator[Json]:
    hosts: dict[Message, list[str]] = {}
    for measured in (measured for measured in measurements if measured.not_run):
        hosts.setdefault(measured.why_not_run, []).append(measured.probe.sender.node)
    counts = {why: len(own) for why, own in hosts.items()}
    explained = from_pods.union(*hosts.values())
    restricted = {measured.probe.sender.node for measured in measurements if measured.probe.sender.restricted}
    for node in (node for node in nodes if node.name not in explained):
        why = message("not_run.restricted") if node.name in restricted else why_silent(node)
        hosts.setdefault(why, []).append(node.name)
    for why, own in hosts.items():
        yield {"why": render(why), "hosts": sorted(set(own)), "probes": counts.get(why, 0)}


def _cause(cause: Cause) -> Json:
    links = {(failure.probe.sender.node, failure.probe.server.node) for failure in cause.failures}
    return {
        "finding": finding(cause).id,
        "kind": cause.kind,
        "hop": cause.hop,
        "symptom": cause.symptom,
        "servers": [{"address": server.endpoint, "pod": server.pod} for server in cause.servers],
        "links": sorted(map(list, links)),
    }


def _differences(sent: Iterable[Measurement]) -> Iterator[Message]:
    """Those that no finding tells. A query that fails where it should work has one."""
    nodes: dict[tuple[str, str, Server], set[str]] = {}
    for probe in (measured.probe for measured in sent if succeeded(measured)):
        if probe.predicted != "works" and probe.purpose != "control" and probe.sender.client:
            nodes.setdefault((probe.predicted, probe.name, probe.server), set()).add(probe.sender.node)
    for (predicted, name, server), own in nodes.items():
        yield message(f"measured.predicted-{predicted}", name=name, server=described(server), nodes=sorted(own))


def _by_hop(measurements: Iterable[Measurement]) -> list[list[Measurement]]:
    hops: dict[tuple[str, int, Server], list[Measurement]] = {}
    for measured in (measured for measured in measurements if measured.probe.purpose != "control"):
        probe = measured.probe
        hops.setdefault((probe.sender.node, HOPS.index(probe.server.hop), probe.server), []).append(measured)
    return [hops[key] for key in sorted(hops)]


def _hop(measurements: Sequence[Measurement], is_first_to_fail: bool) -> Json:
    """Loss and latency are those of the name that the hop was asked most often."""
    probe, sent = measurements[0].probe, [measured for measured in measurements if measured.sent()]
    timed = [measured for measured in sent if measured.probe.effort.startswith("thorough")] or sent
    failures = [measured for measured in sent if not succeeded(measured)]
    applies = {
        "failed": is_first_to_fail,
        "behind": any(map(is_fault, failures)),
        "predicted": any(failure.probe.predicted == "fails" for failure in failures),
        "inconclusive": bool(failures),
        "ok": bool(sent),
    }
    ways = sorted({way for measured in timed for way in measured.tallies})
    return {
        "node": probe.sender.node,
        "hop": probe.server.hop,
        "address": probe.server.endpoint,
        "pod": probe.server.pod,
        "state": next((state for state in STATES if applies.get(state)), "not-run"),
        "sent": {way: sum(measured.sent(way) for measured in timed) for way in ways},
        "lost": {way: sum(measured.lost(way) for measured in timed) for way in ways},
        "ms": max((measured.ms for measured in timed), default=0) or None,
    }
