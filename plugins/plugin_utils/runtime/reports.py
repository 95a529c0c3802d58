"""Keep report.json true to a run that is refused, fails, or takes several surveys."""

import json
from pathlib import Path

from ..model.errors import InvalidInput
from ..model.findings import Finding
from ..model.inputs import Inputs
from ..pipeline import Result
from ..report import report_json
from ..report.report_json import Json
from ..report.sentences import render
from . import controller_files


def explained(error: Exception) -> str:
    return f"{render(error.summary)} {render(error.fix)}" if isinstance(error, InvalidInput) else str(error)


def read(folder: Path) -> Json:
    return dict(json.loads((folder / "report.json").read_bytes()))


def only(finding: Finding) -> Json:
    return report_json.build(Result(Inputs([]), [finding]), controller_files.now())


def refusal(error: InvalidInput) -> Json:
    return only(error.finding())


def errors_now(written: Json) -> list[Json]:
    return [one for one in written["findings"] if one["severity"] == "error" and "now" in one["moments"]]


def with_remaining(written: Json, findings: list[Json]) -> Json:
    by_id = {one["id"]: one for one in findings}
    return {**written, "remaining": list(by_id), "remaining_findings": list(by_id.values())}


def joined(written: Json, other: Json) -> Json:
    """The first report, with the other's findings too, and the worse verdict."""
    known = {one["id"] for one in written["findings"]}
    findings = written["findings"] + [one for one in other["findings"] if one["id"] not in known]
    return {
        **written,
        "findings": sorted(findings, key=lambda one: one["severity"] != "error"),
        "verdict": max(written["verdict"], other["verdict"], key=report_json.VERDICTS.index),
        "complete": written["complete"] and other["complete"],
    }
