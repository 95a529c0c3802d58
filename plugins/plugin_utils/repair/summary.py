"""What a repair says: the diffs of its steps, and at its end the state of each host and of the cluster."""

import difflib
import json

from ...module_utils.formats.corefile.secrets import masked_diff
from ...module_utils.kube.objects import SYSTEM, describe, dig
from ...module_utils.repair.cluster.fields import fields_of
from ...module_utils.repair.protocol import ClusterInspection, Patch
from ..model.findings import Finding, listing
from ..model.messages import message
from ..report.report_json import Json
from .lines import line
from .nodes import restarts_of
from .state import HostProgress, Repair, Status
from .verification import by_text

_COLORS: dict[Status, str] = {"applied": "green", "reverted": "yellow", "pending": "yellow", "unknown": "red"}


def failures_and_notes(repair: Repair, hosts: list[HostProgress]) -> tuple[list[str], list[str]]:
    failures = by_text({host.name: host.errors for host in hosts}) + repair.failures
    if repair.stop and not failures:
        failures.append(line("repair.no-cause"))
    reverted = repair.cluster.found["reverted"] if repair.cluster.found and repair.scope.changes else []
    failures += [entry["message"] for entry in reverted if entry["owner"] and not repair.scope.check_mode]
    notes = dict.fromkeys(repair.notes + [entry["message"] for entry in reverted if not entry["owner"]])
    return failures, [*by_text({host.name: host.notes for host in hosts}), *notes]


def statuses(repair: Repair, hosts: list[HostProgress]) -> list[tuple[str, str | None]]:
    """Lines with their colours. In check mode they say what would be done."""
    if repair.scope.check_mode:
        return [(text, "yellow") for text in _forecast(repair, hosts) if repair.scope.changes and not repair.stop]
    lines: list[tuple[str, str | None]] = []
    for status, color in _COLORS.items():
        names = listing(host.name for host in hosts if host.status == status)
        objects = line("repair.cluster-status") if repair.cluster.status == status else ""
        if names or objects:
            lines.append((f"{status}: {'; '.join(filter(None, (names, objects)))}", color))
    if repair.scope.rolls_back and not (repair.schedule.acts or repair.stop or repair.failures):
        lines.append((line("repair.nothing-to-roll-back"), None))
    return lines


def _forecast(repair: Repair, hosts: list[HostProgress]) -> list[str]:
    steps = {
        host.name: [
            line("repair.would-write" if file["new"] else "repair.would-remove", path=file["path"])
            for file in host.files
        ]
        + [line("repair.would-restart", name=name) for name in restarts_of(host)]
        + [line("repair.would-restart-for", name=name) for name in host.found["may_restart_for"]]
        for host in hosts
        if host.takes_part and host.found
    }
    lines = by_text(steps)
    if found := repair.cluster.found:
        lines += [
            line("repair.would-hold", service=f"{SYSTEM}/{name}", nodes=names)
            for name, names in found["at_risk"].items()
        ]
        lines += [line("repair.would-change", name=name) for name in objects_of(found)]
        lines += [line("repair.would-recreate", name=name, pods=pods) for name, pods in found["pods"].items() if pods]
    return lines


def objects_of(found: ClusterInspection | None) -> list[str]:
    return [describe(patch["target"]) for patch in found["patches"]] if found else []


def pods_of(found: ClusterInspection | None) -> list[str]:
    return [name for names in found["pods"].values() for name in names] if found else []


def verdict(repair: Repair, hosts: list[HostProgress]) -> str:
    """Of a run that failed: what state it has left, and what to do next."""
    scope, said = repair.scope, repair.health.verdict
    reached = {repair.cluster.status, *(host.status for host in hosts)}
    if repair.undo == "latest":
        if repair.stop or "unknown" in reached or any(host.takes_part and not host.written for host in hosts):
            return line("repair.undo-unfinished")
        if repair.cluster.stays:
            return line("move.undone-on-nodes")
        if "applied" in reached:
            return line("repair.undone-in-part")
        return line("repair.undone")
    if not (scope.hosts or repair.access.kubeconfig):
        return f"{repair.failures[0]} {line('repair.unchanged')}"
    if not scope.changes:
        return f"{said} {line('repair.only-verified')}".strip()
    if not any(host.written or host.lost for host in hosts) and not repair.cluster.locked:
        return line("repair.unchanged")
    again = line("repair.finish-rollback" if scope.rolls_back else "repair.finish-repair")
    if not scope.rolls_back and (repair.cluster.recorded or any(host.written for host in hosts)):
        again = line("repair.finish-or-undo")
    return f"{said} {again}".strip()


def section(
    earlier: Json | None, repair: Repair, hosts: list[HostProgress], failures: list[str], notes: list[str]
) -> Json:
    """The report's `apply`. Roles and plays that run one after another add to the same."""
    whole: Json = earlier or {"hosts": {}, "cluster": None, "notes": []}
    for host in hosts:
        if host.status and (host.has_steps or host.errors or host.name not in whole["hosts"]):
            whole["hosts"][host.name] = {
                "status": host.status,
                "files": [file["path"] for file in host.files],
                "restarts": restarts_of(host),
                "messages": host.errors + host.notes,
            }
    if repair.cluster.status:
        before = whole["cluster"] or {"objects": [], "pods": []}
        whole["cluster"] = {
            "status": repair.cluster.status,
            "objects": before["objects"] + objects_of(repair.cluster.found),
            "pods": before["pods"] + pods_of(repair.cluster.found),
        }
    whole["notes"] = list(dict.fromkeys(whole["notes"] + notes))
    verified = repair.health.answered and repair.health.verified and not repair.stop
    return {**whole, "check_mode": repair.scope.check_mode, "verified": verified, "failures": failures}


def finding(repair: Repair, hosts: list[HostProgress], failures: list[str]) -> Finding:
    """The plan saw no error, but the run must not pass for clean."""
    code = "verification-failed" if repair.health.found_wanting else "not-inspected"
    code = "upstream-unreachable" if any(host.refuses_move for host in hosts) else code
    summary = message("repair.failed", failures="; ".join(failures).rstrip("."))
    return Finding(code, summary, message("repair.failed-fix"), moments=("now",), subject=("run",))


def diff_of(patch: Patch) -> str:
    """Only lines that change, and of those no word that may be a plugin's credential."""
    verb = "delete" if patch["delete"] else "change" if patch["fingerprint"] else "create"
    lines = [f"{verb} {describe(patch['target'])}"]
    holds_corefile = patch["role"] == "coredns" and patch["target"]["kind"] in ("ConfigMap", "HelmChartConfig")
    for path, value in fields_of(patch["old"]):
        field = ".".join(path)
        new = dig(patch["fields"], *path)
        changed = difflib.unified_diff(_lines(value), _lines(new), field, field, n=0, lineterm="")
        lines += masked_diff(changed) if holds_corefile else changed
    return "\n".join(lines) + "\n"


def _lines(value: object) -> list[str]:
    return [] if value is None else (value if isinstance(value, str) else json.dumps(value)).splitlines()
