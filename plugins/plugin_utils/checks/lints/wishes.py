"""What becomes of the operator's wishes: search domains to drop, findings to accept, and warnings to cure."""

from collections.abc import Iterator, Sequence

from ...model.cluster import Cluster
from ...model.findings import Blame, Finding, listing
from ...model.names import zone_name
from ...model.selectors import accept, selected
from ...reading.settings import dropped_search
from ...trace.asks import AskGraph
from ..common import kubelet_file, moments

_FOR_THE_CLUSTER = {"noloop_accept": [], "noloop_repair": [], "noloop_expect": [], "noloop_fail_on": "error"}


def check_dropped_search(graph: AskGraph) -> Iterator[Finding]:
    for node in (one for one in graph.state.nodes.values() if one.variables.has("noloop_drop_search")):
        unwanted, path = dropped_search(node.variables), kubelet_file(node).path
        if found := [domain for domain in node.file(path).conf.search if zone_name(domain) in unwanted]:
            yield Finding(
                code="search-list",
                summary=f"Pods inherit {listing(found)} from {path}, though noloop_drop_search has it.",
                fix="Give the kubelet a file without it. noloop.dns.cluster does that, unless you chose this one.",
                hosts=(node.name,),
                severity="warning",
                moments=moments(graph.state),
                blames=(Blame("search", node.name),),
            )


def unmet_wishes(cluster: Cluster, findings: Sequence[Finding]) -> Iterator[Finding]:
    """`findings` are all of the run's, and say what the plan cures. One may be missing because its node is."""
    rules = cluster.facts.settings.acceptances
    unheard = [*_without_effect(cluster, findings), *_on_other_hosts(cluster)]
    yield from (accept(one, rules) for one in unheard)
    for rule in rules:
        is_judged = rule.hosts.isdisjoint(cluster.absent) if rule.hosts else not cluster.absent
        if is_judged and not any(map(rule.fits, (*findings, *unheard))):
            said = f"noloop_accept has {rule}, but there is no such finding."
            others = [one for one in rules if one != rule and not one.subject]  # the warning names the subject
            yield accept(_ignored(said, "Remove the entry, or correct it."), others)


def _without_effect(cluster: Cluster, findings: Sequence[Finding]) -> Iterator[Finding]:
    settings = cluster.facts.settings
    for finding in findings:
        is_open = finding.severity == "warning" and finding.accepted is None and not finding.fixed_by_plan
        if is_open and selected(finding, settings.repairs):
            yield _ignored(f"noloop_repair names {finding.id}, but the plan has no safe cure for it.", str(finding.fix))
        if finding.code == "change-blocked" and finding.fatal and selected(finding, settings.acceptances):
            fix = "To do without the change, accept the finding that it would cure."
            yield _ignored(f"noloop_accept names {finding.id}, but a blocked change can't be accepted.", fix)


def _on_other_hosts(cluster: Cluster) -> Iterator[Finding]:
    for name, default in _FOR_THE_CLUSTER.items():
        heard = (None, default, cluster.facts.variables.values.get(name))
        if hosts := sorted(one.name for one in cluster.hosts if one.variables.values.get(name) not in heard):
            summary = f"The node's own {name} has no effect: only the first control plane node's is read."
            fix = "Set it for all hosts. An entry of noloop_accept or noloop_repair can name its `hosts`."
            yield _ignored(summary, fix, *hosts)


def _ignored(summary: str, fix: str, *hosts: str) -> Finding:
    return Finding("setting-ignored", summary, fix, hosts, severity="warning", moments=("now",))
