"""Phrases that the report's forms share."""

from ..model.findings import listing
from .report import Json

NOUNS = {
    "node": "node",
    "dns-server": "DNS server",
    "workload": "awaited workload",
    "file": "input file",
    "search-domain": "search domain",
    "plugin": "plugin",
}
_ENDS = {
    "service": "the Service",
    "static": "a fixed answer",
    "upstream": "outside",
    "nxdomain": "no such name",
    "servfail": "an error",
    "timeout": "no reply",
    "loop": "a loop",
    "unknown": "an unknown end",
}


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def visible(text: str) -> str:
    """Control and direction marks in text from a node could hide or reorder what is around them."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in "\t\n" else ascii(char)[1:-1] for char in text)


def level(finding: Json) -> str:
    return "accepted" if finding["accepted"] else str(finding["severity"])


def where(finding: Json) -> str:
    return f" on {listing(finding['hosts'])}" if finding["hosts"] else ""


def places(finding: Json) -> list[str]:
    return [f"{one['path']}:{one['line']}" if one["line"] else one["path"] for one in finding.get("locations", [])]


def is_cured(report: Json, finding: Json) -> bool:
    """By this very run. What is left may be worded otherwise, so any error with the same code speaks against it."""
    run = report.get("apply")
    if not run or run["check_mode"] or run["failures"] or finding["severity"] != "error":
        return False
    is_left = any(one["code"] == finding["code"] for one in report.get("remaining_findings", []))
    return finding["fixed_by_plan"] and "now" in finding["moments"] and not is_left


def covered(report: Json) -> list[str]:
    """A sentence on what was judged, and a line on the rest."""
    judged, assumed, unread = (_subjects(report, state) for state in ("judged", "assumed", "not-read"))
    rest = [f"Assumed: {assumed}."] * bool(assumed) + [f"Not read: {unread}."] * bool(unread)
    return [f"Judged: {judged}."] * bool(judged) + [" ".join(rest)] * bool(rest)


def _subjects(report: Json, state: str) -> str:
    by_kind: dict[str, list[str]] = {}
    for entry in report.get("coverage", []):
        if entry["state"] == state:
            by_kind.setdefault(entry["kind"], []).append(entry["subject"])
    parts = []
    for kind, subjects in by_kind.items():
        if kind == "dns-server":
            parts += [f"the Corefile of {subject}" for subject in subjects]
        elif len(subjects) > 1 or kind == "file":
            parts.append(count(len(subjects), NOUNS[kind]))
        else:
            parts.append(subjects[0] if kind == "workload" or " " in subjects[0] else f"{NOUNS[kind]} {subjects[0]}")
    return listing(parts, 8)


def end_of(way: Json) -> str:
    if way["servers"]:
        return listing(way["servers"])
    return _ENDS.get(way["end"], _ENDS["unknown"]) + (f" ({listing(way['addresses'])})" if way["addresses"] else "")


def rerouted(report: Json) -> list[str]:
    """A line for each change of where names end up. The page also has those that only take another way there."""
    lines = []
    for one in report.get("reroutes", []):
        before, after = (" or ".join(dict.fromkeys(map(end_of, one[side]))) for side in ("before", "after"))
        who = "pods" if one["from"] == "pod" else one["from"]
        hosts = where(one) if len(one["hosts"]) < len(report["nodes"]) else ""
        when = "" if "now" in one["moments"] else ", once installed"
        if before != after:
            lines.append(f"for {who}{hosts}{when}, {listing(one['names'], 4)}: {before} before, {after} after")
    return lines


def changed(report: Json) -> str:
    """What a repair did, in one line."""
    run = report.get("apply") or {"hosts": {}, "cluster": None, "check_mode": False}
    by_status: dict[str, list[str]] = {}
    for status in ("applied", "pending", "reverted", "unknown"):
        hosts = {name: one for name, one in run["hosts"].items() if one["status"] == status}
        files = listing(dict.fromkeys(path for one in hosts.values() for path in one["files"]), 3)
        restarts = listing(dict.fromkeys(name for one in hosts.values() for name in one["restarts"]), 3)
        parts = [f"{files} on {listing(name for name, one in hosts.items() if one['files'])}"] * bool(files)
        parts += [f"a restart of {restarts} on {listing(n for n, one in hosts.items() if one['restarts'])}"] * bool(
            restarts
        )
        if (cluster := run["cluster"]) and cluster["status"] == status:
            parts += [listing(cluster["objects"], 3)] * bool(cluster["objects"])
            parts += [f"{count(len(cluster['pods']), 'pod')} recreated"] * bool(cluster["pods"])
        by_status[status] = parts
    if run["check_mode"]:
        every = [part for parts in by_status.values() for part in parts]
        return f"Would change: {'; '.join(every)}." if every else "Nothing would change."
    titles = {"applied": "Changed", "pending": "Not yet in effect", "reverted": "Undone", "unknown": "State unknown"}
    said = [f"{titles[status]}: {'; '.join(parts)}." for status, parts in by_status.items() if parts]
    return " ".join(said) or "Nothing was changed."
