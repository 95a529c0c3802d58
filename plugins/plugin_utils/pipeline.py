"""From all that was gathered to findings and a plan: model, check, plan, check again."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

from ..module_utils.kube.objects import JOURNAL
from ..module_utils.node.snapshot import Snapshot
from .checks.gaps import gaps_in
from .checks.invariants import down
from .checks.lints.wishes import unmet_wishes
from .checks.policies.blocked import is_a_workloads_own
from .checks.registry import check
from .installers.registry import INSTALLERS
from .model.advice import Proposal
from .model.cluster import Node
from .model.errors import InvalidInput
from .model.findings import Finding, in_order, merge
from .model.inputs import Inputs
from .model.installer import Installer
from .model.measurements import Probe
from .model.messages import message
from .model.selectors import accept
from .planner import steps, unread_nodes
from .planner.advice import with_tried_advice
from .planner.aftermath import inputs_after
from .planner.delivery import Delivery, deliver
from .planner.draft import Draft
from .probes import choosing
from .probes.assessment import Assessment, assess, unsent, with_replies
from .reading.cluster import read_cluster, read_objects
from .reading.nodes import read_node
from .reading.stand_ins import ANY_NODE
from .trace.clients.client import clients_named
from .trace.forecast import Forecast
from .trace.topology import Topology

_ONLY_WITH_PLAN = ("unshadow-limit", "nameserver-limit", "search-list")
NO_NODE = Finding(
    "not-inspected",
    message("pipeline.no-node"),
    message("pipeline.no-node-fix"),
    severity="warning",
    moments=("now",),
    subject=("no-node",),
)


@dataclass(frozen=True)
class Planning:
    found: Forecast  # without the plan, and with any exported inventory
    draft: Draft
    delivery: Delivery
    proposals: tuple[Proposal, ...] = ()  # new objects that are left to the operator

    @cached_property
    def observed(self) -> Topology:
        """`found.now`, in which a DNS server with no ready pod answers nothing."""
        return down.observed(self.found.now)

    @property
    def has_work(self) -> bool:
        """Whether a repair would change anything, finish an earlier one, or serve the installer's run after it."""
        cluster = self.found.cluster
        journal = cluster.facts.objects.get("ConfigMap", JOURNAL["name"])
        return bool(
            self.delivery.objects
            or self.draft.idle
            or any(change.edits or change.static_pod_edits or change.restart for change in self.delivery.nodes.values())
            or any(node.snapshot["unfinished"] for node in cluster.hosts)
            or (journal and journal.data("unfinished") == "true")
            or self.found.installer.playbook
        )


@dataclass(frozen=True)
class Result:
    inputs: Inputs
    findings: list[Finding]
    planning: Planning | None = None  # None if the input was not understood
    advised: frozenset[str] = frozenset()  # the ids of the errors that hold up no other repair
    assessment: Assessment = field(default_factory=Assessment)

    @property
    def reported(self) -> list[Finding]:
        """With the findings of real queries. Those are not in `findings`, so that they hold up no repair."""
        return in_order([*self.findings, *self.assessment.findings]) if self.assessment.findings else self.findings

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fatal]

    @cached_property
    def refused(self) -> bool:
        """An outage or a node that can't be reached holds nothing up. It fails a run that has nothing else to do."""
        errors = [
            finding
            for finding in self.errors
            if not (finding.id in self.advised and self.planning and self.planning.has_work)
        ]
        if self.planning and {(finding.code, finding.fixed_by_plan) for finding in self.errors} == {(down.DOWN, False)}:
            return down.crashes(self.planning.found.now.state) and not self.planning.has_work
        return any(not finding.fixed_by_plan and finding.code != down.DOWN for finding in errors)

    @cached_property
    def _next_errors(self) -> list[Finding]:
        """Those that the next audit will find, once noloop.dns has applied its part of the plan."""
        findings = self.findings
        if self.planning and not self.refused:
            after = inputs_after(self.inputs, self.planning.draft, self.planning.delivery)
            if after is not self.inputs:
                findings = _audited(after, self.planning.found)
                findings = down.outlasting(self.planning.found.now.state, self.findings, findings) + findings
        return [finding for finding in findings if finding.fatal]

    @property
    def remaining(self) -> list[Finding]:
        return [finding for finding in self._next_errors if "now" in finding.moments]

    @property
    def fixed(self) -> list[Finding]:
        """The errors that are gone by then. If a new error has the same code, the fault may only have moved."""
        before, after = {finding.id for finding in self.errors}, {finding.id for finding in self._next_errors}
        doubted = {finding.code for finding in self._next_errors if finding.id not in before}
        return [
            finding
            for finding in self.errors
            if finding.fixed_by_plan and finding.id not in after and finding.code not in doubted
        ]


