"""The last step: say what state each host and the cluster are in, and fail if anything did."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ....module_utils.kube.objects import SYSTEM, describe
from ...model.errors import InvalidInput
from ...model.findings import Finding, listing
from ...outputs.report import Json, statistics
from .. import controller_files, planning, reports, store
from . import on_nodes, state
from .state import Node, Run
from .task import Result, Task, show

_COLORS = {"applied": "green", "reverted": "yellow", "pending": "yellow", "unknown": "red"}
_OUTPUTS = {"coredns": ("Corefile", "Corefile.nodelocal"), "occm": ("occm-values.yaml",)}


def finish(task: Task) -> Result:
    run = Run.load()
    nodes = state.nodes_of(run)
    failures = _grouped({node.host: node.errors for node in nodes}) + run.failures
    if state.stopped() and not failures:
        failures.append("a step stopped the run")
    if not task.check_mode:
        failures += [entry["message"] for entry in run.cluster.get("reverted", []) if entry["owner"] and run.changes]
    run.notes += [entry["message"] for entry in run.cluster.get("reverted", []) if not entry["owner"] and run.changes]
    notes = _grouped({node.host: node.notes for node in nodes}) + list(dict.fromkeys(run.notes)) + _left_to_user(run)

    if task.check_mode and run.changes and not state.stopped():
        _show_forecast(run, nodes)
    elif not task.check_mode:
        _show_statuses(run, nodes)
    for note in notes:
        show(f"note: {note}")
    for failure in failures:
        show(f"failed: {failure}", "red")
    if not failures:
        _remember(run, nodes, task.check_mode)
    failure = _verdict(run, nodes) if failures else ""
    try:
        written = add_to_report(run, nodes, failures, notes, task.check_mode)
    except (InvalidInput, OSError) as error:
        written, failure = None, f"{failure} The report can't be written: {reports.explained(error)}".strip()
    store.save(failure, "apply-failure")
    if not (written and failure):
        return {}
    if task.variables.get("_noloop_closes"):
        planning.close(task.ansible)
    return {"outcome": {**statistics(written), "summary": f"The run failed. {failure}"}}


def end(task: Task) -> Result:
    """Apart from `finish`, since the statistic must be published before the play fails."""
    failure = store.load("apply-failure")
    return {"failed": True, "msg": failure} if failure else {}


def _remember(run: Run, nodes: list[Node], check_mode: bool) -> None:
    """For the roles and plays that follow in this process."""
    for node in nodes if "kubelet" in run.parts and not run.replan else []:
        store.save(True, *((store.LASTING, "foreseen") if check_mode else ("apply-done",)), node.host)
    if run.changes and not check_mode and not run.api_down:
        store.save([*(store.load("parts-done") or []), *run.parts], "parts-done")
    if run.acts and run.changes and not check_mode:
        store.save({"left": (store.load("planned") or {}).get("left", [])}, "repair")
    if run.rolls_back and not check_mode:
        store.forget(store.LASTING, "apply-report")
    if run.replan:
        store.save({**store.load("hosts"), "again": ["all"]}, "hosts")
        show("The API server is back, so the cluster can be read and planned for.")


def _grouped(texts: dict[str, list[str]]) -> list[str]:
    hosts: dict[str, list[str]] = {}
    for host, own in texts.items():
        for text in own:
            hosts.setdefault(text, []).append(host)
    return [f"{listing(names)}: {text}" for text, names in hosts.items()]


def _show_statuses(run: Run, nodes: list[Node]) -> None:
    for status, color in _COLORS.items():
        names = [node.host for node in nodes if node.status == status]
        parts = ([listing(names)] if names else []) + (
            ["the cluster's objects and pods"] * (run.cluster_status == status)
        )
        if parts:
            show(f"{status}: {'; '.join(parts)}", color)
    if run.rolls_back and not (run.acts or state.stopped() or run.failures):
        show("There is nothing to roll back.")


def _show_forecast(run: Run, nodes: list[Node]) -> None:
    steps = {
        node.host: [f"would {'write' if file['new'] else 'remove'} {file['path']}" for file in node.found["files"]]
        + [f"would restart {name}" for name in on_nodes.restarts_of(node)]
        + [f"would restart the kubelet if {name} stays down" for name in node.found["may_restart_for"]]
        for node in nodes
        if node.takes_part
    }
    lines = _grouped(steps)
    lines += [
        f"would set publishNotReadyAddresses on Service {SYSTEM}/{name} for the restart of {listing(names)}"
        for name, names in run.cluster.get("at_risk", {}).items()
    ]
    lines += [f"would change {describe(patch['target'])}" for patch in run.cluster.get("patches", [])]
    lines += [
        f"would recreate pods of {name}: {listing(pods)}" for name, pods in run.cluster.get("pods", {}).items() if pods
    ]
    for line in lines:
        show(line, "yellow")


def _left_to_user(run: Run) -> list[str]:
    """Without a running cluster, a role's result is a file in the output folder."""
    work = state.work()
    if run.rolls_back or run.kubeconfig or not run.hosts or work["installer"] == "kubespray":
        return []
    files = [Path(work["output_dir"], name) for part in run.parts for name in _OUTPUTS.get(part, ())]
    found = [str(file) for file in files if file.exists()]
    return [f"no running cluster was read, so its objects are yours to update from {', '.join(found)}"] if found else []


