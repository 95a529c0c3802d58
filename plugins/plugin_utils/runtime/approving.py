"""Read noloop_approved, before the run replaces the report that it may name."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.variables import Variables
from ..repair.approval import Approval
from ..report.plan_id import PlanStep, plan_id
from ..report.report_json import Json
from .controller_files import absolute
from .store import Lifetime, Slot

APPROVAL = Slot[Approval | InvalidInput | None]("approval", Lifetime.SURVEY)  # as the survey found it at its start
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
    if not (text := variables.text("noloop_approved")):
        raise InvalidInput(message("input.approval-empty", where=_VARIABLE), message("input.approval-empty-fix"))
    if _ID.fullmatch(text):
        with suppress(InvalidInput):  # the last report may have that plan's steps, to show what differs
            return next((one for one in _plans_in(own_report) if one.id == text.lower()), Approval(text.lower()))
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
    parts = [report.get(key) for key in keys] if isinstance(report, dict) else []
    return [_plan(part) for part in parts if isinstance(part, dict) and isinstance(part.get("id"), str)]


def _plan(part: dict[str, Any]) -> Approval:
    """The id is what was approved. Steps count only if they add up to it."""
    with suppress(KeyError, TypeError):
        steps = tuple(PlanStep(*(str(step[key]) for key in PlanStep._fields)) for step in part["steps"])
        if plan_id(step.digest for step in steps) == part["id"]:
            return Approval(part["id"], steps)
    return Approval(part["id"])
