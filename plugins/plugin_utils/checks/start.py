"""corefile-broken, where a DNS server can't start on its Corefile."""

from collections.abc import Iterator

from ..model.findings import Blame, Finding
from ..resolving.asks import AskGraph
from ..resolving.tracer import line_in
from .common import moments


def check_start(graph: AskGraph) -> Iterator[Finding]:
    for process in graph.processes if graph.state.nodes else ():
        server = process.server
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
