"""The step that plans: it writes the outputs, shows the findings, and hands the work over."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail
from ansible.utils.display import Display

from .. import pipeline
from ..errors import InvalidInput
from ..outputs import artifacts, handover, report, terminal
from . import controller_files, exporting, gathering, store

_COLOURS = {"error": "COLOR_ERROR", "warning": "COLOR_WARN", "change": "COLOR_CHANGED", "ok": "COLOR_OK"}


def plan(action: Any, task_vars: Mapping[str, Any]) -> dict[str, Any]:
    folder = Path(store.load("run")["output_dir"])
    result = pipeline.run(gathering.gathered(task_vars))
    written = report.build(result, controller_files.now())
    try:
        _write(folder, result, task_vars)
        controller_files.write_report(folder, written)
    except (InvalidInput, OSError) as error:
        raise AnsibleActionFail(f"invalid-input: the outputs can't be written to {folder}: {error}") from None
    shown = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    for tone, text in terminal.paragraphs(written, str(shown)):
        Display().display(f"{text}\n ", color=getattr(constants, _COLOURS[tone]))
    if result.planning and not result.refused:
        _hand_over(result, result.planning, folder)
    outcome = {**report.statistics(written), "summary": terminal.verdict(written)}
    store.save({"play": gathering.play_id(action), "outcome": outcome}, "planned")
    return {"outcome": outcome}


def earlier_outcome(action: Any) -> dict[str, Any] | None:
    """That of a plan which this play has made already."""
    planned = store.load("planned")
    return {"outcome": planned["outcome"]} if planned and planned["play"] == gathering.play_id(action) else None


def _write(folder: Path, result: pipeline.Result, task_vars: Mapping[str, Any]) -> None:
    planning = result.planning
    controller_files.write_artifacts(folder, artifacts.files(planning) if planning else {})
    if planning and not result.refused:
        exporting.write(folder / "inventory", planning, task_vars)


def _hand_over(result: pipeline.Result, planning: pipeline.Planning, folder: Path) -> None:
    cluster = store.load("cluster") or {"host": "", "kubeconfig": ""}
    work = handover.work(result, planning, cluster["host"], cluster["kubeconfig"], str(folder))
    nodes = work["nodes"]
    for host, node in nodes.items():
        store.save(node, "node-work", host)
    for host, settings in work["kubespray"].items():
        store.save(settings, "kubespray", host)
    store.save(nodes, "node-works")
    store.save({**work, "nodes": {}, "kubespray": {}}, "work")
    busy = [
        host
        for host, one in nodes.items()
        if one["edits"] or one["static_pod_edits"] or one["restart"] or one["unfinished"]
    ]
    if work["objects"] or cluster.get("unfinished") or any(server["stale_pods"] for server in work["dns_servers"]):
        busy.append(cluster["host"] if cluster["host"] in nodes else next(iter(nodes)))
    store.save({"busy": list(dict.fromkeys(busy)), "kubespray": [host for host in work["kubespray"] if host]}, "hosts")
