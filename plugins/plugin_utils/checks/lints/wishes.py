"""What becomes of the operator's wishes: search domains to drop, findings to accept, and warnings to fix."""

from collections.abc import Iterator, Sequence

from ...model.cluster import Cluster
from ...model.findings import Blame, Finding
from ...model.messages import Location, Message, Value, message
from ...model.names import zone_name
from ...model.selectors import Selector, accept, selected
from ...reading.settings import dropped_search
from ...trace.topology import Topology
from ..common import kubelet_file, moments


def check_dropped_search(topology: Topology) -> Iterator[Finding]:
    for node in (node for node in topology.state.nodes.values() if node.variables.has("noloop_drop_search")):
        unwanted, path = dropped_search(node.variables), kubelet_file(node).path
        if found := [domain for domain in node.file(path).conf.search if zone_name(domain) in unwanted]:
            yield Finding(
                code="search-list",
                summary=message("wishes.unwanted-search", domains=found, file=Location(path)),
                fix=message("wishes.unwanted-search-fix"),
                subject=(path, "noloop_drop_search", *found),
                hosts=(node.name,),
                severity="warning",
                moments=moments(topology.state),
                blames=(Blame("search", node.name),),
            )


def unmet_wishes(cluster: Cluster, findings: Sequence[Finding]) -> Iterator[Finding]:
    """`findings` are all of the run's, and say what the plan fixes. One may be missing because its node is."""
    rules = cluster.facts.settings.acceptances
    unheard = list(_without_effect(cluster, findings))
    yield from (accept(finding, rules) for finding in unheard)
    for rule in rules:
        is_checked = rule.hosts.isdisjoint(cluster.absent) if rule.hosts else not cluster.absent
        if rule.expired:
            subject: tuple[str, ...] = ("noloop_accept", "until", rule.code, rule.id, rule.subject, *sorted(rule.hosts))
            summary = message("wishes.expired", entry=_entry(rule), day=rule.expired)
            yield _ignored(subject, summary, message("wishes.expired-fix"))
        elif is_checked and not any(map(rule.fits, (*findings, *unheard))):
            subject = ("noloop_accept", rule.code, rule.id, rule.subject, *sorted(rule.hosts))
            unused = _ignored(subject, message("wishes.unused", entry=_entry(rule)), message("wishes.unused-fix"))
            others = [other for other in rules if other != rule and not other.subject]  # the warning names the subject
            yield accept(unused, others)


def _entry(rule: Selector) -> Value:
    entry: Value = rule.id or rule.code or message("wishes.any-finding")
    if rule.subject:
        entry = message("wishes.about", entry=entry, subject=rule.subject)
    return message("wishes.on-hosts", entry=entry, hosts=sorted(rule.hosts)) if rule.hosts else entry


def _without_effect(cluster: Cluster, findings: Sequence[Finding]) -> Iterator[Finding]:
    settings = cluster.facts.settings
    for finding in findings:
        is_open = finding.severity == "warning" and finding.accepted is None and not finding.fixed_by_plan
        if is_open and selected(finding, settings.repairs):
            yield _ignored(("noloop_repair", finding.id), message("wishes.no-safe-fix", id=finding.id), finding.fix)
        if finding.code == "change-blocked" and finding.fatal and selected(finding, settings.acceptances):
            summary = message("wishes.blocked", id=finding.id)
            yield _ignored(("noloop_accept", finding.id), summary, message("wishes.blocked-fix"))


def _ignored(subject: tuple[str, ...], summary: Message, fix: Message, *hosts: str) -> Finding:
    return Finding("setting-ignored", summary, fix, hosts, severity="warning", moments=("now",), subject=subject)
