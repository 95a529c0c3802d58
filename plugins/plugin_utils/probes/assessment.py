"""What the measurements add to an audit. It is made after the plan, and nothing of the plan reads it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..checks.interceptors.present import interceptors
from ..checks.registry import check
from ..model.cluster import Cluster
from ..model.findings import Finding, merge
from ..model.inputs import Inputs
from ..model.measurements import Measurement, probe_mode
from ..model.messages import message
from ..model.replies import Replies, are_remarkable, replies_by_node
from ..model.selectors import accept
from ..trace.forecast import Forecast
from .diagnosis import Cause, diagnose
from .findings import finding
from .vouching import Vouching

# What the checks make of an upstream's replies, short of a dead one, which the diagnosis has.
_FROM_REPLIES = ("forward-loop", "upstreams-disagree", "domain-shadowed", "unshadow-limit", "search-list")


@dataclass(frozen=True)
class Assessment:
    causes: Sequence[Cause] = ()
    findings: Sequence[Finding] = ()
    vouched: frozenset[tuple[str, str, str]] = frozenset()  # the kind, name and host of what passes unevaluated
    replies: Mapping[str, Replies] = field(default_factory=dict)  # by node

    def settles(self, finding: Finding) -> bool:
        """Whether it only says that something was not evaluated, and real queries got through that."""
        hosts = finding.hosts or ("",)
        is_doubt = finding.subject[:1] == ("not-judged",)
        return is_doubt and all((*finding.subject[1:], host) in self.vouched for host in hosts)


def with_replies(inputs: Inputs) -> Inputs:
    """Only with noloop_probe: true do the checks, and so the plan, get to see what was measured."""
    replies = replies_by_node(inputs.measurements)
    hosts = [
        replace(host, probes=replies[host.name])
        if host.name in replies and probe_mode(host.variables) == "true"
        else host
        for host in inputs.hosts
    ]
    return replace(inputs, hosts=hosts) if replies else inputs


def unsent(cluster: Cluster, measurements: Sequence[Measurement]) -> Iterator[Finding]:
    """The operator has asked for a plan that rests on probes, and a node sent none."""
    last = {measured.probe.sender.node: measured for measured in measurements}
    sending = {measured.probe.sender.node for measured in measurements if measured.sent()}
    for node in cluster.nodes.values():
        is_folder = "pods" not in node.snapshot
        if probe_mode(node.variables) == "true" and (is_folder or (node.name in last and node.name not in sending)):
            why = message("not_run.folder") if is_folder else last[node.name].why_not_run
            summary, fix = message("replies.not-sent", why=why), message("replies.not-sent-fix")
            yield Finding("setting-ignored", summary, fix, (node.name,), "warning", ("now",), subject=("noloop_probe",))


def assess(forecast: Forecast, measurements: Sequence[Measurement], known: Sequence[Finding]) -> Assessment:
    """`known` are the findings of the checks."""
    if not measurements:
        return Assessment()
    replies, vouching = replies_by_node(measurements), Vouching(forecast.now.state, measurements)
    causes = [cause for cause in diagnose(measurements) if not _is_told_by_checks(cause, forecast)]
    stale = {host for found in known if found.code == "stale-dns-pod" and found.fixed_by_plan for host in found.hosts}
    findings = [
        replace(
            finding(cause), fixed_by_plan=(cause.kind, cause.hop) == ("name", "dns-pod") and stale >= {*cause.nodes}
        )
        for cause in causes
    ]
    ids = {found.id for found in known}
    findings += [found for found in _checked_with(forecast, replies) if found.id not in ids]
    unevaluated = (found for found in interceptors(forecast) if found.fix)
    return Assessment(
        causes,
        merge(accept(found, forecast.cluster.facts.settings.acceptances) for found in findings),
        frozenset((found.kind, found.name, found.host) for found in unevaluated if vouching.vouches_for(found)),
        replies,
    )


def _is_told_by_checks(cause: Cause, forecast: Forecast) -> bool:
    """With noloop_probe: true, the checks know of dead upstreams, and report those that pods use."""
    probes = [failure.probe for failure in cause.failures if failure.probe.sender.kind != "node"]
    nodes = forecast.now.hosts
    return bool(probes) and all(
        (node := nodes.get(probe.sender.node)) and node.probes.why_dead(probe.server.address, probe.server.port)
        for probe in probes
    )


def _checked_with(forecast: Forecast, replies: Mapping[str, Replies]) -> Iterator[Finding]:
    """The checks once more, as with noloop_probe: true, if the replies show anything that they didn't know."""
    cluster = forecast.cluster
    news = {node.name: replies[node.name] for node in cluster.hosts if node.name in replies and not node.probes}
    if not are_remarkable(news.values()):
        return
    hosts = tuple(replace(node, probes=news.get(node.name, node.probes)) for node in cluster.hosts)
    for _, found in check(Forecast(replace(cluster, hosts=hosts), forecast.installer)):
        if found.evidence == "probed" and found.code in _FROM_REPLIES and "now" in found.moments:
            yield found
