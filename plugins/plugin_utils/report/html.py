"""report.html, made from report.json's content alone."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..model.yaml_writer import dump
from . import identity, manual, terminal, wording
from .changes import added
from .grid import grid
from .report_json import Json

_HEADLINES = {
    "clean": ("ok", "No DNS error was found"),
    "errors": ("error", "Cluster DNS has errors"),
    "incomplete": ("warning", "The audit is incomplete"),
}
_SHOWN_PER_CODE = 6


@dataclass
class NodeGroup:
    """Nodes about which the report says the same."""

    node: Json | None  # None if they were not inspected
    plan: Json | None
    findings: list[Json]
    status: str  # from applying
    hosts: list[str]


def render(report: Json) -> str:
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    tone, headline = _headline(report)
    first_findings, further_findings = _split(report["findings"])
    anchors = dict(zip(map(id, report["findings"]), wording.distinct_ids(report["findings"]), strict=True))
    return page()(
        report=report,
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        tone=tone,
        headline=headline,
        verdict=terminal.verdict(report),
        first_findings=first_findings,
        further_findings=further_findings,
        groups=_node_groups(report),
        applied=_applied_groups(report),
        variables=_variables,
        measured_lines=terminal.measured_lines(report),
        grid=grid(report.get("measured", {}).get("hops", [])),
        coverage=_coverage_groups(report),
        manual=manual.entry,
        anchor=lambda finding: anchors[id(finding)],
        wording=wording,
        cluster_line=identity.cluster_line(report),
    )


def _headline(report: Json) -> tuple[str, str]:
    """Findings describe the cluster without the plan, so what applying did comes before them."""
    verdict, applied = report["verdict"], report.get("apply")
    if applied and applied["failures"]:
        return "error", "The run failed"
    if applied and not applied["check_mode"] and verdict == "errors":
        statuses = {part["status"] for part in (*applied["hosts"].values(), applied["cluster"]) if part}
        if statuses == {"applied"}:
            errors = (finding for finding in report["findings"] if finding["severity"] == "error")
            if all(wording.is_fixed(report, error) for error in errors):
                return "ok", "Errors were found, and fixed"
            return "warning", "Errors were found, and changes were applied"
    return _HEADLINES[verdict]


def _split(findings: list[Json]) -> tuple[list[Json], list[Json]]:
    """Many findings of one code must not bury the only one of another."""
    seen: Counter[str] = Counter()
    first: list[Json] = []
    further: list[Json] = []
    for finding in findings:
        seen[finding["code"]] += 1
        (first if seen[finding["code"]] <= _SHOWN_PER_CODE else further).append(finding)
    return first, further


def _node_groups(report: Json) -> list[NodeGroup]:
    """Those with an error first, then the largest."""
    findings: dict[str, dict[tuple[str, str], Json]] = {host: {} for host in report["nodes"]}
    for finding in report["findings"]:
        tone = "accepted" if finding["accepted"] else finding["severity"]
        for host in finding["hosts"]:
            findings.setdefault(host, {}).setdefault((finding["code"], tone), finding)
    statuses = report.get("apply", {}).get("hosts", {})
    groups: dict[str, NodeGroup] = {}
    for host, own in findings.items():
        node, plan = report["nodes"].get(host), report["plan"]["hosts"].get(host)
        if node:
            node, plan = _impersonal([{**node, "addresses": []}, plan], node["addresses"])
        status = statuses.get(host, {}).get("status", "")
        key = json.dumps([node, plan, list(own), status])
        groups.setdefault(key, NodeGroup(node, plan, list(own.values()), status, [])).hosts.append(host)

    def rank(group: NodeGroup) -> tuple[bool, int]:
        has_error = any(finding["severity"] == "error" and not finding["accepted"] for finding in group.findings)
        return not has_error, -len(group.hosts)

    return sorted(groups.values(), key=rank)


def _impersonal(value: Any, addresses: list[str]) -> Any:
    """Nodes that each ask a resolver on their own address are alike."""
    if isinstance(value, dict):
        return {key: item if key == "kubespray" else _impersonal(item, addresses) for key, item in value.items()}
    if isinstance(value, list):
        return [_impersonal(item, addresses) for item in value]
    return "its own address" if value in addresses else value


def _applied_groups(report: Json) -> list[Json]:
    """Those that need the operator first."""
    groups: dict[str, Json] = {}
    for host, outcome in report.get("apply", {}).get("hosts", {}).items():
        groups.setdefault(json.dumps(outcome), {**outcome, "hosts": []})["hosts"].append(host)
    return sorted(groups.values(), key=lambda group: group["status"] == "applied")


def _coverage_groups(report: Json) -> list[Json]:
    """Subjects of which the same is said share a row. What was not checked comes first."""
    groups: dict[tuple[str, ...], Json] = {}
    for entry in report.get("coverage", []):
        key = entry["kind"], entry["state"], entry["source"]
        groups.setdefault(key, {**entry, "subjects": []})["subjects"].append(entry["subject"])
    return sorted(groups.values(), key=lambda group: (group["state"] == "judged", group["state"] == "assumed"))


def _variables(values: Json, hosts: list[str]) -> Json:
    """In the shape of one of the report's changes."""
    return {"kind": "variables", "target": "Kubespray's variables", "hosts": hosts, "diff": added(dump(values))}


def _visible(value: object) -> object:
    return wording.visible(value) if isinstance(value, str) and not hasattr(value, "__html__") else value


@cache
def page() -> Callable[..., str]:
    """Only a run that writes the page pays for Jinja."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    files = FileSystemLoader(Path(__file__).parent)
    jinja = Environment(
        loader=files,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    return jinja.get_template("report.html.j2").render
