"""report.sarif, in SARIF 2.1.0, for code scanning."""

import json
from itertools import accumulate
from urllib.parse import quote

from . import identity, manual, wording
from .report_json import GAPS, Json


def render(report: Json) -> str:
    """Without accepted findings: GitHub ignores SARIF's suppressions, and would keep their alerts open."""
    every = zip(report["findings"], wording.distinct_ids(report["findings"]), _lines_in(report), strict=True)
    listed = [entry for entry in every if not entry[0]["accepted"]]
    findings = [finding for finding, _, _ in listed]
    codes = list(dict.fromkeys(finding["code"] for finding in findings))
    has_failed = any(finding["code"] in GAPS and finding["severity"] == "error" for finding in findings)
    has_failed = has_failed or bool(report.get("apply", {}).get("failures"))
    properties = {key: report[key] for key in ("verdict", "complete", "refused")}
    run = {
        "tool": {"driver": {"name": "noloop.dns", "rules": [_rule(code) for code in codes]}},
        "invocations": [{"executionSuccessful": not has_failed, "endTimeUtc": report["time"]}],
        "results": [
            _result(report, finding, name, line, codes.index(finding["code"])) for finding, name, line in listed
        ],
        "properties": {**properties, "cluster": wording.visible(identity.name_in(report))},
    }
    log = {"version": "2.1.0", "properties": {"comment": "Written by noloop.dns."}, "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _lines_in(report: Json) -> list[int]:
    """Where each finding starts in report.json."""
    keys = list(report)
    line = json.dumps({key: report[key] for key in keys[: keys.index("findings")]}, indent=2).count("\n") + 2
    sizes = (json.dumps(finding, indent=2).count("\n") + 1 for finding in report["findings"])
    return list(accumulate(sizes, initial=line))[:-1]


def _rule(code: str) -> Json:
    entry = manual.entry(code)
    rule: Json = {"id": code, "shortDescription": {"text": code}}
    if entry:
        rule["fullDescription"] = _message(entry["Cause"])
        rule["help"] = _message("\n".join(f"{title}: {text}" for title, text in entry.items()))
    return rule


def _result(report: Json, finding: Json, name: str, line: int, rule: int) -> Json:
    """Code scanning wants a line of a file for each result. For a fault on a remote node, that is in the report."""
    places = [place for place in finding.get("locations", []) if place.get("copy") or "host" not in place]
    first, *others = list(map(_location, places)) or [_in_file("report.json", line)]
    if finding["hosts"]:
        first["logicalLocations"] = [{"name": wording.visible(host), "kind": "resource"} for host in finding["hosts"]]
    nodes = f" Found{wording.where(finding)}." if finding["hosts"] else ""
    return {
        "ruleId": finding["code"],
        "ruleIndex": rule,
        "level": "note" if wording.is_fixed(report, finding) else finding["severity"],
        "message": _message(f"{finding['message']}{nodes} Fix: {finding['fix']}"),
        "locations": [first],
        "relatedLocations": others,
        "partialFingerprints": {"noloopId/v1": name},
        "properties": {"moments": finding["moments"], "fixedByPlan": finding["fixed_by_plan"]},
    }


def _location(place: Json) -> Json:
    path = wording.near(place.get("copy") or place["path"])
    return _in_file(path.as_uri() if path.is_absolute() else quote(bytes(path)), place["line"] or 1)


def _in_file(uri: str, line: int) -> Json:
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}


def _message(text: str) -> Json:
    """In SARIF, {0} is a placeholder and [text](target) is a link."""
    plain = wording.visible(text).replace("{", "{{").replace("}", "}}")
    if "](" in plain:
        plain = plain.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": plain}
