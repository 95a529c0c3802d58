"""name-unresolved: each name in noloop_expect must resolve for its asker."""

from collections.abc import Iterator

from ..model.findings import Finding
from ..model.names import zone_name
from ..resolving.askers import askers_named
from ..resolving.asks import AskGraph
from ..resolving.paths import ANSWERED, Path
from ..resolving.resolve import resolve
from ..resolving.waits import cluster_answer
from .common import last_word, moments, unproven

_HOW = {
    "nxdomain": "is told that there is no such name",
    "servfail": "gets an error",
    "timeout": "gets no reply",
    "loop": "sends it round in a loop",
    "upstream": "asks an outside server for it, though only the cluster answers it",
}


def check_expected(graph: AskGraph) -> Iterator[Finding]:
    state = graph.state
    for name, whose in state.facts.settings.expectations:
        is_inside = cluster_answer(zone_name(name), state) is not None
        for asker in askers_named(whose, state, "noloop_expect"):
            paths = resolve(graph, asker, name)
            yield from unproven(state, f"{name} from {whose}", paths, every=True)
            for path in (path for path in paths if _fails(path, is_inside)):
                yield Finding(
                    code="name-unresolved",
                    summary=f"noloop_expect has {name}, but {whose} {_HOW[path.end]}. {last_word(path)}",
                    fix=f"noloop.dns.explain with noloop_name={name} and noloop_from={whose} shows each path.",
                    hosts=path.hosts,
                    moments=moments(state),
                    path=path.steps,
                    key=f"{name} {whose}",
                )


def _fails(path: Path, is_inside: bool) -> bool:
    if path.end == "upstream":
        return is_inside and not path.aliased
    return path.end not in ANSWERED and path.end != "unknown"
