"""domain-diverted: a server block for a zone above the cluster domain takes the cluster's own names."""

from ....module_utils.dns.addresses import is_within
from ...model.cluster import DnsServer
from ...model.findings import Blame, Finding
from ...model.names import any_name_in, longest_match
from ...model.routing import Block
from ...trace.asks import AskGraph
from ..common import moments


def diversion(graph: AskGraph) -> Finding | None:
    """For a Service's name that doesn't resolve: the finding, if this is why."""
    state, server, domain = graph.state, graph.state.coredns, graph.state.facts.domain
    if not (server and state.nodes and cluster_block(server, domain)):
        return None
    name = any_name_in(f"svc.{domain}")
    block = server.router.block_for(name, server.router.main_port)
    zone = longest_match(name, block.zones) if block else None
    if not block or not zone or block.named("kubernetes") or is_within(zone, domain):
        return None
    return Finding(
        code="domain-diverted",
        summary=(
            f"The block for {zone} (line {block.server.line} of the Corefile in {server.source}) is the longest match "
            f"for the cluster domain {domain} too, so the names of Services never reach the kubernetes plugin."
        ),
        fix=state.facts.installer.diverted_fix(domain, zone),
        moments=moments(state),
        blames=(Blame("diverted", server.key),),
    )


def cluster_block(server: DnsServer, domain: str) -> Block | None:
    """The block that is meant to answer for the cluster domain."""
    port = server.router.main_port
    for block in server.router.blocks:
        serves = domain in block.zones_of("kubernetes")
        if serves and any(at == port and is_within(domain, zone) for zone, at in block.keys):
            return block
    return None
