"""Policies that let the stopped queries through. Each is added to a copy of the cluster and traced, never applied."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....module_utils.formats.resolv_conf import candidates
from ...model.advice import Proposal
from ...model.cluster import State
from ...model.objects import KubeObject, Objects
from ...trace.clients.client import ORDINARY_POD, POD, pods_of
from ...trace.clients.workloads import needed_names
from ...trace.policies.openings import Body, object_name, opening
from ...trace.policies.rules import is_folder
from ...trace.policies.verdicts import Filter, Verdict
from ...trace.topology import Topology
from .survey import Stop, stops_of

_ROUNDS = 4  # behind one policy there may be another: a client's egress, its names, the server's ingress


def file_for(verdict: Verdict) -> str:
    """One for each policy that is to blame."""
    found = verdict.policy.object if verdict.policy else None
    name = "-".join(filter(None, (found.given_namespace, found.name))) if found else "cilium"
    return f"changes/{object_name(f'allow-dns-{name}')}.yaml"


def proposals(topology: Topology, cases: Sequence[Sequence[Stop]]) -> list[tuple[Proposal, ...]]:
    """For each case: the stops of one workload or server. Empty where no policy helps.

    Allowing policies only add up, so one copy of the cluster tries those of all cases.
    """
    for_all = any(case[0].client is ORDINARY_POD for case in cases)
    verdicts = [[stop.verdict for stop in case] for case in cases]
    bodies: dict[int, list[tuple[Body, str]]] = {}
    waiting, passed = list(range(len(cases))), set()
    for _ in range(_ROUNDS):
        waiting = [number for number in waiting if all(v.decision is not Filter.DENIES for v in verdicts[number])]
        if not waiting:
            break
        bodies |= {number: list(_openings(topology, cases[number], verdicts[number], for_all)) for number in waiting}
        trial = Topology(_with(topology.state, [pair for own in bodies.values() for pair in own]))
        for number in waiting:
            left = list(_still_stopped(trial, cases[number]))
            verdicts[number] += left
            passed |= set() if left else {number}
        waiting = [number for number in waiting if number not in passed]
    return [
        tuple(Proposal(file_for(case[0].verdict), json.dumps(body)) for body, _ in bodies[number])
        if number in passed
        else ()
        for number, case in enumerate(cases)
    ]


def _openings(
    topology: Topology, case: Sequence[Stop], verdicts: list[Verdict], for_all: bool
) -> Iterator[tuple[Body, str]]:
    """Each with the home of the pods that it selects."""
    gates, workload = topology.gates, next(iter(case[0].workloads), None)
    names: list[str] = []
    if workload and any(verdict.decision is Filter.REFUSES for verdict in verdicts):
        nodes = (node for node, _ in topology.alike if node.kubelet)
        confs = dict.fromkeys(pods_of(workload).resolv_conf(node, topology.state) for node in nodes)
        needs = needed_names(workload, topology.state.facts.settings.routes)
        names = [name for need in needs for conf in confs for name in candidates(need.host, conf)]
    groups: dict[object, list[Verdict]] = {}
    for verdict in verdicts:
        if workload and verdict.flow.source.kind == "pod":  # the trace had another of its group
            verdict = verdict._replace(flow=verdict.flow._replace(source=gates.peers.pods(workload)))
        groups.setdefault((verdict.direction, verdict.flow.target.kind == "api"), []).append(verdict)
    for group in groups.values():
        body = opening(group, gates.enforcement.is_cilium, list(dict.fromkeys(names)), for_all)
        yield body, group[0].flow.ends(group[0].direction)[0].home


def _with(state: State, bodies: list[tuple[Body, str]]) -> State:
    objects = state.facts.objects
    distinct = {(home, json.dumps(body)): body for body, home in bodies}
    added = (
        KubeObject(body, f"{home}proposed" if is_folder(home) else "proposed") for (home, _), body in distinct.items()
    )
    return replace(state, facts=replace(state.facts, objects=Objects([*added, *objects.every_copy], objects.live)))


def _still_stopped(trial: Topology, case: Sequence[Stop]) -> Iterator[Verdict]:
    """A DNS server may have other faults, which have cases of their own."""
    first = case[0]
    client = replace(first.client, workload=first.workloads[0]) if first.workloads else first.client
    for name in dict.fromkeys(stop.name for stop in case):
        for verdict in (stop.verdict for stop in stops_of(trial, client, name)):
            if client is not POD or kind_of_stop(verdict) == kind_of_stop(first.verdict):
                yield verdict


def kind_of_stop(verdict: Verdict) -> tuple[str, ...]:
    """Equal for the stops of a DNS server that one finding tells."""
    sender = verdict.flow.source.workload
    return sender.key if sender else "", verdict.direction, "api" if verdict.flow.target.kind == "api" else "dns"
