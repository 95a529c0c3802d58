"""name-unresolved: each name in noloop_expect must resolve for its client."""

from collections.abc import Iterator

from ...model.findings import Finding
from ...model.messages import Message, message
from ...model.names import zone_name
from ...trace.clients.client import Client, clients_named
from ...trace.cluster_names import cluster_name
from ...trace.paths import Path, failing
from ...trace.topology import Topology
from ...trace.trace import trace
from ..common import last_word, moments, unproven

_HOW = {
    "nxdomain": message("expected.nxdomain"),
    "servfail": message("expected.servfail"),
    "timeout": message("expected.timeout"),
    "loop": message("expected.loop"),
    "upstream": message("expected.upstream"),
}


def check_expected(topology: Topology) -> Iterator[Finding]:
    state = topology.state
    for name, whose in state.facts.settings.expectations:
        is_inside = cluster_name(topology, zone_name(name)) is not None
        for client in clients_named(whose, state, "noloop_expect"):
            paths = trace(topology, client, name)
            yield from unproven(state, message("expected.what", name=name, client=whose), paths, every=True)
            for path in failing(paths, is_inside):
                explain = message("expected.fix", name=name, client=whose)
                advice = _advice(client, path)
                yield Finding(
                    code="name-unresolved",
                    summary=message(
                        "expected.summary", name=name, client=whose, how=_HOW[path.end], end=last_word(path)
                    ),
                    fix=message("expected.advised-fix", advice=advice, explain=explain) if advice else explain,
                    subject=(name, whose),
                    hosts=path.hosts,
                    moments=moments(state),
                    path=path.witness,
                )


def _advice(client: Client, path: Path) -> Message | None:
    if path.programs or path.end != "upstream":
        return None
    if not client.workload:
        return message("expected.node-fix")
    policy = "ClusterFirstWithHostNet" if client.workload.host_network else "ClusterFirst"
    return None if client.workload.dns_policy == policy else message("expected.policy-fix", policy=policy)
