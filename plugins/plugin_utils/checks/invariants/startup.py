"""What must run before what, apart from DNS: a pod needs the API, the pod network, and a node without the taint."""

from collections.abc import Iterator
from enum import Enum

from ...model.cluster import State, Workload
from ...model.hops import Link
from ...model.messages import Decision, Value, message
from ...model.taints import UNINITIALIZED, can_run, taints_of


class Part(Enum):
    CLUSTER_DNS = "cluster DNS"
    API = "API"
    POD_NETWORK = "pod network"
    TAINT = "taint"


class Wait(Decision):
    FOR_TAINT = "startup.for-taint"
    FOR_POD_NETWORK = "startup.for-pod-network"
    FOR_API = "startup.for-api"
    FOR_PROXY = "startup.for-proxy"
    FOR_CLOUD_CONTROLLER = "startup.for-cloud-controller"
    FOR_WORKLOAD = "startup.for-workload"
    NODE_FOR_DNS = "startup.node-for-dns"


Awaited = Part | int  # or the number of a workload


class Startup:
    def __init__(self, state: State) -> None:
        self.state = state
        self.workloads = [workload for workload in state.workloads if workload.role not in ("DNS", "")]
        self._is_tainted = state.facts.external_cloud or any(
            workload.role == "cloud controller" for workload in self.workloads
        )
        self._waits: dict[Awaited, dict[Awaited, Link]] = {}
        if state.coredns:
            self._waits[Part.CLUSTER_DNS] = dict(self._needs_of(state.coredns.title, state.coredns.workload))
        for number, workload in enumerate(self.workloads):
            self._waits[number] = dict(self._needs_of(workload.name, workload))
            part, link = _provided_by(workload)
            self._waits.setdefault(part, {})[number] = link

    def chain(self, start: Awaited, goal: Awaited) -> tuple[Link, ...]:
        """The shortest chain of waits from one to the other, which may be itself. Empty if there is none."""
        chains: list[tuple[Awaited, tuple[Link, ...]]] = [(start, ())]
        seen = {start}
        for waiting, links in chains:
            for awaited, link in self._waits.get(waiting, {}).items():
                if awaited == goal:
                    return (*links, link)
                if awaited not in seen:
                    seen.add(awaited)
                    chains.append((awaited, (*links, link)))
        return ()

    def has_initialised_node(self) -> bool:
        """One that can't take CoreDNS, being cordoned, down or reserved, is no help to nodes that still wait."""
        nodes = [taints_of(node.body) for node in self.state.facts.objects.of_kind("Node")]
        initialised = [taints for taints in nodes if all(taint.key != UNINITIALIZED for taint in taints)]
        tolerations = self.state.coredns.workload.tolerations if self.state.coredns else ()
        return any(len(initialised) == len(nodes) or can_run(tolerations, taints) for taints in initialised)

    def _needs_of(self, who: Value, workload: Workload) -> Iterator[tuple[Awaited, Link]]:
        if workload.static:
            return
        if self._is_tainted and not workload.tolerates_uninitialized:
            yield Part.TAINT, Link(who, message(Wait.FOR_TAINT, taint=UNINITIALIZED))
        if not workload.host_network and workload.role != "CNI":
            yield Part.POD_NETWORK, Link(who, message(Wait.FOR_POD_NETWORK))
        yield Part.API, Link(who, message(Wait.FOR_API))


def waits_for(wait: Wait, links: tuple[Link, ...]) -> bool:
    return any(link.does.key == wait.value for link in links)


def _provided_by(workload: Workload) -> tuple[Part, Link]:
    name = workload.name
    if workload.role == "proxy":
        return Part.CLUSTER_DNS, Link(message("startup.dns-service"), message(Wait.FOR_PROXY, workload=name))
    if workload.role == "cloud controller":
        return Part.TAINT, Link(message("startup.taint"), message(Wait.FOR_CLOUD_CONTROLLER, workload=name))
    if workload.role == "CNI":
        return Part.POD_NETWORK, Link(message("startup.pod-network"), message(Wait.FOR_WORKLOAD, workload=name))
    return Part.API, Link(message("startup.api"), message(Wait.FOR_WORKLOAD, workload=name))
