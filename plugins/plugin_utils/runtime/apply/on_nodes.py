"""The steps that run on each node."""

from __future__ import annotations

from typing import Any

from ....module_utils.paths import KUBEADM_PATCHES
from ....module_utils.repair.node.change import LAST, STATIC_POD
from ....module_utils.repair.protocol import Outcome
from ...model.errors import InvalidInput
from .. import store
from . import state
from .state import Node, Run
from .task import SKIPPED, Result, Task, halt


def inspect(task: Task) -> Result:
    run, node = Run.load(), Node.load(task.host)
    if task.host not in run.hosts or (run.undo == "latest" and not node.takes_part):
        return SKIPPED
    if run.rolls_back:
        try:
            node.root = task.root()
            node.notes += task.ignored
        except InvalidInput as error:
            _take(node, {"stopped": f"invalid-input: {error}"})
            node.save()
            return {}
    outcome = task.on_node(run, node, "inspect", wanted=_wanted(run, node))
    node.found = {} if "stopped" in outcome else outcome
    node.name = node.name or node.found.get("hostname", "")
    node.control_plane |= run.rolls_back and bool(node.found.get("kubeconfig"))
    node.written, node.restarted, node.awaited = False, 0, False
    node.takes_part = _takes_part(run, node)
    if run.changes and not node.status and (node.has_steps or "stopped" in outcome):
        node.status = "pending"
    if "stopped" in outcome and run.undo == "latest":  # the other nodes must still get their files back
        node.errors.append(f"not undone: {outcome['stopped']}")
    else:
        _take(node, outcome)
    node.save()
    return {}


def lock(task: Task) -> Result:
    run, node = Run.load(), Node.load(task.host)
    if state.stopped() or not (run.acts and node.takes_part) or node.root or task.check_mode:
        return SKIPPED
    node.locked = _take(node, task.on_node(run, node, "lock"))
    node.save()
    return {}


def write(task: Task) -> Result:
    run, node = Run.load(), Node.load(task.host)
    if state.stopped() or not node.takes_part or not (run.undo or "kubelet" in run.parts):
        return SKIPPED
    if not task.check_mode:
        node.written = _take(node, task.on_node(run, node, "write", wanted=_wanted(run, node)))
        if node.written and not run.undo and any(KUBEADM_PATCHES in file["path"] for file in node.found["files"]):
            node.notes.append(f"run kubeadm upgrade with --patches {KUBEADM_PATCHES}, or it brings the fault back")
        if node.written and not node.has_restarts:
            _arrive(run, node)
        node.save()
    files = [file for file in node.found["files"] if not _waits(node, file)]
    return _shown(task, files, []) if node.written or task.check_mode else {}


def restart_canary(task: Task) -> Result:
    run, node = Run.load(), Node.load(task.host)
    return _restart(task, run, node) if node.host == run.canary else SKIPPED


def restart_worker(task: Task) -> Result:
    run, node = Run.load(), Node.load(task.host)
    return _restart(task, run, node) if _is_batched(run, node) and node.host not in run.dns_hosts else SKIPPED


def restart_dns_worker(task: Task) -> Result:
    run, node = Run.load(), Node.load(task.host)
    return _restart(task, run, node) if _is_batched(run, node) and node.host in run.dns_hosts else SKIPPED


def restart_control_plane(task: Task) -> Result:
    run, node = Run.load(), Node.load(task.host)
    return _restart(task, run, node) if node.host != run.canary and node.goes_alone else SKIPPED


def recheck(task: Task) -> Result:
    """Something that manages the node's files may have put the old ones back."""
    run, node = Run.load(), Node.load(task.host)
    if state.stopped() or not (node.written and node.found["files"]) or node.root:
        return SKIPPED
    outcome = task.on_node(run, node, "inspect", wanted={**(_wanted(run, node) or {}), "restart": False})
    paths = [file["path"] for file in outcome.get("files", [])]
    paths += [outcome["changed_file"]] if "changed_file" in outcome else []
    if paths:
        outcome = {"stopped": f"something else on this node has reverted or rewritten {', '.join(paths)}"}
        node.status = "reverted"
    _take(node, outcome)
    node.save()
    return {}


