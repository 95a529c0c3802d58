"""The plan's changes as the report shows them."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from typing import Any

from ...module_utils.edit_types import Edit
from ..pipeline import Planning
from ..planner.delivery import is_live, patch_file
from ..yaml_writer import dump


def changes(planning: Planning) -> Iterator[dict[str, Any]]:
    """Equal changes on many hosts are one. Only lines that we write are shown: the rest of a file may be secret."""
    draft = planning.draft
    on_nodes: dict[tuple[str, str], list[str]] = {}
    for host, change in planning.delivery.nodes.items():
        for edit in change.edits + change.static_pod_edits:
            on_nodes.setdefault((edit["path"], _edit_diff(edit)), []).append(host)
    for (path, diff), hosts in on_nodes.items():
        yield {"kind": "file", "target": path, "hosts": hosts, "diff": diff}
    planned = {server.program: server for server in draft.picture.now.state.servers}
    for server in draft.cluster.servers:
        lines = difflib.unified_diff(server.text.splitlines(), planned[server.program].text.splitlines(), lineterm="")
        if diff := "\n".join(list(lines)[2:]):
            yield {"kind": "corefile", "target": server.key, "hosts": [], "diff": diff + "\n"}
    for one in planning.delivery.objects:
        yield {
            "kind": "object",
            "target": f"{one.kind} {one.key}",
            "hosts": [],
            "diff": "" if one.kind in ("ConfigMap", "HelmChartConfig") else _added(dump(one.patch)),
            "patch_file": patch_file(one),
            "live": is_live(draft, one),
            "owner": one.owner,
        }


def _edit_diff(edit: Edit) -> str:
    if edit["op"] == "flag":
        return _added(f"{edit['variable'] or 'ExecStart'}: --{edit['name']}={edit['value']}")
    return _added(edit["content"] if edit["op"] == "write" else dump({".".join(edit["keys"]): edit["value"]}))


def _added(text: str) -> str:
    return "".join(f"+{line}\n" for line in text.splitlines())
