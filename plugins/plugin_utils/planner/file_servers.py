"""The upstreams for a `resolvConf` file that noloop.dns writes, and the refusals where there are none."""

from collections.abc import Iterable, Iterator

from ...module_utils.paths import ETC_RESOLV_CONF
from ..checks.common import is_passed_over, variable_fix
from ..checks.lints.drift import still_declared
from ..model.addresses import is_local, why_unusable, with_port
from ..model.cluster import MAX_NAMESERVERS, Node
from ..model.findings import MOMENTS, Finding
from ..model.messages import Location, Message, Value, message
from ..reading.settings import UPSTREAMS, plain_servers, read_upstreams
from .draft import Draft

_LEADS_BACK = message("file-servers.leads-back")


def declared_servers(node: Node) -> tuple[str, ...]:
    return plain_servers(read_upstreams(node.variables)) or still_declared(node)


def wanted_servers(draft: Draft, node: Node) -> tuple[str, ...]:
    facts = draft.cluster.facts
    servers = declared_servers(node) or draft.forecast.upstreams(node.name)
    return servers or (draft.forecast.installer.air_gap_servers(facts) if facts.settings.air_gapped else ())


def servers_to_write(draft: Draft, node: Node) -> tuple[str, ...] | None:
    """None, with a finding, if there are none to give."""
    if _refuses(draft, node, plain_servers(read_upstreams(node.variables))):
        return None
    servers = wanted_servers(draft, node)[:MAX_NAMESERVERS]
    if servers or draft.cluster.facts.settings.air_gapped:
        return servers
    code, summary = "no-upstream", message("file-servers.none", dead_ends=dict.fromkeys(_dead_ends(draft, node)))
    if node.snapshot["lacks"] and not any(resolver["upstreams"] for resolver in node.resolvers):
        code, summary = "not-inspected", message("file-servers.none-in-sosreport")
    is_probed = any(node.probes.why_dead(*server) for server in node.probes.by_server)
    draft.refuse(
        Finding(
            code=code,
            summary=summary,
            fix=message("file-servers.none-fix"),
            subject=("upstreams",),
            hosts=(node.name,),
            moments=MOMENTS,
            evidence="probed" if is_probed else "inferred",
        )
    )
    return None


def refuse_unused_upstreams(draft: Draft) -> None:
    """An unsafe value that reaches no Corefile today is on no path, and would spoil the next repair."""
    servers = (server for topology in draft.forecast.topologies for server in topology.state.servers)
    traced = plain_servers(
        [word for server in servers for forward in server.router.forwards for word in forward.targets]
    )
    for node in draft.cluster.nodes.values():
        named = plain_servers(read_upstreams(node.variables))
        _refuses(draft, node, (address for address in named if address not in traced))


def _refuses(draft: Draft, node: Node, addresses: Iterable[str]) -> bool:
    """Whether one of the operator's upstreams is unsafe, which is then a finding."""
    forecast, named = draft.forecast, plain_servers(read_upstreams(node.variables))
    for address in (address for address in addresses if not is_passed_over(forecast.now.state, address, named)):
        unusable, dead = why_unusable(address, draft.cluster.facts.network), node.probes.why_dead(address)
        loops = is_local(address) or forecast.sends_back(address, node.name, forecast.outside_names)
        if unusable or dead or loops:
            reason = unusable or dead or _LEADS_BACK
            draft.refuse(
                Finding(
                    code="forward-loop" if loops else "upstream-unreachable",
                    summary=message(
                        "file-servers.unsafe", variable=Location(UPSTREAMS), address=address, reason=reason
                    ),
                    fix=variable_fix(UPSTREAMS, address),
                    subject=(UPSTREAMS, address),
                    hosts=(node.name,),
                    moments=MOMENTS,
                    evidence="probed" if dead and not unusable else "inferred",
                )
            )
            return True
    return False


def _dead_ends(draft: Draft, node: Node) -> Iterator[Message]:
    network, file = draft.cluster.facts.network, node.host_file
    if not file.conf.nameservers:
        yield message("file-servers.file", path=ETC_RESOLV_CONF, fault=file.error or message("files.no-server"))
    for address in file.conf.nameservers:
        reason: Value = why_unusable(address, network) or node.probes.why_dead(address) or _LEADS_BACK
        yield message("file-servers.in-file", address=address, path=ETC_RESOLV_CONF, reason=reason)
    for resolver in node.resolvers:
        name, default = resolver["name"], [upstream for upstream in resolver["upstreams"] if upstream["zone"] == "."]
        if not default and resolver["recursive"]:
            yield message("file-servers.recursive", resolver=name)
        elif not default:
            yield message("file-servers.no-server", resolver=name)
        for upstream in default:
            address, is_plain = upstream["address"], upstream["port"] == 53 and not upstream["tls"]
            reason = (node.probes.why_dead(address) or _LEADS_BACK) if is_plain else message("file-servers.not-plain")
            reason = why_unusable(address, network) or reason
            yield message(
                "file-servers.upstream", resolver=name, address=with_port(address, upstream["port"]), reason=reason
            )