def close(task: Task) -> Result:
    run, node = Run.load(), Node.load(task.host)
    if not node.locked or node.lost:
        return SKIPPED
    finished = node.written if run.undo else is_finished(run)
    outcome = task.on_node(run, node, "close", finished=finished, verified=run.verified)
    node.locked = not _take(node, outcome)
    node.save()
    return {}


def is_finished(run: Run) -> bool:
    """Until then each journal stays open, so that the next run comes back to it."""
    return not (state.stopped() or run.failures or run.replan)


def _is_batched(run: Run, node: Node) -> bool:
    return node.host != run.canary and not node.goes_alone


def _wanted(run: Run, node: Node) -> dict[str, Any] | None:
    work = store.load("node-work", node.host)
    if run.undo or not work or not {"kubelet", "verify"} & set(run.parts):
        return None
    restart = work["restart"] and not store.load("apply-done", node.host)
    return {**{key: work[key] for key in ("edits", "static_pod_edits", "service")}, "restart": restart}


def _takes_part(run: Run, node: Node) -> bool:
    if run.undo:
        return bool(node.found.get("has_journal" if run.rolls_back else "unverified"))
    has_work = "kubelet" in run.parts and (node.has_steps or node.found.get("unfinished"))
    return bool(has_work or ("verify" in run.parts and node.found.get("unverified")))


def _restart(task: Task, run: Run, node: Node) -> Result:
    due = node.takes_part and node.has_restarts and (node.written or (task.check_mode and run.changes))
    if state.stopped() or not due:
        return SKIPPED
    if not task.check_mode:
        outcome = task.on_node(run, node, "restart")
        if node.found["takes_api"]:
            state.note_api_restart()
        if _take(node, outcome):
            node.restarted = outcome["began"] if node.found["will_restart"] else 0
            _arrive(run, node)
        node.save()
        if "stopped" in outcome and not outcome.get("gate"):
            return {}
    return _shown(task, [file for file in node.found["files"] if _waits(node, file)], restarts_of(node))


def restarts_of(node: Node) -> list[str]:
    units = [node.found["restart"]] if node.found.get("will_restart") and not node.found["begun"] else []
    return units + list(node.found.get("static_pods", []))


def _waits(node: Node, file: Outcome) -> bool:
    """Whether the file is left to the node's turn to restart."""
    return not node.root and (file["stage"] == STATIC_POD or (file["stage"] == LAST and node.has_restarts))


def _arrive(run: Run, node: Node) -> None:
    if not run.undo:
        node.status = "applied"
    elif run.rolls_back or node.status != "pending" or node.failed_gate:
        node.status = "reverted"
    else:
        node.notes.append("its files were put back before its kubelet had read them")


def _take(node: Node, outcome: Outcome) -> bool:
    """Note a step's outcome. False if it stopped the run."""
    node.notes += [note for note in outcome.get("notes", []) if note not in node.notes]
    if "stopped" not in outcome:
        return True
    node.errors.append(halt(node.host, outcome))
    node.failed_gate |= bool(outcome.get("gate"))
    if outcome.get("lost") and node.found:
        node.lost, node.status = True, "unknown"
    return False


def _shown(task: Task, files: list[Outcome], restarts: list[str]) -> Result:
    diffs = [
        {
            "before_header": file["path"] if file["old"] else "/dev/null",
            "after_header": file["path"] if file["new"] else "/dev/null",
            "before": before,
            "after": after,
        }
        for file in files
        for before, after in file["diff"]
    ]
    diffs += [{"prepared": f"restart {name} on {task.host}\n"} for name in restarts]
    result = {"changed": bool(files or restarts), "files": [file["path"] for file in files], "restarts": restarts}
    return {**result, "diff": diffs} if task.diff else result