@contextmanager
def collector_paused() -> Iterator[None]:
    """The paths are many small objects that live to the end. Searching them for garbage finds little."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # with the next line, this makes them all old, so that enabling starts no search either
        gc.unfreeze()
        if was_enabled:
            gc.enable()


@collector_paused()
def probes_for(inputs: Inputs, question: tuple[str, str] | None = None) -> dict[str, list[Probe]]:
    """The real queries for each host to send: those of an audit, or those for a name and its client.

    None for input that is not understood, which `run` reports.
    """
    try:
        found = _as_found(inputs) if inputs.hosts else None
        if found is None:
            return {}
        cluster, topology = found.cluster, down.observed(found.now)
        if question is None:
            return choosing.for_audit(cluster, topology)
        return choosing.for_name(
            cluster, topology, question[0], clients_named(question[1], topology.state, "noloop_from")
        )
    except InvalidInput:
        return {}


@collector_paused()
def observed(inputs: Inputs) -> Topology | None:
    """The cluster as it is now. None, or InvalidInput, for input that is not understood."""
    found = _as_found(inputs)
    return down.observed(found.now) if found else None


def _as_found(inputs: Inputs) -> Forecast | None:
    nodes = [
        read_node(host, host.snapshot, INSTALLERS)
        for host in inputs.hosts
        if host.snapshot and _is_whole(host.snapshot)
    ]
    if inputs.problems or (inputs.hosts and not any(node.member for node in nodes)):
        return None
    cluster = read_cluster(inputs, nodes, read_objects(inputs, nodes), INSTALLERS)
    return Forecast(cluster, cast(Installer, cluster.facts.installer))


def _is_whole(snapshot: Snapshot) -> bool:
    return not any(problem["kind"] == "unreadable" for problem in snapshot["problems"])


@collector_paused()
def run(inputs: Inputs) -> Result:
    inputs = with_replies(inputs)
    problems = [problem.finding() for problem in inputs.problems]
    gaps = gaps_in(inputs, INSTALLERS)
    nodes = []
    for host in inputs.hosts:
        if host.snapshot and _is_whole(host.snapshot):
            try:
                nodes.append(read_node(host, host.snapshot, INSTALLERS))
            except InvalidInput as error:
                problems.append(error.finding(host.name))
    if not inputs.hosts and (inputs.manifests or inputs.live):
        gaps.append(NO_NODE)
    elif not inputs.hosts and not problems:
        problems.append(InvalidInput(message("input.no-host"), message("input.no-host-fix")).finding())
    if problems or (inputs.hosts and not any(node.member for node in nodes)):
        return Result(inputs, merge([*problems, *gaps]))
    try:
        return _planned(inputs, nodes, gaps)
    except InvalidInput as error:
        return Result(inputs, merge([error.finding(), *gaps]))


def _planned(inputs: Inputs, nodes: list[Node], gaps: list[Finding]) -> Result:
    objects = read_objects(inputs, nodes)
    cluster = read_cluster(inputs, nodes, objects, INSTALLERS)
    gaps = [gap for gap in gaps if not (gap is NO_NODE and cluster.shown)]
    installer = cast(Installer, cluster.facts.installer)  # the model knows only its traits
    own = [replace(node, variables=node.variables.without_exported()) for node in nodes]
    if all(mine.variables is node.variables for mine, node in zip(own, nodes, strict=True)):
        draft = Draft(cluster, installer)
        found, verdict = draft.found, draft.first_verdict
    else:  # findings are about the inventory as it stands, but the plan is derived without the exported variables
        plain = replace(inputs, variables=inputs.variables.without_exported())
        draft = Draft(read_cluster(plain, own, objects, INSTALLERS), installer, inputs.variables)
        found = Forecast(cluster, installer)
        verdict = check(found)
    steps.complete(draft)
    delivery = unread_nodes.with_static_pods(draft, deliver(draft))
    findings = _with_prospects([finding for _, finding in verdict], draft.findings)
    findings = with_tried_advice(findings, [*found.topologies, *draft.forecast.topologies])
    passed_over = unread_nodes.unchecked_pools(cluster, INSTALLERS)
    outages = down.check_down(found.now, findings)
    assessment = assess(found, inputs.measurements, findings)
    findings = [finding for finding in findings if not assessment.settles(finding)]
    others = (*unsent(cluster, inputs.measurements), *outages, *gaps, *passed_over, *draft.notices)
    findings += [accept(finding, cluster.facts.settings.acceptances) for finding in others]
    findings += list(unmet_wishes(cluster, [*findings, *assessment.findings]))
    findings, advice = unread_nodes.advised(cluster, findings)
    merged = _merged(findings)
    advised = unread_nodes.only_advice(merged, findings, advice)
    advised |= {finding.id for _, finding in verdict if is_a_workloads_own(finding)}
    proposals = tuple(proposal for finding in merged if finding.accepted is None for proposal in finding.proposals)
    return Result(inputs, merged, Planning(found, draft, delivery, proposals), advised, assessment)


@collector_paused()
def _audited(inputs: Inputs, before: Forecast) -> list[Finding]:
    """Only the nodes that differ are read again."""
    known = {node.name: node for node in before.cluster.hosts if node.read}
    nodes = [
        known[host.name] if host.snapshot is known[host.name].snapshot else read_node(host, host.snapshot, INSTALLERS)
        for host in inputs.hosts
        if host.snapshot and host.name in known
    ]
    cluster = read_cluster(inputs, nodes, read_objects(inputs, nodes), INSTALLERS)
    return _merged(finding for _, finding in check(Forecast(cluster, before.installer)))


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    """A stand-in is no host to blame."""
    return merge(replace(finding, hosts=()) if ANY_NODE in finding.hosts else finding for finding in findings)


def _with_prospects(found: list[Finding], remaining: list[Finding]) -> list[Finding]:
    """Mark what the plan fixes, and add what stands in its way."""
    left = {(finding.code, host) for finding in remaining if finding.fatal for host in finding.hosts or ("",)}
    moved = {(finding.code, *finding.subject[:1]) for finding in remaining if finding.fatal}
    warned = {finding.entry for finding in remaining}

    def is_fixed(finding: Finding) -> bool:
        if not finding.fatal:
            return finding.accepted is None and finding.entry not in warned
        if not finding.hosts and (finding.code, *finding.subject[:1]) in moved:
            return False  # the same object has the same fault in another way
        return all((finding.code, host) not in left for host in finding.hosts or ("",))

    marked = [replace(finding, fixed_by_plan=is_fixed(finding)) for finding in found]
    told = {(finding.entry, finding.hosts) for finding in found}
    news = (finding for finding in remaining if finding.severity == "error" or finding.code in _ONLY_WITH_PLAN)
    return marked + [finding for finding in news if (finding.entry, finding.hosts) not in told]
