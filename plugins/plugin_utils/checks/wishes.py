"""What becomes of the operator's wishes: search domains to drop, findings to accept, and warnings to cure."""

from collections.abc import Iterator, Sequence

from ..model.cluster import Cluster
from ..model.findings import Blame, Finding, listing
from ..model.names import zone_name
from ..model.selectors import selected
from ..resolving.asks import AskGraph
from .common import kubelet_file, moments


def check_dropped_search(graph: AskGraph) -> Iterator[Finding]:
    unwanted = graph.state.facts.settings.drop_search
    for node in graph.state.nodes.values() if unwanted else ():
        path = kubelet_file(node).path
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
    settings = cluster.facts.settings
    for rule in settings.acceptances:
        is_judged = rule.hosts.isdisjoint(cluster.absent) if rule.hosts else not cluster.absent
        if is_judged and not any(map(rule.fits, findings)):
            yield _ignored(
                f"noloop_accept has {rule}, but there is no such finding.", "Remove the entry, or correct it."
            )
    for finding in findings:
        is_open = finding.severity == "warning" and finding.accepted is None and not finding.fixed_by_plan
        if is_open and selected(finding, settings.repairs):
            yield _ignored(f"noloop_repair names {finding.id}, but the plan has no safe cure for it.", finding.fix)


def _ignored(summary: str, fix: str) -> Finding:
    return Finding("setting-ignored", summary, fix, severity="warning", moments=("now",))
