"""corefile-broken, where a DNS server can't start on its Corefile."""

from collections.abc import Iterator

from ....module_utils.formats.corefile.parser import Directive
from ...model.advice import Advice, ReplaceWord
from ...model.findings import Blame, Finding
from ...model.messages import message
from ...trace.coredns.problems import Problem
from ...trace.coredns.start import start_errors
from ...trace.coredns.versions import NEWEST, Build, dotted
from ...trace.processes import Process
from ...trace.topology import Topology
from ..common import moments


def check_start(topology: Topology) -> Iterator[Finding]:
    for process in topology.processes:
        server = process.server
        yield from _outdated(topology, process)
        for problem in process.start_errors:
            is_renamed = problem.kind == "missing-plugin" and problem.instead and not problem.source.origin
            yield Finding(
                code="corefile-broken",
                summary=message(
                    "coredns-start.summary",
                    server=server.title,
                    where=problem.location(server.source),
                    problem=problem.says,
                ),
                fix=problem.fix,
                advice=_advice(server.key, problem),
                moments=moments(topology.state),
                blames=(Blame("plugin", server.key, problem.instead, line=problem.line),) if is_renamed else (),
                subject=(server.key, *problem.subject),
            )


def _advice(server: str, problem: Problem) -> tuple[Advice, ...]:
    if not (problem.instead and isinstance(problem.source, Directive)):
        return ()
    return (Advice(problem.fix, ReplaceWord(server, problem.source, problem.instead)),)


def _outdated(topology: Topology, process: Process) -> Iterator[Finding]:
    """An unread image may be of any release, but words that only old ones know prove nothing."""
    server, build = process.server, process.build
    if build.release or build.node_cache or not build.stock or process.start_errors:
        return
    problems = start_errors(server.router, Build(dotted(NEWEST)), files_read=False)
    for problem in [found for found in problems if found.kind in ("missing-plugin", "missing-option")][:1]:
        where = problem.location(server.source)
        yield Finding(
            code="not-inspected",
            summary=message("coredns-start.outdated", server=server.title, where=where, problem=problem.says),
            fix=message("coredns-start.outdated-fix", fix=problem.fix),
            severity="warning",
            moments=moments(topology.state),
            subject=(server.key, "version"),
        )
