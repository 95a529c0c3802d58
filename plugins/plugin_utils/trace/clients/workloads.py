"""Every workload as a client, in groups whose queries take the same paths."""

from collections.abc import Callable, Iterable

from ...model.addresses import parse_address
from ...model.cluster import ExpectedRoute, Need, State, Workload
from ...model.messages import message
from ...reading.workloads import every_workload
from .libraries import libraries_of


def client_workloads(state: State) -> list[Workload]:
    """One that the cluster waits for is as the plan and the installer leave it. The DNS servers are no clients."""
    awaited = {workload.object: workload for workload in state.workloads if workload.object}
    found = (awaited.get(own.object, own) if own.object else own for own in every_workload(state.facts.objects))
    return [workload for workload in found if workload.role != "DNS"]


def alike(
    workloads: Iterable[Workload], likeness: Callable[[Workload], object] = lambda _: None
) -> list[list[Workload]]:
    """By their resolver library, by all that it reads, and by `likeness`."""
    groups: dict[object, list[Workload]] = {}
    for workload in workloads:
        settings = workload.host_network, workload.dns_policy, workload.dns_config, workload.host_aliases
        groups.setdefault((workload.namespace, settings, tuple(libraries_of(workload)), likeness(workload)), []).append(
            workload
        )
    return list(groups.values())


def needed_names(workload: Workload, routes: Iterable[ExpectedRoute] = ()) -> list[Need]:
    expected = (Need(route.name, message("expected.source")) for route in routes if route.client == workload.key)
    named = {need.host: need for need in reversed((*workload.host_names, *workload.needs, *expected))}
    return [need for host, need in reversed(named.items()) if host and not parse_address(host)]
