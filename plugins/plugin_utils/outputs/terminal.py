"""The report's short form."""

import shlex
import textwrap
from collections.abc import Iterator

from ..model.findings import listing
from .report import Json
from .wording import covered

_WIDTH = 108
_MOST_FINDINGS = 30


def paragraphs(report: Json, output_dir: str) -> Iterator[tuple[str, str]]:
    """Each with its tone: "error", "warning", "change" or "ok"."""
    findings = report["findings"]
    for finding in findings[:_MOST_FINDINGS]:
        yield "warning" if finding["accepted"] else finding["severity"], _finding(finding)
    if len(findings) > _MOST_FINDINGS:
        yield "warning", f"{len(findings) - _MOST_FINDINGS} more findings are in the report."
    if not report["refused"] and (changes := list(_changes(report, output_dir))):
        yield "change", "\n".join(["The plan:", *(_wrapped(line, "  - ") for line in changes)])
    if report["assumptions"]:
        yield "ok", "\n".join(["Assumed:", *(_wrapped(line, "  - ") for line in report["assumptions"])])
    tone = {"clean": "ok", "incomplete": "warning", "errors": "error"}[report["verdict"]]
    lines = [*(_wrapped(line, "") for line in covered(report)), verdict(report), f"Report: {output_dir}/report.html"]
    yield tone, "\n".join(lines)


def verdict(report: Json) -> str:
    open_ones = [finding for finding in report["findings"] if not finding["accepted"]]
    errors = [finding for finding in open_ones if finding["severity"] == "error"]
    counts = f"{_count(len(errors), 'error')} and {_count(len(open_ones) - len(errors), 'warning')}"
    sentence = f"{counts} on {_count(len(report['nodes']), 'inspected node')}."
    if not report["complete"]:
        sentence += " The audit is incomplete."
    if report["refused"]:
        left = listing(dict.fromkeys(finding["code"] for finding in errors if not finding["fixed_by_plan"]))
        return f"{sentence} The plan can't cure {left}, so it changes nothing."
    if not errors:
        return sentence
    shares = ["Kubespray's to install"] * _needs_kubespray(report) + ["yours to commit"] * bool(_to_commit(report))
    left = report["plan"].get("leaves", [])
    if not (shares or left):
        return f"{sentence} The plan cures every error."
    sentence += " The plan has a cure for each error"
    sentence += f", but part of it is {' and part '.join(shares)}." if shares else "."
    if left:
        sentence += f" noloop.dns.cluster alone leaves {_count(len(left), 'error')} in force."
    return sentence


def closing(report: Json, command: str, output_dir: str = "noloop-output") -> str:
    """The end of a repair: what still holds, and the commands that cure it. "" if nothing is left.

    `command` starts an ansible-playbook command line, and has the run's own inventories.
    """
    known = {one["id"]: one for one in report["findings"] + report["remaining_findings"]}
    left = [known[one] for one in report["remaining"]]
    lines = [f"Not cured yet: {_count(len(left), 'error')}."] if left else []
    for one in left[:_MOST_FINDINGS]:
        where = f" on {listing(one['hosts'])}" if one["hosts"] else ""
        lines.append(_wrapped(f"{one['id']}{where}: {one['message']}", "  - "))
    cures = {} if report["refused"] else _commands(report, command, output_dir)
    applied = report.get("apply", {})
    is_unapplied = report["refused"] or applied.get("check_mode") or applied.get("failures")
    if left and (is_unapplied or not cures):
        first = "To apply the plan" if applied.get("check_mode") else "Once the cluster's API can be read"
        first = "Once the cause is mended" if report["refused"] or applied.get("failures") else first
        cures = {f"{first}, run:": [f"{command} noloop.dns.cluster"], **cures}
    for why, commands in cures.items():
        lines += [why, *(f"  {one}" for one in commands)]
    return "\n".join(lines)


def _commands(report: Json, command: str, output_dir: str) -> dict[str, list[str]]:
    patches = []
    for change in _to_commit(report):
        kind, namespace, name = change["target"].replace("/", " ").split()
        words = ["kubectl", "-n", namespace, "patch", kind.lower(), name, "--type", "merge", "--patch-file"]
        patches.append(shlex.join([*words, f"{output_dir}/{change['patch_file']}"]))
    cures = {"These changes are yours to make. Merge each file into its object's source, or run:": patches}
    if _needs_kubespray(report):
        why = "Kubespray gets the plan's variables only when its playbook follows ours. In its folder, run:"
        cures[why] = [f"{command} noloop.dns.cluster cluster.yml"]
    return {why: commands for why, commands in cures.items() if commands}


def _needs_kubespray(report: Json) -> bool:
    return any(part["kubespray"] for part in (report["plan"], *report["plan"]["hosts"].values()))


def _to_commit(report: Json) -> list[Json]:
    return [change for change in report["changes"] if change["kind"] == "object" and not change["live"]]


def _finding(finding: Json) -> str:
    label = "ACCEPTED" if finding["accepted"] else finding["severity"].upper()
    where = f" on {listing(finding['hosts'])}" if finding["hosts"] else ""
    notes = [*finding["moments"], *(["probed"] if finding["evidence"] == "probed" else [])]
    lines = [_wrapped(f"{label} {finding['code']}{where}" + (f" ({', '.join(notes)})" if notes else ""), "")]
    lines.append(_wrapped(finding["summary"], "  "))
    lines += [_wrapped(f"{step['who']} {step['does']}", "    -> ") for step in finding["cycle"]]
    lines.append(_wrapped(f"{finding['fix']} ({finding['manual']})", "  Fix: "))
    return "\n".join(lines)


def _changes(report: Json, output_dir: str) -> Iterator[str]:
    moves: dict[tuple[str, bool], list[str]] = {}
    for host, planned in report["plan"]["hosts"].items():
        node = report["nodes"][host]
        paths = {moment["resolv_conf"] for moment in (node["now"], node["installed"]) if moment}
        if paths != {planned["resolv_conf"]} or planned["resolv_conf"] in planned["writes"]:
            what = f"{planned['resolv_conf']} ({', '.join(planned['nameservers']) or 'no server'})"
            moves.setdefault((what, planned["restart"]), []).append(host)
    for (what, restart), hosts in list(moves.items())[:_MOST_FINDINGS]:
        yield f"{listing(hosts)}: the kubelet gets {what}{', and restarts' if restart else ''}"
    for key, workload in report["plan"]["workloads"].items():
        aliases = [f"{name} at {alias['ip']}" for alias in workload["host_aliases"] for name in alias["hostnames"]]
        also = f", and hostAliases for {listing(aliases)}" if aliases else ""
        yield f"{key} gets dnsPolicy {workload['dns_policy']}{also}"
    for name, value in report["plan"]["kubespray"].items():
        is_plain = isinstance(value, list) and all(isinstance(item, str) for item in value)
        yield f"Kubespray gets {name}{f': {listing(value)}' if is_plain else ''}"
    for change in report["changes"]:
        if change["kind"] == "object" and change["live"]:
            yield f"{change['target']} is changed in the cluster"
        elif change["kind"] == "object":
            yield f"{change['target']} is yours to change, as no live one was read: {output_dir}/{change['patch_file']}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _wrapped(text: str, lead: str) -> str:
    """Text from a node may hold control characters, which must not reach a terminal."""
    plain = "".join(char if char.isprintable() else " " for char in text)
    indent = " " * (len(lead) or 2)
    return textwrap.fill(
        plain, _WIDTH, initial_indent=lead, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
