"""Try the edit that a finding's fix names, as a plan is tried. One that fails is not printed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from ...module_utils.formats.corefile import edits
from ...module_utils.formats.corefile.parser import Directive, Server, Span
from ..checks.registry import check_state
from ..model.advice import AddLine, AddZones, Edit, PinName, ReplaceWord, SetDnsPolicy, SetKubelets
from ..model.cluster import DnsServer, Node, State, Workload, Zone
from ..model.errors import InvalidInput
from ..model.findings import Finding
from ..model.messages import message
from ..model.plan import with_alias
from ..reading.settings import ZONE_VARIABLES
from ..trace.clients.client import clients_named
from ..trace.topology import Topology
from .declared import differences, zones

_Item = TypeVar("_Item", Server, Directive)


def with_tried_advice(findings: Sequence[Finding], topologies: Sequence[Topology]) -> list[Finding]:
    """Each edit is tried on the first of the topologies that has its finding."""
    remaining = {finding.id for finding in findings if not finding.fixed_by_plan}

    @cache
    def before(topology: Topology) -> dict[tuple[str, Edit], Finding]:
        return {(found.id, found.advice[0].edit): found for found in check_state(topology) if found.advice}

    @cache
    def faults_after(topology: Topology, edit: Edit, finding_id: str) -> list[Finding]:
        """The finding itself if it is still there, and the errors that are new."""
        errors = {found.id for found in check_state(topology) if found.severity == "error"}
        try:
            after = check_state(Topology(applied(edit, topology.state)))
        except InvalidInput as error:
            after = [error.finding()]
        return [new for new in after if new.id == finding_id or (new.severity == "error" and new.id not in errors)]

    def tried(finding: Finding) -> Finding:
        topology = next(found for found in topologies if (finding.id, finding.advice[0].edit) in before(found))
        for advice in finding.advice:
            if not faults_after(topology, advice.edit, finding.id):
                return replace(finding, fix=advice.text, advice=(advice,))
        fault = faults_after(topology, finding.advice[0].edit, finding.id)[0]
        if finding.fixed_by_plan and fault.id not in remaining:  # the plan has passed as a whole
            fix = message("advice.with-the-plan", fix=finding.fix, code=fault.code)
        elif fault.id == finding.id:
            fix = message("advice.no-effect")
        else:
            fix = message("advice.new-fault", code=fault.code, summary=fault.summary)
        return replace(finding, fix=fix, advice=())

    return [tried(finding) if finding.advice else finding for finding in findings]


def applied(edit: Edit, state: State) -> State:
    if isinstance(edit, SetKubelets):
        return replace(state, hosts=tuple(_with_kubelet(node, edit) for node in state.hosts))
    if not isinstance(edit, (SetDnsPolicy, PinName)):
        return replace(state, servers=tuple(_with_corefile(server, edit) for server in state.servers))
    servers = tuple(replace(server, workload=_with_spec(server.workload, edit)) for server in state.servers)
    workloads = list(state.workloads)
    if all(workload.key != edit.workload for workload in (*workloads, *(server.workload for server in servers))):
        workloads += [client.workload for client in clients_named(edit.workload, state, "") if client.workload]
    return replace(state, servers=servers, workloads=tuple(_with_spec(workload, edit) for workload in workloads))


def _with_kubelet(node: Node, edit: SetKubelets) -> Node:
    setup = node.setup
    if (setup.cluster_dns, setup.domain) != edit.found:
        return node
    setup = replace(setup, cluster_dns=edit.cluster_dns or setup.cluster_dns, domain=edit.domain or setup.domain)
    return replace(node, setup=setup)


def _with_spec(workload: Workload, edit: SetDnsPolicy | PinName) -> Workload:
    if workload.key != edit.workload:
        return workload
    if isinstance(edit, SetDnsPolicy):
        return replace(workload, dns_policy=edit.policy)
    return replace(workload, host_aliases=with_alias(workload, edit.name, edit.address))


def _with_corefile(server: DnsServer, edit: AddZones | AddLine | ReplaceWord) -> DnsServer:
    if isinstance(edit, AddZones):
        wanted = [zones.Wanted(Zone(*entry), ZONE_VARIABLES[server.program]) for entry in edit.entries]
        return differences.applied(
            server, list(zones.differences(server, wanted if server.key in edit.servers else ()))
        )
    if server.key != edit.server:
        return server
    file = (edit.directive if isinstance(edit, ReplaceWord) else edit.parent).origin
    text = server.imports[file] if file else server.text
    if isinstance(edit, ReplaceWord):
        word = edit.directive.span.words[edit.place]
        text = text[: word.start] + edit.word + text[word.end :]
    elif isinstance(edit.parent, Server):
        text = edits.add_directive(text, _in_its_own_file(edit.parent), [" ".join(edit.words)])
    else:
        text = edits.add_child(text, _in_its_own_file(edit.parent), edit.words)
    return replace(server, imports={**server.imports, file: text}) if file else replace(server, text=text)


def _in_its_own_file(item: _Item) -> _Item:
    """A plan never edits an imported file, but advice may name an edit there."""
    span = item.span
    opening, closing = (brace and brace._replace(origin="") for brace in (span.opening, span.closing))
    return replace(item, span=Span(tuple(word._replace(origin="") for word in span.words), opening, closing))
