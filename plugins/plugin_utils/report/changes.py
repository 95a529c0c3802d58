"""The plan's changes as the report shows them."""

import difflib
from collections.abc import Iterator
from typing import Any

from ...module_utils.formats.corefile.secrets import masked_diff
from ...module_utils.repair.protocol import Edit
from ..model.plan import ObjectChange
from ..model.yaml_writer import dump
from ..pipeline import Planning
from ..planner.delivery import is_live, is_patch, patch_file


def changes(planning: Planning) -> Iterator[dict[str, Any]]:
    """Equal changes on many hosts are one. Of a node's file only the added lines are shown: the rest may be secret."""
    draft = planning.draft
    on_nodes: dict[tuple[str, str], list[str]] = {}
    for host, change in planning.delivery.nodes.items():
        for edit in change.edits + change.static_pod_edits:
            on_nodes.setdefault((edit["path"], _edit_diff(edit)), []).append(host)
    for (path, diff), hosts in on_nodes.items():
        yield {"kind": "file", "target": path, "hosts": hosts, "diff": diff}
    planned = {server.program: server for server in draft.forecast.now.state.servers}
    for server in draft.cluster.servers:
        if diff := _corefile_diff(server.text, planned[server.program].text):
            yield {"kind": "corefile", "target": server.key, "hosts": [], "diff": diff}
    for object_change in planning.delivery.objects:
        yield {
            "kind": "object",
            "target": f"{object_change.kind} {object_change.key}",
            "hosts": [],
            "diff": _object_diff(object_change),
            "patch_file": patch_file(object_change),
            "live": is_live(draft, object_change),
            "owner": object_change.owner,
            "by_hand": not is_patch(object_change) or _has_secret_variables(object_change),
            "may_be_missing": object_change.object is None,
        }


def _has_secret_variables(change: ObjectChange) -> bool:
    """Its file has them as ${NAME}, which only Flux fills in."""
    text = dump(change.patch)
    return change.object is not None and change.object.made_from.without_secrets(text) != text


def _corefile_diff(old: str, new: str) -> str:
    lines = masked_diff(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))
    return "".join(f"{line}\n" for line in lines[2:])


def _object_diff(change: ObjectChange) -> str:
    """A Corefile has its own entry, which doesn't show what becomes of the files that it imports."""
    if change.kind != "ConfigMap" and not change.renders_corefile:
        return added(dump(change.patch))
    return "".join(
        f"@@ {key}\n{_corefile_diff(old, new or '')}"
        for key, new in change.patch.get("data", {}).items()
        if (old := change.object.data(key) if change.object else "") or not key.startswith("noloop.")
        if not key.startswith("Corefile")
    )


def _edit_diff(edit: Edit) -> str:
    if edit["op"] == "flag":
        return added(f"{edit['variable'] or 'ExecStart'}: --{edit['name']}={edit['value']}")
    return added(edit["content"] if edit["op"] == "write" else dump({".".join(edit["keys"]): edit["value"]}))


def added(text: str) -> str:
    return "".join(f"+{line}\n" for line in text.splitlines())
