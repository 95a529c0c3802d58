"""setting-ignored, for the lines of a Corefile that no pod's query reaches."""

from collections.abc import Iterator

from ..model.findings import Finding, listing
from ..model.names import describe
from ..resolving.askers import POD
from ..resolving.asks import AskGraph
from ..resolving.coredns.examples import example_names
from ..resolving.coredns.no_effect import lines_without_effect
from ..resolving.paths import Path
from ..resolving.processes import Process
from ..resolving.resolve import resolve
from ..resolving.tracer import line_in
from .common import moments, variable_behind


def check_no_effect(graph: AskGraph) -> Iterator[Finding]:
    processes = [process for process in graph.processes if graph.state.nodes and not process.start_errors]
    for process in processes:
        for problem in lines_without_effect(process.server.router, process.facts):
            summary = f"{problem.says} See {line_in(process.server, problem.file, problem.line)}."
            yield Finding("setting-ignored", summary, problem.fix, severity="warning", moments=moments(graph.state))
    if len(processes) > 1:
        yield from _bypassed(graph, *processes[:2])


def _bypassed(graph: AskGraph, coredns: Process, cache: Process) -> Iterator[Finding]:
    """The node cache sends outside names straight upstream. Zones from the inventory are the installer's to judge."""
    server, settings = coredns.server, graph.state.facts.settings
    missed: dict[str, Path] = {}
    for name in example_names(server.router):
        route = coredns.route(name)
        words = [(one, word) for one in route.forwards if not one.is_default for word in one.targets]
        own = [word for one, word in words if not variable_behind(settings, server.program, one, word)]
        is_special = route.name != name or own or any(one.end == "static" for one in coredns.outcomes(name))
        for path in resolve(graph, POD, f"{name}.") if is_special else ():
            if path.programs == {"node-cache"} and path.end == "upstream" and set(own).isdisjoint(path.servers):
                missed.setdefault(name, path)
    if missed:
        yield Finding(
            code="setting-ignored",
            summary=(
                f"What the Corefile in {server.source} says for {listing(map(describe, missed))} has no effect: the "
                "node cache sends those queries past CoreDNS."
            ),
            fix=(
                f"Give the Corefile in {cache.server.source} a block for each that forwards to "
                f"{listing(graph.network.cluster_dns[:1])}."
            ),
            severity="warning",
            moments=moments(graph.state),
            path=next(iter(missed.values())).steps,
        )
