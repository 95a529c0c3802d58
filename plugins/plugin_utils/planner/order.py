"""The planner's step, on request, for a site's resolver beside a public one: ask the site's first."""

from dataclasses import replace

from ...module_utils.formats.corefile import edits
from ...module_utils.formats.corefile.routing import Forward
from ..checks.common import kubelet_file
from ..checks.lints.drift import PIN_MARK
from ..model.addresses import is_public
from ..model.cluster import DnsServer
from . import forward_edits
from .corefiles import editable, keep
from .draft import Draft


def fix_order(draft: Draft) -> None:
    if draft.forecast.installer.forwards_are_fixed:
        return
    for server in editable(draft):
        for index in sorted({blame.forward for blame in draft.blames("order") if blame.subject == server.key}):
            forward = server.router.forwards[index]
            if (targets := site_first(draft, forward)) and not forward.directive.origin:
                if targets != list(forward.targets):
                    ordered = forward_edits.Targets(targets, PIN_MARK if forward.reads_resolv_conf else "")
                    server = forward_edits.set_targets(server, {index: ordered})
                server = _in_sequence(server, server.router.forwards[index])
        keep(draft, server)


def site_first(draft: Draft, forward: Forward) -> list[str]:
    """Its targets in that order. Empty if the order is the operator's choice, or differs from node to node."""
    words = list(forward.targets)
    if forward.reads_resolv_conf:
        files = (node.file(kubelet_file(node).path) for node in draft.forecast.installed.state.nodes.values())
        if len(words) == 1 and all(list(file.servers) == sorted(file.servers, key=is_public) for file in files):
            return words
        words = list(draft.forecast.agreed_upstreams) if len(words) == 1 else []
    ordered = sorted(words, key=is_public)
    return [] if ordered != words and forward.is_default and draft.cluster.facts.settings.upstreams else ordered


def _in_sequence(server: DnsServer, forward: Forward) -> DnsServer:
    for option in (option for option in forward.directive.children if option.name == "policy"):
        return replace(server, text=edits.set_args(server.text, option, ["sequential"]))
    return replace(server, text=edits.add_child(server.text, forward.directive, ["policy", "sequential"]))
