"""report.junit.xml: a test for the verdict, one for each finding, and one for each subject that was not checked."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from . import identity, terminal, wording
from .report_json import GAPS, Json

_VERDICTS = {"clean": "", "errors": "failure", "incomplete": "skipped"}


def render(report: Json) -> str:
    suite = Element("testsuite", name="noloop.dns", timestamp=report["time"].removesuffix("Z"), time="0")
    outcomes = [_outcome(report, finding) for finding in report["findings"]]
    is_repaired = report["verdict"] == "errors" and "failure" not in outcomes
    verdict = _VERDICTS[("clean" if report["complete"] else "incomplete") if is_repaired else report["verdict"]]
    checked = "\n".join([*identity.cluster_line(report), *wording.covered(report)])
    _add(suite, "verdict", "cluster DNS", verdict, terminal.verdict(report), checked)
    for failure in report.get("apply", {}).get("failures", []):
        _add(suite, "apply", failure, "error", failure)
    names = wording.distinct_ids(report["findings"])
    for finding, name, outcome in zip(report["findings"], names, outcomes, strict=True):
        label = "fixed" if wording.is_fixed(report, finding) else wording.level(finding)
        details = f"{finding['message']}\nFix: {finding['fix']}"
        message = f"{label}{wording.where(finding)}: {finding['summary']}"
        _add(suite, finding["code"], name, outcome, message, details)
    for entry in (entry for entry in report.get("coverage", []) if entry["state"] != "judged"):
        _add(suite, f"coverage.{entry['kind']}", entry["subject"], "skipped", f"{entry['state']}: {entry['source']}")
    totals = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib.update({name: str(len(suite.findall(path))) for name, path in totals.items()})
    root = Element("testsuites", {name: suite.attrib[name] for name in ("name", "tests", "failures", "errors")})
    root.append(suite)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- Written by noloop.dns. -->\n{tostring(root, "unicode")}\n'


def _outcome(report: Json, finding: Json) -> str:
    if finding["accepted"]:
        return "skipped"
    if finding["severity"] != "error" or wording.is_fixed(report, finding):
        return ""
    return "error" if finding["code"] in GAPS else "failure"


def _add(suite: Element, group: str, name: str, outcome: str, message: str, details: str = "") -> None:
    """XML can't hold control characters, even escaped."""
    case = SubElement(suite, "testcase", classname=f"noloop.dns.{group}", name=wording.visible(name), time="0")
    if outcome:
        SubElement(case, outcome, message=wording.visible(message)).text = wording.visible(details)
    else:
        SubElement(case, "system-out").text = wording.visible(f"{message}\n{details}")
