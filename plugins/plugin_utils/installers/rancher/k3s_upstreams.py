"""upstream_dns_servers under k3s, where no node can be given a resolvConf file, or no such file can name the servers.

k3s restores its own forward at each start. Later releases import coredns-custom's overrides above it, and of two
forwards for one zone the first gets the names.
"""

from dataclasses import replace

from ....module_utils.paths import ETC_RESOLV_CONF
from ...model import stock
from ...model.cluster import DnsServer
from ...model.messages import message
from ...planner.declared.differences import Difference, admit
from ...planner.declared.upstreams import outward
from ...planner.declared.zones import has_servers
from ...planner.draft import Draft
from ...reading.settings import UPSTREAMS, plain_servers, read_upstreams

KEY = "zz-noloop.override"  # the last, so that it takes no zone from a forward in another override
_PATH = f"{stock.CUSTOM}/{KEY}"


def follow_upstreams(draft: Draft, server: DnsServer) -> None:
    facts, is_there = draft.cluster.facts, _PATH in server.imports
    servers, forward = facts.settings.upstreams, next(iter(outward(server, facts)), None)
    is_for_files = draft.cluster.nodes and not is_there and (plain_servers(servers) or not _is_shared(draft))
    if forward is None or UPSTREAMS not in facts.settings.lists_set or is_for_files:
        return
    is_below = not forward.directive.origin and "custom/*.override" in server.text[: forward.directive.span.start]
    is_due = not has_servers(forward, servers) if servers else is_there
    if is_due and (is_below or forward.directive.origin == _PATH):
        detail = message("declared.upstreams", found=forward.targets, servers=servers or [ETC_RESOLV_CONF])
        if admit(draft, server, Difference(UPSTREAMS, (), detail)):
            draft.plan.side_files[server.key] = f"forward . {' '.join(servers)}\n" if servers else ""


def _is_shared(draft: Draft) -> bool:
    return len({read_upstreams(node.variables) for node in draft.cluster.nodes.values()}) <= 1


def with_override(server: DnsServer, text: str | None) -> DnsServer:
    if text is None:
        return server
    others = {path: other for path, other in server.imports.items() if path != _PATH}
    return replace(server, imports=others | ({_PATH: text} if text else {}))
