"""Findings: their codes, and how equal ones become one."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from ...module_utils.formats.corefile.secrets import without_logins
from .messages import Message

Severity = Literal["error", "warning"]
MOMENTS = ("now", "installed", "cold-start")
_MOST_ASPECTS, _MOST_STEPS = 20, 4
CODES = (
    "invalid-input",
    "not-inspected",
    "corefile-broken",
    "dns-down",
    "forward-loop",
    "bootstrap-deadlock",
    "cloud-controller-idle",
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
        "idle",
    ]
    subject: str = ""  # a host, or the key of a DNS server or a workload
    detail: str = ""  # the forward's target, the name that needs an alias, or a plugin's new name
    forward: int = 0  # its place among the Corefile's forwards
    line: int = 0  # the plugin's, in the Corefile


@dataclass(frozen=True)
class Finding:
    code: str
    summary: str | Message
    fix: str | Message
    hosts: tuple[str, ...] = ()
    severity: Severity = "error"
    moments: tuple[str, ...] = ()
    cycle: tuple[Step, ...] = ()
    lead_in: int = 0  # how many of those hops only lead to the cycle
    path: tuple[Decision, ...] = ()  # of a query that shows it
    blames: tuple[Blame, ...] = ()
    subject: tuple[str, ...] = ()  # what it is about, with no wording and no line number. Its id comes from this
    key: str = ""  # what makes it equal to another, if not its message
    evidence: Literal["inferred", "probed"] = "inferred"
    accepted: str | None = None  # the operator's reason, which may be empty
    fixed_by_plan: bool = False
    cause: str = ""  # equal for findings that one mistake explains, if a check knows that
    aspect: str = ""  # what this one shows of that cause, to follow "It also affects"
    also: tuple[str, ...] = ()  # sentences on what the other findings with its cause show
    same_as: tuple[str, ...] = ()  # the ids of those, which it stands for

    def __post_init__(self) -> None:
        if isinstance(self.summary, str) and "@" in self.summary:
            object.__setattr__(self, "summary", without_logins(self.summary))

    @property
    def message(self) -> str:
        return " ".join([str(self.summary), *(step.sentence for step in self.cycle), *self.also])

    @cached_property
    def id(self) -> str:
        """The same from run to run, whichever hosts have it."""
        identity = f"{self.subject or self.key or self.message}\n{self.severity}\n{self.accepted}"
        return f"{self.code}-{hashlib.sha256(identity.encode('utf-8', 'replace')).hexdigest()[:10]}"

    @property
    def fatal(self) -> bool:
        return self.severity == "error" and self.accepted is None


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each cause, wherever and whenever it shows. Errors first, in an order that depends on no more."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.id, []).append(finding)
    causes: dict[object, list[Finding]] = {}
    for one in map(_merged, groups.values()):
        cause = (one.code, one.cause, one.severity, one.accepted, one.fix, one.hosts if one.cycle else ())
        causes.setdefault(cause if one.cause else one.id, []).append(one)
    merged = [_of_one_cause(group) if group[1:] else group[0] for group in causes.values()]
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


def _of_one_cause(group: list[Finding]) -> Finding:
    """The earliest and plainest keeps its id, and tells what the others add."""
    first, *others = sorted(group, key=lambda one: (MOMENTS.index(one.moments[0]), len(one.aspect), one.aspect, one.id))
    aspects = [aspect for aspect in dict.fromkeys(one.aspect for one in others) if aspect != first.aspect]
    steps = [step for step in dict.fromkeys(step for one in others for step in one.cycle) if step not in first.cycle]
    also = [f"It also affects {listing(aspects, _MOST_ASPECTS)}."] if aspects else []
    also += [f"Likewise, {step.who} {step.does}." for step in steps[:_MOST_STEPS]]
    also += [f"There are {len(steps) - _MOST_STEPS} more such hops."] if steps[_MOST_STEPS:] else []
    whole = _merged(group)
    return replace(
        first,
        hosts=whole.hosts,
        moments=whole.moments,
        fixed_by_plan=whole.fixed_by_plan,
        also=tuple(also),
        key=first.key or first.message,
        same_as=tuple(sorted(one.id for one in others)),
    )


def listing(items: Iterable[str], most: int = 6) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
