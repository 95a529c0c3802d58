"""The step that plans: it writes the outputs, shows the findings, and hands the work over."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail

from .. import pipeline
from ..model.errors import InvalidInput
from ..model.inputs import LiveInput
from ..outputs import artifacts, report, terminal
from ..repair import expected, handover, orders
from . import controller_files, exporting, gathering, inventory, reports, slots
from .adapter import AnsibleTask, show

_COLOURS = {"error": "COLOR_ERROR", "warning": "COLOR_WARN", "change": "COLOR_CHANGED", "ok": "COLOR_OK"}


def plan(task: AnsibleTask) -> dict[str, Any]:
    if planned := slots.PLANNED.get():
        return {"outcome": planned.outcome, "reused": True}
    survey, earlier = gathering.SURVEY.require(), gathering.EARLIER_REPORT.get()
    folder, audit = survey.output_dir, bool(task.variables.get("_noloop_audit"))
    only_verifies = bool(earlier) and survey.roles == ["verify"]
    result = pipeline.run(gathering.gathered(task.variables, may_write=not (audit or task.check_mode)))
    found = report.build(result, controller_files.now())
    try:
        if not only_verifies:
            controller_files.write_artifacts(folder, artifacts.files(result.planning) if result.planning else {})
            if result.planning and not result.refused:
                exporting.write(folder / "inventory", result.planning, task.variables)
    except (InvalidInput, OSError) as error:
        problem = error if isinstance(error, InvalidInput) else InvalidInput(f"The outputs can't be written: {error}.")
        found = {**reports.joined(found, reports.refusal(problem)), "refused": True}
    written = _continued(earlier, found, only_verifies) if earlier else found
    written = reports.with_remaining(written, reports.errors_now(found))  # until the plan is applied
    if not audit and (applied := (slots.APPLY_REPORTS.get() or {}).get(str(folder))):
        written["apply"] = applied
    try:
        controller_files.write_report(folder, written)
    except (InvalidInput, OSError) as error:
        why = reports.explained(error)
        raise AnsibleActionFail(f"invalid-input: the outputs can't be written to {folder}: {why}") from None
    tell(terminal.paragraphs(found, _shown(folder)))
    if result.planning and not found["refused"]:
        _hand_over(result, result.planning, folder, task.host)
    summary = terminal.verdict(reports.with_remaining(written, found["remaining_findings"]))
    outcome = {**report.statistics(written), "summary": summary}
    slots.PLANNED.put(slots.Planned(outcome, written["remaining"], found["remaining_findings"]))
    slots.VERDICT.put(outcome)
    for host, own in found["plan"]["hosts"].items():
        slots.HOST_PLAN[host].put(own)
    if found["refused"] and task.variables.get("_noloop_closes"):
        close(task)
    return {"outcome": outcome}


def _continued(earlier: report.Json, found: report.Json, only_verifies: bool) -> report.Json:
    """What the repair began with stays in the report, beside what this survey found."""
    if only_verifies:
        return {**reports.joined(earlier, found), "refused": found["refused"]}
    changes = [change for change in earlier["changes"] if change not in found["changes"]] + found["changes"]
    return {**reports.joined(found, earlier), "changes": changes}


def close(task: AnsibleTask) -> dict[str, Any]:
    """Say what still holds, and the command that cures it."""
    survey = gathering.SURVEY.require()
    written = reports.read(survey.output_dir)
    if text := terminal.closing(written, inventory.command(task, survey.variables), _shown(survey.output_dir)):
        _show(text, "error" if written["remaining"] else "warning")
    return {}


def tell(paragraphs: Iterable[tuple[str, str]]) -> None:
    for tone, text in paragraphs:
        _show(f"{text}\n ", tone)


def _show(text: str, tone: str) -> None:
    colour = getattr(constants, _COLOURS[tone]) if tone else None
    show(text, colour, as_is=True)  # the text is cleaned, and its paths must stay exact


def _shown(folder: Path) -> str:
    return str(folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder)


def _hand_over(result: pipeline.Result, planning: pipeline.Planning, folder: Path, speaker: str) -> None:
    cluster = gathering.CLUSTER.get() or gathering.ClusterReading("", "", LiveInput(), unfinished=False)
    work = handover.work(result, planning, cluster.host, cluster.kubeconfig, str(folder))
    nodes = work["nodes"]
    for host, node in nodes.items():
        slots.NODE_ORDERS[host].put(node)
    for host, settings in work["kubespray"].items():
        slots.KUBESPRAY_VARIABLES[host].put(settings)
    slots.ALL_NODE_ORDERS.put(nodes)
    slots.EXPECTATIONS.put(list(expected.expectations(result, planning, cluster.host)))
    slots.ORDERS.put({**work, "nodes": {}, "kubespray": {}})
    busy = [host for host, node in nodes.items() if orders.has_work(node) or node["unfinished"]]
    if work["objects"] or cluster.unfinished or any(server["stale_pods"] for server in work["dns_servers"]):
        busy.append(cluster.host if cluster.host in nodes else next(iter(nodes), speaker))
    with_variables = [host for host in work["kubespray"] if host]
    slots.PLAY_HOSTS.put(slots.PlayHosts(list(dict.fromkeys(busy)), with_variables, [speaker]))
