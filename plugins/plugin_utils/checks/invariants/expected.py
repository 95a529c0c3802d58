"""name-unresolved: each name in noloop_expect must resolve for its asker."""

from collections.abc import Iterator

from ...model.findings import Finding
from ...model.names import zone_name
from ...trace.askers import Asker, askers_named
from ...trace.asks import AskGraph
from ...trace.paths import ANSWERED, Path
from ...trace.short_names import resolve_to_the_end
from ...trace.waits import cluster_answer
from ..common import last_word, moments, unproven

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
            paths = resolve_to_the_end(graph, asker, name)
            yield from unproven(state, f"{name} from {whose}", paths, every=True)
            for path in (path for path in paths if _fails(path, is_inside)):
                yield Finding(
                    code="name-unresolved",
                    summary=last_word(f"noloop_expect has {name}, but {whose} {_HOW[path.end]}.", path),
                    fix=(
                        f"{_advice(asker, path)}noloop.dns.explain with noloop_name={name} and noloop_from={whose} "
                        "shows each path."
                    ),
                    hosts=path.hosts,
                    moments=moments(state),
                    path=path.steps,
                    key=f"{name} {whose}",
                )


def _fails(path: Path, is_inside: bool) -> bool:
    if path.end == "upstream":
        return is_inside and not path.aliased
    return path.end not in ANSWERED and path.end != "unknown"


def _advice(asker: Asker, path: Path) -> str:
    if path.programs or path.end != "upstream":
        return ""
    if not asker.workload:
        return "A node doesn't ask cluster DNS: use the Service's address, or put it in the node's /etc/hosts. "
    policy = "ClusterFirstWithHostNet" if asker.workload.host_network else "ClusterFirst"
    return "" if asker.workload.dns_policy == policy else f"Give it dnsPolicy {policy}. "