def _verdict(run: Run, nodes: list[Node]) -> str:
    statuses = {node.status for node in nodes} | {run.cluster_status}
    again = f"run noloop.dns.{'rollback' if run.rolls_back else 'cluster'}"
    if run.undo == "latest":
        if state.stopped() or "unknown" in statuses or any(node.takes_part and not node.written for node in nodes):
            return "The change failed, and undoing it did not finish: run noloop.dns.rollback."
        if "applied" in statuses:
            return "The change was undone where it failed or had not taken effect. The hosts marked applied keep it."
        return "The change was undone, and the cluster is as it was before it."
    if not run.hosts:
        return f"{run.failures[0]} Nothing was changed."
    if not run.changes:
        return f"{run.verdict} Nothing was changed; noloop.dns.cluster repairs, and noloop.dns.rollback undoes.".strip()
    if not any(node.written or node.lost for node in nodes) and not run.cluster_locked:
        return "Nothing was changed."
    back = "" if run.rolls_back else ", or noloop.dns.rollback to undo"
    return f"{run.verdict} Once the cause is mended, {again} to finish{back}.".strip()


def add_to_report(run: Run, nodes: list[Node], failures: list[str], notes: list[str], check_mode: bool) -> Json | None:
    """Roles and plays that run one after another add to the same section."""
    if run.rolls_back or not (folder := state.work().get("output_dir")):
        return None
    key = (store.LASTING, "apply-report", folder)
    section: dict[str, Any] = store.load(*key) or {"hosts": {}, "cluster": None, "notes": []}
    for node in nodes:
        if node.status and (node.has_steps or node.errors or node.host not in section["hosts"]):
            section["hosts"][node.host] = {
                "status": node.status,
                "files": [file["path"] for file in node.found.get("files", [])],
                "restarts": on_nodes.restarts_of(node),
                "messages": node.errors + node.notes,
            }
    if run.cluster_status:
        earlier = section["cluster"] or {"objects": [], "pods": []}
        section["cluster"] = {
            "status": run.cluster_status,
            "objects": earlier["objects"] + [describe(patch["target"]) for patch in run.cluster.get("patches", [])],
            "pods": earlier["pods"] + [name for names in run.cluster.get("pods", {}).values() for name in names],
        }
    section["notes"] = list(dict.fromkeys(section["notes"] + notes))
    section.update(check_mode=check_mode, verified=run.answered and run.verified, failures=failures)
    store.save(section, *key)
    written = {**reports.read(Path(folder)), "apply": section}
    if run.undo:
        written = reports.with_remaining(written, reports.errors_now(written))
    elif run.changes and not (failures or check_mode) and _all_is_applied() and (planned := store.load("planned")):
        written = reports.with_remaining(written, planned["left"])
    if failures and written["verdict"] != "errors":
        failed = reports.only(_failure(run, failures))
        written = reports.joined(written, failed)
        written = reports.with_remaining(written, written["remaining_findings"] + failed["findings"])
    controller_files.write_report(Path(folder), written)
    return written


def _all_is_applied() -> bool:
    due = [
        host
        for host, one in store.load("node-works").items()
        if one["edits"] or one["static_pod_edits"] or one["restart"]
    ]
    parts = {item["role"] for item in state.work()["objects"]}
    return all(store.load("apply-done", host) for host in due) and parts <= set(store.load("parts-done") or [])


def _failure(run: Run, failures: list[str]) -> Finding:
    """The plan saw no error, but the run must not pass for clean."""
    code = "verification-failed" if run.found_wanting else "not-inspected"
    summary = f"The run failed: {'; '.join(failures).rstrip('.')}."
    return Finding(code, summary, "Mend the cause, and run again.", moments=("now",), key="the run failed")
