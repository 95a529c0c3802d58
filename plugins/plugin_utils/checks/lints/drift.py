"""upstream-drift: pinned addresses that are no longer a node's upstreams."""

from collections.abc import Iterator, Sequence

from ....module_utils.formats.corefile.edits import comment_above
from ...model.addresses import canonical, why_unusable
from ...model.cluster import DnsServer
from ...model.findings import Blame, Finding, Severity, listing
from ...model.routing import Forward
from ...reading.settings import UPSTREAMS, carries_operators_pin, plain_servers, read_upstreams
from ...trace.forecast import Forecast

PIN_MARK = "noloop.dns pinned:"
_FOLLOW = "Run noloop.dns.cluster: it derives the addresses again."


def is_pinned(server: DnsServer, forward: Forward) -> bool:
    """Once somebody edits the line, it is theirs."""
    return comment_above(server.text, forward.directive).split() == [*PIN_MARK.split(), *forward.targets]


def check_drift(forecast: Forecast) -> Iterator[Finding]:
    facts, state = forecast.cluster.facts, forecast.now.state
    exported = facts.variables.is_exported(UPSTREAMS)
    carried = exported and carries_operators_pin(facts.variables)
    for host in forecast.cluster.nodes:
        node = forecast.now.hosts[host]
        given = () if exported else plain_servers(read_upstreams(node.variables))
        wanted = given or forecast.upstreams(host)
        for path in forecast.our_files(host):
            spare = forecast.installer.air_gap_servers(facts) if facts.settings.air_gapped else ()
            yield from _drift(host, path, node.file(path).servers, wanted + spare, _FOLLOW, Blame("file", host))
        if exported and not carried:
            fix = "Run noloop.dns.cluster, and commit the inventory that it exports."
            yield from _drift(host, f"{UPSTREAMS} in the exported inventory", facts.settings.upstreams, wanted, fix)
        elif forecast.upstreams(host):
            fix = f"If the resolver has moved, change {UPSTREAMS}. If this is meant, accept the finding."
            yield from _drift(host, UPSTREAMS, given, forecast.upstreams(host), fix, severity="warning")
    if facts.settings.upstreams and not carried:
        return
    # Where the installer's own inventory would not loop, we had no reason to name upstreams.
    unmarked = bool(forecast.installed.cycles) and forecast.installer.rendered_from_plan(facts, state.servers)
    for server in state.servers:
        for index, forward in enumerate(server.router.forwards):
            if server.editable and (is_pinned(server, forward) or (unmarked and forward.is_default)):
                blame, where = Blame("pin", server.key, forward=index), f"the Corefile in {server.source}"
                for host in forecast.cluster.nodes:
                    yield from _drift(
                        host, where, plain_servers(forward.targets), forecast.upstreams(host), _FOLLOW, blame
                    )
            elif forward.is_default and server.config_map:
                yield from _operators_pin(forecast, server, forward)


def _operators_pin(forecast: Forecast, server: DnsServer, forward: Forward) -> Iterator[Finding]:
    """Addresses that are wrong in another way have their own finding."""
    graph = forecast.now
    named = [one for one in plain_servers(forward.targets) if not why_unusable(one, graph.network)]
    named = [address for address in named if not graph.owner(address)]
    fix = "If the resolver has moved, change the forward. If this is meant, accept the finding."
    for host in forecast.cluster.nodes if named else ():
        if upstreams := forecast.upstreams(host):
            yield from _drift(host, f"the Corefile in {server.source}", named, upstreams, fix, severity="warning")


def _drift(
    host: str,
    where: str,
    pinned: Sequence[str],
    upstreams: Sequence[str],
    fix: str,
    *blames: Blame,
    severity: Severity = "error",
) -> Iterator[Finding]:
    if gone := [address for address in pinned if canonical(address) not in upstreams]:
        summary = f"{listing(gone)} stands in {where}, but the node's upstreams are: {listing(upstreams) or 'none'}."
        told = summary.replace(" stands in ", " stand in ", 1) if gone[1:] else summary
        yield Finding("upstream-drift", told, fix, (host,), severity, ("now",), blames=blames, key=summary)
