"""explain.json: where one name goes from one asker, at each moment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..model.cluster import DnsServer
from ..model.errors import InvalidInput
from ..model.findings import listing
from ..model.messages import Location, Value, message
from ..model.names import zone_name
from ..model.variables import Variables
from ..pipeline import Result
from ..reading.settings import query_name
from ..trace.clients.client import Client, clients_named
from ..trace.clients.wildcards import why_wildcard
from ..trace.cluster_names import cluster_name
from ..trace.folding import folded
from ..trace.lookups import Lookup, Outcome, Reply, lookup_for
from ..trace.paths import Path
from ..trace.topology import Topology
from ..trace.trace import trace
from .hops import hop_json
from .sentences import render

FORMAT = 1
_FAILURES = ("servfail", "refused", "timeout", "unreachable")
# What a real asker can get at the end of each path. A server that gets no reply itself says SERVFAIL.
_FITS = {
    "service": ("answer",),
    "static": ("answer",),
    "upstream": ("answer", "nodata", "nxdomain"),
    "nxdomain": ("nodata", "nxdomain"),
    **dict.fromkeys(("servfail", "timeout", "loop"), _FAILURES),
}


@dataclass(frozen=True)
class Probed:
    """What the same lookup gave on these nodes."""

    hosts: tuple[str, ...]
    outcome: Outcome
    as_predicted: bool | None  # None if nothing was sent, or nothing predicted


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
    probed: tuple[Probed, ...] = ()


def question(variables: Variables) -> tuple[str, str]:
    """The name, and its asker."""
    if not variables.has("noloop_name"):
        raise InvalidInput(
            message("input.name-not-set", where=Location("noloop_name")), message("input.name-not-set-fix")
        )
    return query_name(variables, "noloop_name"), variables.text("noloop_from", "pod")


def explain(result: Result, name: str, asker: str) -> tuple[Explanation, dict[str, Lookup]]:
    """Also the real lookup that each node can send for the asker."""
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
    state = found.now.state
    explanation = Explanation(
        name,
        asker,
        paths,
        is_inside=cluster_name(found.now, zone_name(name)) is not None,
        is_down=any(server.down for server in planning.observed.state.servers),
        starts_cold=any(not one.workload or one.workload.role for one in askers["cold-start"]),
        refusal=sorted({one.code for one in result.errors if not one.fixed_by_plan}),
        unread=[
            f"{listing(one.hosts)}: {render(one.summary)}" if one.hosts else render(one.summary)
            for one in result.findings
            if one.code == "not-inspected"
        ],
    )
    senders = ((node, one) for one in askers["now"] for node in state.hosts if one.runs_on(node))
    wanted = state.facts.variables.boolean("noloop_probe")
    return explanation, {node.name: lookup_for(state, one, node, name) for node, one in senders if wanted}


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


def with_outcomes(explanation: Explanation, outcomes: Mapping[str, Outcome]) -> Explanation:
    """Nodes with equal replies are one."""
    hosts: dict[tuple[Outcome, bool | None], list[str]] = {}
    for host, outcome in sorted(outcomes.items()):
        paths = [path for path in explanation.paths["now"] if host in path.hosts]
        hosts.setdefault((outcome, _as_predicted(explanation.name, outcome.result, paths)), []).append(host)
    return replace(explanation, probed=tuple(Probed(tuple(own), *key) for key, own in hosts.items()))


def _as_predicted(name: str, reply: Reply | None, paths: Sequence[Path]) -> bool | None:
    if reply and any(_fits(name, reply, path) for path in paths):
        return True
    return False if reply and paths and all(path.end != "unknown" for path in paths) else None


def _fits(name: str, reply: Reply, path: Path) -> bool:
    domain = reply.name.removeprefix(zone_name(name)).lstrip(".")
    if domain and path.end == "upstream" and not (path.aliased or why_wildcard(domain)):
        return False  # the search list caught it before it could leave as it is
    has_others = path.addresses and reply.addresses and set(path.addresses).isdisjoint(reply.addresses)
    return reply.status in _FITS.get(path.end, ()) and not has_others


def document(explanation: Explanation) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "name": explanation.name,
        "from": explanation.asker,
        "paths": list(_paths(explanation)),
        "refused": bool(explanation.refusal),
        "unread": explanation.unread,
        "probed": [
            {
                "hosts": list(one.hosts),
                "queries": [reply._asdict() for reply in one.outcome.replies],
                "result": one.outcome.result._asdict() if one.outcome.result else None,
                "not_sent": one.outcome.not_sent,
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
                "steps": list(map(hop_json, path.hops)),
                "end": path.end,
                "servers": list(path.servers),
                "addresses": list(path.addresses),
            }
