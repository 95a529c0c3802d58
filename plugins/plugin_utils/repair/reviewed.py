"""Read noloop_approved, before the run replaces the report that it may name."""

import json
import re
from contextlib import suppress
from pathlib import Path

from ..model.documents import text_at
from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.variables import Variables
from ..reading.paths import absolute
from ..report.plan_id import PlanStep, plan_id
from ..report.report_json import Json
from ..report.revisions import with_checksum
from .approval import Approval

_ID = re.compile(r"[0-9a-f]{8,}", re.IGNORECASE)
_VARIABLE = Location("noloop_approved")
_FIX = message("input.approval-fix")


def read(variables: Variables, folder: Path) -> Approval | InvalidInput | None:
    """None if the variable is not set. A fault is returned, since the plan reports it among the others."""
    try:
        return _approval(variables, folder / "report.json")
    except InvalidInput as error:
        return error


def kept_in(report: Json, approval: Approval | InvalidInput | None) -> Json:
    """The run's own report goes on naming the approved plan, so that the same command never approves another."""
    if not isinstance(approval, Approval):
        return report
    steps = {} if approval.steps is None else {"steps": [step._asdict() for step in approval.steps]}
    return {**report, "approved": {"id": approval.id, **steps}}


def _approval(variables: Variables, own_report: Path) -> Approval | None:
    if variables.raw("noloop_approved") is None and "noloop_approved" not in variables.values:  # YAML's empty is null
        return None
    if not (text := variables.path("noloop_approved")):
        raise InvalidInput(message("input.approval-empty", where=_VARIABLE), message("input.approval-empty-fix"))
    if _ID.fullmatch(text):
        with suppress(InvalidInput):  # the last report may have that plan's steps, to show what differs
            return next((plan for plan in _plans_in(own_report) if plan.id == text.lower()), Approval(text.lower()))
        return Approval(text.lower())
    path = absolute(text)
    plans = _plans_in(path, ("approved", "plan") if path.resolve() == own_report.resolve() else ("plan", "approved"))
    if not plans:
        raise InvalidInput(message("input.approval-without-plan", where=_VARIABLE, path=str(path)), _FIX)
    return plans[0]


def _plans_in(path: Path, keys: tuple[str, str] = ("approved", "plan")) -> list[Approval]:
    try:
        report = json.loads(path.read_bytes())
    except OSError as error:
        raise InvalidInput(
            message("input.approval-not-read", where=_VARIABLE, value=str(path), why=str(error.strerror)), _FIX
        ) from None
    except ValueError as error:
        raise InvalidInput(
            message("input.approval-not-json", where=_VARIABLE, path=str(path), why=str(error)), _FIX
        ) from None
    if not isinstance(report, dict):
        return []
    return [_plan(report, key, path) for key in keys if text_at(report, key, "id")]


def _plan(report: Json, key: str, path: Path) -> Approval:
    """Whoever edits a plan expects the edit to count, so it must not be applied as it was."""
    part, cluster = report[key], text_at(report, "cluster", "name") if key == "plan" else ""
    if "checksum" not in part or with_checksum(report) == report:
        if "steps" not in part:
            return Approval(str(part["id"]), cluster=cluster)
        with suppress(KeyError, TypeError):
            steps = tuple(
                PlanStep(str(step["host"]), str(step["what"]), str(step["digest"]), str(step.get("action", "")))
                for step in part["steps"]
            )
            was_empty = not steps and (key == "approved" or "checksum" in part)  # its id is that of its cluster
            if was_empty or plan_id(step.digest for step in steps) == part["id"]:
                return Approval(part["id"], steps, cluster)
    summary = message("settings.edited-review", where=_VARIABLE, path=str(path))
    raise InvalidInput(summary, message("settings.edited-review-fix"))
