"""The step that plans: it writes the outputs, shows the findings, and hands the work over."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail

from .. import pipeline
from ..model.errors import InvalidInput
from ..model.inputs import Inputs, LiveInput
from ..model.messages import message
from ..repair import expected, handover, orders
from ..repair.approval import Approval, held_to
from ..report import artifacts, gate, report_json, terminal
from . import approving, controller_files, exporting, gathering, inventory, reports, slots
from .adapter import AnsibleTask, show

_COLOURS = {"error": "COLOR_ERROR", "warning": "COLOR_WARN", "change": "COLOR_CHANGED", "ok": "COLOR_OK"}


def plan(task: AnsibleTask) -> dict[str, Any]:
    if planned := slots.PLANNED.get():
        return {**published(planned.outcome), "stops": planned.outcome["refused"], "reused": True}
    survey, earlier = gathering.SURVEY.require(), gathering.EARLIER_REPORT.get()
    folder, audit = survey.output_dir, bool(task.variables.get("_noloop_audit"))
    only_verifies = bool(earlier) and survey.roles == ["verify"]
    may_write = not (audit or task.check_mode or survey.roles == ["verify"])
    inputs, approval, fail_on = _with_terms(task, gathering.gathered(task.variables, may_write))
    cluster = gathering.CLUSTER.get() or gathering.ClusterReading("", "", LiveInput(), unfinished=False)
    result = held_to(approval, pipeline.run(inputs), cluster.unfinished)
    found = approving.kept_in(report_json.build(result, controller_files.now()), approval)
    try:
        if not only_verifies:
            controller_files.write_artifacts(folder, artifacts.files(result.planning) if result.planning else {})
            if result.planning and not result.refused:
                exporting.write(folder / "inventory", result.planning, task.variables)
    except (InvalidInput, OSError) as error:
        problem = (
            error
            if isinstance(error, InvalidInput)
            else InvalidInput(message("input.outputs-not-written", why=str(error)))
        )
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
    tell(terminal.paragraphs(found, _shown(folder), inventory.command(task) if audit else None))
    if result.planning and not found["refused"]:
        work = handover.work(
            result, result.planning, cluster.host, cluster.kubeconfig, str(folder), approval, cluster.context
        )
        _hand_over(work, cluster, task.host)
        slots.EXPECTATIONS.put(list(expected.expectations(result, result.planning, cluster.host)))
    summary = terminal.verdict(reports.with_remaining(written, found["remaining_findings"]))
    stops = written["refused"] or (audit and gate.fails(written, fail_on))
    if stops and not gate.fails(written, "error"):
        summary += f" That fails it, since noloop_fail_on is {fail_on}."
    outcome = {**report_json.statistics(written), "summary": summary}
    slots.PLANNED.put(slots.Planned(outcome, written["remaining"], found["remaining_findings"]))
    slots.VERDICT.put(outcome)
    for host, own in found["plan"]["hosts"].items():
        slots.HOST_PLAN[host].put(own)
    if found["refused"] and task.variables.get("_noloop_closes"):
        close(task)
    return {**published(outcome), "stops": stops}


def published(outcome: report_json.Json) -> dict[str, Any]:
    """A task's result that sets the statistic `noloop`, as a task with set_stats would."""
    statistic = {"data": {"noloop": outcome}, "per_host": False, "aggregate": False}
    return {"ansible_stats": statistic, "summary": outcome["summary"]}


def _with_terms(task: AnsibleTask, inputs: Inputs) -> tuple[Inputs, Approval | None, str]:
    """The approval and noloop_fail_on. A fault in either joins the inputs' problems.

    An approval must not go unseen, whether it is given to the play, to this role alone, or to any one node.
    """
    folder, problems, fail_on = gathering.SURVEY.require().output_dir, list(inputs.problems), "error"
    places = (inventory.read_variables(task).variables, inputs.variables, *(one.variables for one in inputs.hosts))
    given = (approving.read(one, folder) for one in places)
    approval = approving.APPROVAL.get() or next(filter(None, given), None)
    if isinstance(approval, InvalidInput):
        problems, approval = [*problems, approval], None
    try:
        fail_on = gate.level(inputs.variables)
    except InvalidInput as error:
        problems.append(error)
    return replace(inputs, problems=problems), approval, fail_on


def _continued(earlier: report_json.Json, found: report_json.Json, only_verifies: bool) -> report_json.Json:
    """What the repair began with stays in the report, beside what this survey found."""
    if only_verifies:
        return {**reports.joined(earlier, found), "refused": found["refused"]}
    changes = [change for change in earlier["changes"] if change not in found["changes"]] + found["changes"]
    return {**reports.joined(found, earlier), "changes": changes}


def close(task: AnsibleTask) -> dict[str, Any]:
    """Say what still holds, and the command that cures it."""
    survey = gathering.SURVEY.require()
    written = reports.read(survey.output_dir)
    has_failed = written["remaining"] or written["refused"] or written.get("apply", {}).get("failures")
    text = terminal.closing(written, inventory.command(task), _shown(survey.output_dir))
    _show(text, "error" if has_failed else "ok")
    return {}


def tell(paragraphs: Iterable[tuple[str, str]]) -> None:
    for tone, text in paragraphs:
        _show(f"{text}\n ", tone)


def _show(text: str, tone: str) -> None:
    colour = getattr(constants, _COLOURS[tone]) if tone else None
    show(text, colour, as_is=True)  # the text is cleaned, and its paths must stay exact


def _shown(folder: Path) -> str:
    return str(folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder)


def _hand_over(work: orders.Orders, cluster: gathering.ClusterReading, speaker: str) -> None:
    nodes = work["nodes"]
    for host, node in nodes.items():
        slots.NODE_ORDERS[host].put(node)
    for host, settings in work["kubespray"].items():
        slots.KUBESPRAY_VARIABLES[host].put(settings)
    slots.ALL_NODE_ORDERS.put(nodes)
    slots.ORDERS.put({**work, "nodes": {}, "kubespray": {}})
    busy = [host for host, node in nodes.items() if orders.has_work(node) or node["unfinished"]]
    recreates = work["idle"] or any(server["stale_pods"] for server in work["dns_servers"])
    if work["objects"] or cluster.unfinished or recreates:
        busy.append(cluster.host if cluster.host in nodes else next(iter(nodes), speaker))
    with_variables = [host for host in work["kubespray"] if host]
    slots.PLAY_HOSTS.put(slots.PlayHosts(list(dict.fromkeys(busy)), with_variables, [speaker]))
