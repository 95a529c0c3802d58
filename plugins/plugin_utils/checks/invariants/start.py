"""corefile-broken, where a DNS server can't start on its Corefile."""

from collections.abc import Iterator

from ...model.findings import Blame, Finding
from ...trace.asks import AskGraph
from ...trace.coredns.start import start_errors
from ...trace.coredns.versions import NEWEST, Build, dotted
from ...trace.processes import Process
from ...trace.tracer import line_in
from ..common import moments


def check_start(graph: AskGraph) -> Iterator[Finding]:
    for process in graph.processes if graph.state.nodes else ():
        server = process.server
        yield from _outdated(graph, process)
        for problem in process.start_errors:
            where = line_in(server, problem.file, problem.line)
            is_renamed = problem.kind == "missing-plugin" and problem.instead and not problem.source.origin
            yield Finding(
                code="corefile-broken",
                summary=f"A new pod of {server.title} can't start, because of {where}. {problem.says}",
                fix=problem.fix,
                moments=moments(graph.state),
                blames=(Blame("plugin", server.key, problem.instead, line=problem.line),) if is_renamed else (),
            )


def _outdated(graph: AskGraph, process: Process) -> Iterator[Finding]:
    """An unread image may be of any release, but words that only old ones know prove nothing."""
    server, build = process.server, process.build
    if build.release or build.node_cache or not build.stock or process.start_errors:
        return
    problems = start_errors(server.router, Build(dotted(NEWEST)), files_read=False)
    for problem in [one for one in problems if one.kind in ("missing-plugin", "missing-option")][:1]:
        summary = (
            f"The version of {server.title} is not known, and only an old one starts on "
            f"{line_in(server, problem.file, problem.line)}. {problem.says}"
        )
        fix = f"{problem.fix} To have the version judged, add the server's Deployment to noloop_manifests."
        yield Finding("not-inspected", summary, fix, severity="warning", moments=moments(graph.state))
