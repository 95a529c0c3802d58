"""The planner's step for plugins that have one safe cure: a missing fallthrough, and a successor's new name."""

from dataclasses import replace

from ...module_utils.formats.corefile import edits
from ..model.cluster import DnsServer
from ..model.findings import Blame
from .corefiles import editable, keep
from .draft import Draft

_MOST_ROUNDS = 8  # each cure may uncover the next


def cure_plugins(draft: Draft) -> None:
    for _ in range(_MOST_ROUNDS):
        for server in editable(draft):
            blames = [
                one for one in (*draft.blames("plugin"), *draft.blames("fallthrough")) if one.subject == server.key
            ]
            for blame in sorted(blames, key=lambda one: -one.line):  # from the end, so that the lines above hold
                server = _cured(server, blame)
            keep(draft, server)
        draft.judge_again()


def _cured(server: DnsServer, blame: Blame) -> DnsServer:
    directives = (one for block in server.router.blocks for one in block.server.directives if not one.origin)
    directive = next((one for one in directives if one.line == blame.line), None)
    if directive is None:
        return server
    if blame.kind == "plugin":
        name = directive.span.words[0]
        return replace(server, text=server.text[: name.start] + blame.detail + server.text[name.end :])
    if directive.name not in ("hosts", "template") or any(line.name == "fallthrough" for line in directive.children):
        return server  # the operator has named the zones that fall through
    return replace(server, text=edits.add_child(server.text, directive, ["fallthrough"]))
