"""Findings: their codes, and how equal ones become one."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from ...module_utils.formats.corefile.secrets import without_logins

Severity = Literal["error", "warning"]
MOMENTS = ("now", "installed", "cold-start")
CODES = (
    "invalid-input",
    "not-inspected",
    "corefile-broken",
    "dns-down",
    "forward-loop",
    "bootstrap-deadlock",
    "resolv-conf-unusable",
    "no-upstream",
    "upstream-unreachable",
    "domain-shadowed",
    "domain-diverted",
    "needs-cluster-dns",
    "cluster-dns-mismatch",
    "name-unresolved",
    "upstream-drift",
    "change-blocked",
    "plan-changed",
    "verification-failed",
    "nameserver-limit",
    "search-list",
    "split-dns",
    "stale-dns-pod",
    "unshadow-limit",
    "upstreams-disagree",
    "setting-ignored",
)


class Step(NamedTuple):
    """One hop of a cycle."""

    who: str
    does: str  # the rest of a sentence that starts with `who`

    @property
    def sentence(self) -> str:
        """A program's name keeps its case."""
        who = self.who[0].upper() + self.who[1:] if self.who.startswith(("the ", "cluster ")) else self.who
        return f"{who} {self.does}."


class Decision(NamedTuple):
    """One hop of a query's path."""

    who: str
    says: str  # a sentence
    source: str = ""  # the file and line, or the object, that decided


class Blame(NamedTuple):
    """What the planner could change to cure a finding."""

    kind: Literal[
        "file",
        "forward",
        "pin",
        "policy",
        "alias",
        "host",
        "shadow",
        "diverted",
        "plugin",
        "fallthrough",
        "order",
        "search",
    ]
    subject: str = ""  # a host, or the key of a DNS server or a workload
    detail: str = ""  # the forward's target, the name that needs an alias, or a plugin's new name
    forward: int = 0  # its place among the Corefile's forwards
    line: int = 0  # the plugin's, in the Corefile


@dataclass(frozen=True)
class Finding:
    code: str
    summary: str
    fix: str
    hosts: tuple[str, ...] = ()
    severity: Severity = "error"
    moments: tuple[str, ...] = ()
    cycle: tuple[Step, ...] = ()
    lead_in: int = 0  # how many of those hops only lead to the cycle
    path: tuple[Decision, ...] = ()  # of a query that shows it
    blames: tuple[Blame, ...] = ()
    key: str = ""  # what makes it equal to another, if not its message
    evidence: Literal["inferred", "probed"] = "inferred"
    accepted: str | None = None  # the operator's reason, which may be empty
    fixed_by_plan: bool = False

    def __post_init__(self) -> None:
        if "@" in self.summary:
            object.__setattr__(self, "summary", without_logins(self.summary))

    @property
    def message(self) -> str:
        return " ".join([self.summary, *(step.sentence for step in self.cycle)])

    @cached_property
    def id(self) -> str:
        """The same from run to run, whichever hosts have it."""
        identity = f"{self.key or self.message}\n{self.severity}\n{self.accepted}"
        return f"{self.code}-{hashlib.sha256(identity.encode('utf-8', 'replace')).hexdigest()[:10]}"

    @property
    def fatal(self) -> bool:
        return self.severity == "error" and self.accepted is None


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for all hosts and moments that have it, errors first, in an order that depends on nothing else."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.id, []).append(finding)
    merged = [_merged(group) for group in groups.values()]
    return sorted(merged, key=lambda one: (not one.fatal, one.severity, CODES.index(one.code), one.hosts, one.id))


def _merged(group: list[Finding]) -> Finding:
    first = min(group, key=lambda finding: finding.hosts)
    hosts = tuple(sorted({host for finding in group for host in finding.hosts}))
    varies = any(finding.cycle != first.cycle and finding.hosts != first.hosts for finding in group)
    moments = {moment for finding in group for moment in finding.moments}
    return replace(
        first,
        summary=f"{first.summary} For example, on {first.hosts[0]}:" if varies and first.hosts else first.summary,
        hosts=hosts,
        moments=tuple(moment for moment in MOMENTS if moment in moments),
        blames=(),
        fixed_by_plan=all(finding.fixed_by_plan for finding in group),
    )


def listing(items: Iterable[str], most: int = 6) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
