"""Keep report.json true to a run that is refused, fails, or takes several surveys."""

import hashlib
import json
from pathlib import Path

from ..model.errors import InvalidInput
from ..model.findings import Finding
from ..model.inputs import Inputs
from ..pipeline import Result
from . import output_folder, report_json
from .report_json import Json
from .sentences import render


def explained(error: Exception) -> str:
    return f"{render(error.summary)} {render(error.fix)}" if isinstance(error, InvalidInput) else str(error)


def read(folder: Path) -> Json:
    return dict(json.loads((folder / "report.json").read_bytes()))


def only(finding: Finding) -> Json:
    return report_json.build(Result(Inputs([]), [finding]), output_folder.now())


def refusal(error: InvalidInput) -> Json:
    return only(error.finding())


def is_unfinished(written: Json) -> bool:
    return bool(written["findings"] == report_json.unfinished("")["findings"])


def errors_now(written: Json) -> list[Json]:
    return [
        finding for finding in written["findings"] if finding["severity"] == "error" and "now" in finding["moments"]
    ]


def with_remaining(written: Json, findings: list[Json]) -> Json:
    by_id = {finding["id"]: finding for finding in findings}
    return {**written, "remaining": list(by_id), "remaining_findings": list(by_id.values())}


def joined(written: Json, other: Json) -> Json:
    """The first report, with the other's findings too, and the worse verdict."""
    known = {finding["id"] for finding in written["findings"]}
    findings = written["findings"] + [finding for finding in other["findings"] if finding["id"] not in known]
    return {
        **written,
        "findings": sorted(findings, key=lambda finding: finding["severity"] != "error"),
        "verdict": max(written["verdict"], other["verdict"], key=report_json.VERDICTS.index),
        "complete": written["complete"] and other["complete"],
    }


def with_checksum(written: Json) -> Json:
    """It shows whether what a reviewer reads of the plan is still what was written."""
    if "id" not in written["plan"]:
        return written
    plan = {key: value for key, value in written["plan"].items() if key != "checksum"}
    content = json.dumps([written.get("cluster"), plan, written.get("changes")], sort_keys=True)
    return {**written, "plan": {**plan, "checksum": hashlib.sha256(content.encode()).hexdigest()}}
