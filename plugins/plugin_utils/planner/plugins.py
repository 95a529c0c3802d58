"""The planner's step for plugins that have one safe fix: a missing fallthrough, and a successor's new name."""

from dataclasses import replace

from ...module_utils.formats.corefile import edits
from ..model.cluster import DnsServer
from ..model.findings import Blame
from .corefiles import editable, keep
from .draft import Draft

_MOST_ROUNDS = 8  # each fix may uncover the next


def fix_plugins(draft: Draft) -> None:
    for _ in range(_MOST_ROUNDS):
        for server in editable(draft):
            blames = [
                blame
                for blame in (*draft.blames("plugin"), *draft.blames("fallthrough"))
                if blame.subject == server.key
            ]
            for blame in sorted(blames, key=lambda blame: -blame.line):  # from the end, so that the lines above hold
                server = _fixed(server, blame)
            keep(draft, server)
        draft.check_again()


def _fixed(server: DnsServer, blame: Blame) -> DnsServer:
    directives = (
        directive for block in server.router.blocks for directive in block.server.directives if not directive.origin
    )
    directive = next((directive for directive in directives if directive.line == blame.line), None)
    if directive is None:
        return server
    if blame.kind == "plugin":
        name = directive.span.words[0]
        return replace(server, text=server.text[: name.start] + blame.detail + server.text[name.end :])
    if directive.name not in ("hosts", "template") or any(line.name == "fallthrough" for line in directive.children):
        return server  # the operator has named the zones that fall through
    return replace(server, text=edits.add_child(server.text, directive, ["fallthrough"]))
