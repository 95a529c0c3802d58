"""Findings: their codes, and how equal ones become one."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from .advice import Advice, Proposal
from .hops import Link, Witness
from .messages import Location, Message, Value, leaves, message, names_in

Severity = Literal["error", "warning"]
MOMENTS = ("now", "installed", "cold-start")
_MOST_STEPS, _MOST_VARIANTS = 4, 3
CODES = (
    "invalid-input",
    "not-inspected",
    "corefile-broken",
    "port-conflict",
    "dns-down",
    "dns-blocked",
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
    "probe-failed",
    "upstream-drift",
    "config-drift",
    "change-blocked",
    "plan-changed",
    "verification-failed",
    "nameserver-limit",
    "search-list",
    "split-dns",
    "stale-dns-pod",
    "unshadow-limit",
    "upstreams-disagree",
    "lost-at-next-run",
    "setting-ignored",
)


class Blame(NamedTuple):
    """What the planner could change to fix a finding."""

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
    summary: Message
    fix: Message
    hosts: tuple[str, ...] = ()
    severity: Severity = "error"
    moments: tuple[str, ...] = ()
    cycle: tuple[Link, ...] = ()
    lead_in: int = 0  # how many of those hops only lead to the cycle
    path: Witness | None = None  # of a query that shows it
    blames: tuple[Blame, ...] = ()
    advice: tuple[Advice, ...] = ()  # if `fix` names an edit: that, then others. The first that works is printed
    proposals: tuple[Proposal, ...] = ()
    subject: tuple[str, ...] = field(kw_only=True)  # what it is about, with no wording and no line number
    evidence: Literal["inferred", "probed"] = "inferred"
    accepted: str | None = None  # the operator's reason, which may be empty
    fixed_by_plan: bool = False
    cause: str = ""  # equal for findings that one mistake explains, if a check knows that
    aspect: Value = ""  # what this one shows of that cause, to follow "It also affects"
    also: tuple[Message, ...] = ()  # what the findings that were merged into it add
    same_as: tuple[str, ...] = ()  # the ids of those with its cause, which it stands for
    example_host: str = ""  # the host whose cycle it shows, if its hosts have different ones

    @cached_property
    def id(self) -> str:
        """The same from run to run, whatever its hosts, its severity and its acceptance."""
        identity = "\0".join(self.subject)
        return f"{self.code}-{hashlib.sha256(identity.encode('utf-8', 'replace')).hexdigest()[:10]}"

    @property
    def entry(self) -> tuple[str, Severity, str | None]:
        """A report lists an id once for each severity and acceptance, so that neither spreads to another host."""
        return self.id, self.severity, self.accepted

    @property
    def fatal(self) -> bool:
        return self.severity == "error" and self.accepted is None

    @property
    def locations(self) -> tuple[Location, ...]:
        """The most telling first: of a path, that is its end."""
        in_cycle = tuple((link.who, link.does) for link in self.cycle)
        on_path = self.path.hops[-1].sources if self.path else ()
        values = leaves((self.summary, in_cycle, self.also, self.fix, on_path))
        return tuple(dict.fromkeys(value for value in values if isinstance(value, Location)))


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each cause, wherever and whenever it shows. Errors first, in an order that depends on no more."""
    entries: dict[object, list[Finding]] = {}
    for finding in findings:
        entries.setdefault(finding.entry, []).append(finding)
    causes: dict[object, list[Finding]] = {}
    for finding in map(_of_one_entry, entries.values()):
        hosts = finding.hosts if finding.cycle else ()
        cause = (finding.code, finding.cause, finding.severity, finding.accepted, finding.fix, hosts)
        causes.setdefault(cause if finding.cause else finding.entry, []).append(finding)
    return in_order(_of_one_cause(group) if group[1:] else group[0] for group in causes.values())


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=_rank)


def _rank(finding: Finding) -> tuple[bool, str, int, tuple[str, ...], str]:
    return not finding.fatal, finding.severity, CODES.index(finding.code), finding.hosts, finding.id


def _widened(first: Finding, group: list[Finding]) -> Finding:
    """`first`, with the hosts and moments of the whole group."""
    moments = {moment for finding in group for moment in finding.moments}
    return replace(
        first,
        hosts=_hosts_of(group),
        moments=tuple(moment for moment in MOMENTS if moment in moments),
        blames=(),
        proposals=tuple(dict.fromkeys(proposal for finding in group for proposal in finding.proposals)),
        fixed_by_plan=all(finding.fixed_by_plan for finding in group),
    )


def _hosts_of(group: list[Finding]) -> tuple[str, ...]:
    return tuple(sorted({host for finding in group for host in finding.hosts}))


def _of_one_entry(group: list[Finding]) -> Finding:
    first = min(group, key=lambda finding: finding.hosts)
    varies = any(finding.cycle != first.cycle and finding.hosts != first.hosts for finding in group)
    return replace(
        _widened(first, group),
        example_host=first.hosts[0] if varies and first.hosts else first.example_host,
        also=(*first.also, *_variants(first, group)),
    )


def _variants(first: Finding, group: list[Finding]) -> list[Message]:
    """Findings on one subject may differ in their details, such as a line. Those are not dropped in silence."""
    by_summary: dict[Message, list[Finding]] = {}
    for finding in group:
        if finding.summary != first.summary:
            by_summary.setdefault(finding.summary, []).append(finding)
    everywhere = ((), _hosts_of(group))
    variants = [
        summary
        if (hosts := _hosts_of(same)) in everywhere
        else message("findings.on-hosts", hosts=hosts, summary=summary)
        for summary, same in by_summary.items()
    ]
    if more := len(variants[_MOST_VARIANTS:]):
        return [*variants[:_MOST_VARIANTS], message("findings.more-variants", count=more)]
    return variants


def _of_one_cause(group: list[Finding]) -> Finding:
    """The earliest and plainest keeps its id, and tells what the others add."""
    first, *others = sorted(group, key=_plainness)
    aspects = [aspect for aspect in dict.fromkeys(other.aspect for other in others) if aspect != first.aspect]
    steps = [
        step for step in dict.fromkeys(step for other in others for step in other.cycle) if step not in first.cycle
    ]
    also = [message("findings.also-affects", aspects=aspects)] if aspects else []
    also += [message("findings.likewise", who=step.who, does=step.does) for step in steps[:_MOST_STEPS]]
    also += [message("findings.more-hops", count=len(steps) - _MOST_STEPS)] if steps[_MOST_STEPS:] else []
    same_as = tuple(sorted(other.id for other in others))
    return replace(_widened(first, group), also=(*first.also, *also), same_as=same_as)


def _plainness(finding: Finding) -> tuple[int, int, str, str]:
    aspect = " ".join(names_in(finding.aspect))
    return MOMENTS.index(finding.moments[0]), len(aspect), aspect, finding.id


def listing(items: Iterable[str], most: int = 6) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
