"""report.sarif, in SARIF 2.1.0, for code scanning."""

import json
from urllib.parse import quote

from . import manual, wording
from .report_json import GAPS, Json


def render(report: Json) -> str:
    findings = report["findings"]
    codes = list(dict.fromkeys(finding["code"] for finding in findings))
    has_failed = any(finding["code"] in GAPS and finding["severity"] == "error" for finding in findings)
    has_failed = has_failed or bool(report.get("apply", {}).get("failures"))
    run = {
        "tool": {"driver": {"name": "noloop.dns", "rules": [_rule(code) for code in codes]}},
        "invocations": [{"executionSuccessful": not has_failed, "endTimeUtc": report["time"]}],
        "results": [
            _result(report, finding, name, codes.index(finding["code"]))
            for finding, name in zip(findings, wording.distinct_ids(findings), strict=True)
        ],
        "properties": {key: report[key] for key in ("verdict", "complete", "refused")},
    }
    log = {"version": "2.1.0", "properties": {"comment": "Written by noloop.dns."}, "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _rule(code: str) -> Json:
    entry = manual.entry(code)
    rule: Json = {"id": code, "shortDescription": {"text": code}}
    if entry:
        rule["fullDescription"] = _message(entry["Cause"])
        rule["help"] = _message("\n".join(f"{title}: {text}" for title, text in entry.items()))
    return rule


def _result(report: Json, finding: Json, name: str, rule: int) -> Json:
    """Code scanning wants one place in a file for each result. For a fault on a node, that is the report."""
    first, *others = [_location(place) for place in finding.get("locations", [])] or [_in_file("report.json")]
    if finding["hosts"]:
        first["logicalLocations"] = [{"name": wording.visible(host), "kind": "resource"} for host in finding["hosts"]]
    nodes = f" Found{wording.where(finding)}." if finding["hosts"] else ""
    result = {
        "ruleId": finding["code"],
        "ruleIndex": rule,
        "level": "note" if wording.is_fixed(report, finding) else finding["severity"],
        "message": _message(f"{finding['message']}{nodes} Fix: {finding['fix']}"),
        "locations": [first],
        "relatedLocations": others,
        "partialFingerprints": {"noloopId/v1": name},
        "properties": {"moments": finding["moments"], "fixedByPlan": finding["fixed_by_plan"]},
    }
    if finding["accepted"]:
        reason = wording.visible(finding["accepted_because"]) or "noloop_accept"
        result["suppressions"] = [{"kind": "external", "justification": reason}]
    return result


def _location(place: Json) -> Json:
    path = wording.near(place["path"])
    location = _in_file(path.as_uri() if path.is_absolute() else quote(bytes(path)))
    if place["line"]:
        location["physicalLocation"]["region"] = {"startLine": place["line"]}
    return location


def _in_file(uri: str) -> Json:
    return {"physicalLocation": {"artifactLocation": {"uri": uri}}}


def _message(text: str) -> Json:
    """In SARIF, {0} is a placeholder and [text](target) is a link."""
    plain = wording.visible(text).replace("{", "{{").replace("}", "}}")
    if "](" in plain:
        plain = plain.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": plain}
