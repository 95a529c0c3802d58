"""explain.json: where one name goes from one asker, at each moment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..model.cluster import DnsServer
from ..model.errors import InvalidInput
from ..model.findings import listing
from ..model.hops import Hop
from ..model.measurements import Measurement, probe_mode
from ..model.messages import Location, Message, Value, message
from ..model.names import zone_name
from ..model.variables import Variables
from ..pipeline import Result
from ..reading.settings import query_name
from ..trace.clients.client import Client, clients_named
from ..trace.cluster_names import cluster_name
from ..trace.folding import folded
from ..trace.paths import Path
from ..trace.topology import Topology
from ..trace.trace import trace
from .explanation_cause import cause_of
from .explanation_measured import Probed, beside, lookups
from .hops import hop_json
from .sentences import render

FORMAT = 1


@dataclass(frozen=True)
class Explanation:
    name: str
    asker: str
    paths: dict[str, list[Path]]  # by moment
    is_inside: bool  # only the cluster answers the name
    is_down: bool  # a DNS server has no ready pod now
    starts_cold: bool  # the asker must work before cluster DNS does
    refusal: list[str]  # the codes of the errors that the plan can't cure
    unread: list[str]  # a sentence for each gap in what was read
    probed: Sequence[Probed]
    measurements: Sequence[Measurement]
    cause: Message

    def measured(self, moment: str, path: Path, hop: Hop) -> list[str]:
        """Only the present can be measured."""
        return list(map(render, beside(hop, path, self.measurements))) if moment == "now" else []


def question(variables: Variables) -> tuple[str, str]:
    """The name, and its asker."""
    if not variables.has("noloop_name"):
        raise InvalidInput(
            message("input.name-not-set", where=Location("noloop_name")), message("input.name-not-set-fix")
        )
    return query_name(variables, "noloop_name"), variables.text("noloop_from", "pod")


def explain(result: Result, name: str, asker: str) -> Explanation:
    planning = result.planning
    if planning is None:
        reasons = [part for finding in result.errors or result.findings for part in (finding.summary, finding.fix)]
        raise InvalidInput(message("input.not-explained", reasons=reasons))
    found = planning.found
    graphs = {
        "now": planning.observed,
        "installed": found.installed,
        "cold-start": found.now if found.cluster.deployed else found.installed,
        "planned": planning.draft.forecast.installed,
    }
    askers = _askers(asker, graphs)
    paths = {
        moment: folded(
            [path for one in askers[moment] for path in trace(graph, one, name, cold=moment == "cold-start")]
        )
        for moment, graph in graphs.items()
    }
    for server in graphs["planned"].state.servers:
        if server.key in planning.draft.plan.corefiles:
            paths["planned"] = [_with_planned_lines(path, server) for path in paths["planned"]]
    is_inside, measurements = cluster_name(found.now, zone_name(name)) is not None, result.inputs.measurements
    starts_cold = any(not client.workload or client.workload.role for client in askers["cold-start"])
    probed = lookups(name, paths["now"], found.now.state.hosts, measurements)
    relevant = {moment: paths[moment] for moment in ("now", "installed", *["cold-start"] * starts_cold)}
    was_wanted = bool(measurements) or probe_mode(found.cluster.facts.variables) == "true"
    return Explanation(
        name,
        asker,
        paths,
        is_inside=is_inside,
        is_down=any(server.down for server in planning.observed.state.servers),
        starts_cold=starts_cold,
        refusal=sorted({one.code for one in result.errors if not one.fixed_by_plan}),
        unread=[
            f"{listing(one.hosts)}: {render(one.summary)}" if one.hosts else render(one.summary)
            for one in result.findings
            if one.code == "not-inspected"
        ],
        probed=probed if was_wanted else (),
        measurements=measurements,
        cause=cause_of(relevant, is_inside, probed, result.assessment.causes),
    )


def _with_planned_lines(path: Path, server: DnsServer) -> Path:
    """They are not those of the Corefile that the operator would open today."""

    def planned(source: Value) -> Value:
        is_its_line = isinstance(source, Location) and source.source == server.source and source.file == "Corefile"
        return (
            message("explain.planned-line", line=source.line)
            if is_its_line and isinstance(source, Location)
            else source
        )

    return replace(path, hops=tuple(replace(hop, sources=tuple(map(planned, hop.sources))) for hop in path.hops))


def _askers(text: str, graphs: Mapping[str, Topology]) -> dict[str, list[Client]]:
    """A workload that the installer has yet to make exists only at some moments."""
    found: dict[str, list[Client]] = {}
    problems = []
    for moment, graph in graphs.items():
        try:
            found[moment] = clients_named(text, graph.state, "noloop_from")
        except InvalidInput as error:
            found[moment] = []
            problems.append(error)
    if not any(found.values()):
        raise problems[0]
    return found


def document(explanation: Explanation) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "name": explanation.name,
        "from": explanation.asker,
        "paths": list(_paths(explanation)),
        "refused": bool(explanation.refusal),
        "unread": explanation.unread,
        "cause": render(explanation.cause),
        "probed": [
            {
                "hosts": list(one.hosts),
                "queries": [reply._asdict() for reply in one.outcome.replies],
                "result": one.outcome.result._asdict() if one.outcome.result else None,
                "not_sent": render(one.outcome.not_sent or ""),
                "as_predicted": one.as_predicted,
            }
            for one in explanation.probed
        ],
    }


def _paths(explanation: Explanation) -> Iterator[dict[str, Any]]:
    for moment, paths in explanation.paths.items():
        for path in paths:
            yield {
                "moment": moment,
                "hosts": list(path.hosts),
                "steps": [{**hop_json(hop), "measured": explanation.measured(moment, path, hop)} for hop in path.hops],
                "end": path.end,
                "servers": list(path.servers),
                "addresses": list(path.addresses),
            }
