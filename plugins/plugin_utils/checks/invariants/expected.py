"""name-unresolved: each name in noloop_expect must resolve for its client."""

from collections.abc import Iterator

from ...model.advice import Advice, SetDnsPolicy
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
                fix, advice = _fix(client, path, message("expected.fix", name=name, client=whose))
                yield Finding(
                    code="name-unresolved",
                    summary=message(
                        "expected.summary", name=name, client=whose, how=_HOW[path.end], end=last_word(path)
                    ),
                    fix=fix,
                    advice=advice,
                    subject=(name, whose),
                    hosts=path.hosts,
                    moments=moments(state),
                    path=path.witness,
                )


def _fix(client: Client, path: Path, explain: Message) -> tuple[Message, tuple[Advice, ...]]:
    workload = client.workload
    if path.programs or path.end != "upstream":
        return explain, ()
    if not workload:
        return message("expected.advised-fix", advice=message("expected.node-fix"), explain=explain), ()
    policy = "ClusterFirstWithHostNet" if workload.host_network else "ClusterFirst"
    if workload.dns_policy == policy:
        return explain, ()
    fix = message("expected.advised-fix", advice=message("expected.policy-fix", policy=policy), explain=explain)
    return fix, (Advice(fix, SetDnsPolicy(workload.key, policy)),)
