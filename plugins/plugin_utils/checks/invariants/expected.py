"""name-unresolved: each name in noloop_expect must resolve for its client, by the route that it names."""

from collections.abc import Iterator

from ....module_utils.formats.corefile.words import parse_target
from ...model.addresses import canonical, with_port
from ...model.advice import Advice, SetDnsPolicy
from ...model.cluster import ExpectedRoute
from ...model.findings import Finding
from ...model.messages import Message, Value, message
from ...model.names import zone_name
from ...trace.clients.client import Client, clients_named
from ...trace.clients.special_names import has_left
from ...trace.cluster_names import cluster_name
from ...trace.paths import ANSWERED, Path, failing
from ...trace.topology import Topology
from ...trace.trace import trace
from ..common import last_word, moments, unproven
from .workload_names import Fault, NameReader

_HOW = {
    "nxdomain": message("expected.nxdomain"),
    "servfail": message("expected.servfail"),
    "timeout": message("expected.timeout"),
    "loop": message("expected.loop"),
    "upstream": message("expected.upstream"),
}


def check_expected(topology: Topology) -> Iterator[Finding]:
    state = topology.state
    for route in state.facts.settings.routes:
        name, whose = route.name, route.client
        is_inside = cluster_name(topology, zone_name(name)) is not None
        for client in clients_named(whose, state, "noloop_expect"):
            paths = expected_paths(topology, client, route)
            yield from _astray(topology, route, paths)
            yield from unproven(state, message("expected.what", name=name, client=whose), paths, every=True)
            failed = list(failing(paths, is_inside))
            found = _fault(topology, client, route)
            if found and not failed:
                yield _misspelt(topology, route, *found)
            for path in failed:
                fix, advice = _fix(client, path, message("expected.fix", name=name, client=whose))
                end = last_word(path)
                if found and not advice and found[0].why != last_word(found[1]):
                    end = message("expected.with-cause", end=end, why=found[0].why)
                    fix = message("expected.advised-fix", advice=found[0].fix, explain=fix)
                yield Finding(
                    code="name-unresolved",
                    summary=message("expected.summary", name=name, client=whose, how=_HOW[path.end], end=end),
                    fix=fix,
                    advice=advice,
                    subject=(name, whose),
                    hosts=path.hosts,
                    moments=moments(state),
                    path=path.witness,
                )


def _fault(topology: Topology, client: Client, route: ExpectedRoute) -> tuple[Fault, Path] | None:
    """The cause that the name would get if it stood in the client's own environment."""
    if route.via or not (client.workload and topology.state.coredns):
        return None
    return NameReader(topology, client.workload).fault(route.name)


def _misspelt(topology: Topology, route: ExpectedRoute, fault: Fault, path: Path) -> Finding:
    """A name that looks like a Service's, and finds none. Only a warning, since an outside server may know it."""
    return Finding(
        code="name-unresolved",
        summary=message("expected.misspelt", name=route.name, client=route.client, why=fault.why),
        fix=fault.fix,
        subject=(route.name, route.client, "misspelt"),
        severity="warning",
        moments=moments(topology.state),
        path=path.witness,
    )


def expected_paths(topology: Topology, client: Client, route: ExpectedRoute) -> list[Path]:
    """For each type of address that the entry names."""
    types = dict.fromkeys("AAAA" if ":" in address else "A" for address in route.addresses) or [""]
    return [path for record_type in types for path in trace(topology, client, route.name, record_type)]


def _astray(topology: Topology, route: ExpectedRoute, paths: list[Path]) -> Iterator[Finding]:
    """A second choice counts too: it gets the name whenever the first server is silent."""
    for path in (path for path in paths if path.end in ANSWERED):
        for key, summary in (("via", _other_way(route, path)), ("address", _other_address(route, path))):
            if summary:
                yield Finding(
                    code="name-unresolved",
                    summary=summary,
                    fix=message("expected.fix", name=route.name, client=route.client),
                    subject=(route.name, route.client, key),
                    hosts=path.hosts,
                    moments=moments(topology.state),
                    path=path.witness,
                )


def _other_way(route: ExpectedRoute, path: Path) -> Message | None:
    name, client, via, addresses = route
    if via is None:
        return None
    if path.end != "upstream":
        may_stay = addresses or not via
        return None if may_stay else message("expected.stays", name=name, client=client, via=via, end=last_word(path))
    allowed = set(map(_endpoint, via))
    resolvers = (send for send in path.sends if send.target and send.target.place.kind == "resolver")
    others = [server for server in path.servers if _endpoint(server) not in allowed]
    if (path.servers and not others) or any(with_port(send.address, send.port) in allowed for send in resolvers):
        return None
    servers: Value = tuple(others) or message("expected.root-servers")
    if not via:
        return message("expected.leaves", name=name, client=client, servers=servers)
    return message("expected.other-servers", name=name, client=client, via=via, servers=servers)


def _other_address(route: ExpectedRoute, path: Path) -> Message | None:
    """What an outside server answers is not known here."""
    name, client, _, addresses = route
    if not addresses or set(map(canonical, path.addresses)) <= set(addresses):
        return None
    found, end = path.addresses, last_word(path)
    return message("expected.other-address", name=name, client=client, addresses=addresses, found=found, end=end)


def _endpoint(word: str) -> str:
    """The usual port for TLS counts as the plain address."""
    target = parse_target(word)
    return with_port(target.host, 53 if target.port == 853 else target.port)


def _fix(client: Client, path: Path, explain: Message) -> tuple[Message, tuple[Advice, ...]]:
    workload = client.workload
    if path.programs or not has_left(path):
        return explain, ()
    if not workload:
        return message("expected.advised-fix", advice=message("expected.node-fix"), explain=explain), ()
    policy = "ClusterFirstWithHostNet" if workload.host_network else "ClusterFirst"
    if workload.dns_policy == policy:
        return explain, ()
    fix = message("expected.advised-fix", advice=message("expected.policy-fix", policy=policy), explain=explain)
    return fix, (Advice(fix, SetDnsPolicy(workload.key, policy)),)
