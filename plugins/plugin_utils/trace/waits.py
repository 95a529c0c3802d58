"""Who waits for whom when nothing runs yet."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...module_utils.dns.addresses import is_within
from ...module_utils.formats.resolv_conf import ResolvConf
from ..model.addresses import parse_address, subnet_of
from ..model.cluster import Need, State, Workload
from ..model.findings import Step, listing
from ..model.pod_dns import pod_resolv_conf
from ..model.taints import UNINITIALIZED, can_run, taints_of
from .processes import route

Vertex = str | int  # one of the four below, or the number of a workload
CLUSTER_DNS: Vertex = "cluster DNS"
API: Vertex = "the Kubernetes API"
POD_NETWORK: Vertex = "the pod network"
TAINT: Vertex = "the taint"

_PROVIDES = {"cloud controller": TAINT, "CNI": POD_NETWORK, "API server": API, "control plane": API}


class NameWait(NamedTuple):
    """A workload asks cluster DNS, and nobody else."""

    workload: int
    step: Step
    certain: bool  # false where we see no name that it must look up


class WaitGraph:
    def __init__(self, state: State) -> None:
        self.state = state
        self.workloads = [workload for workload in state.workloads if workload.role != "DNS"]
        self.edges: dict[Vertex, dict[Vertex, Step]] = {}
        self.tainted = state.facts.external_cloud or any(one.role == "cloud controller" for one in self.workloads)
        if state.coredns:
            self._add_pod(CLUSTER_DNS, "CoreDNS", state.coredns.workload)
        for number, workload in enumerate(self.workloads):
            self._add_pod(number, workload.name, workload)
            self._add_provider(number, workload)
        self.name_waits = [wait for number in range(len(self.workloads)) for wait in self._name_wait(number)]
        for wait in self.name_waits:
            if wait.certain:
                self._add(wait.workload, CLUSTER_DNS, *wait.step)

    def successors(self, vertex: Vertex) -> dict[Vertex, Step]:
        return self.edges.get(vertex, {})

    def steps(self, path: list[Vertex]) -> tuple[Step, ...]:
        return tuple(self.edges[one][other] for one, other in pairwise(path))

    def has_initialised_node(self) -> bool:
        """One that can't take CoreDNS, being cordoned, down or reserved, is no help to nodes that still wait."""
        nodes = [taints_of(node.body) for node in self.state.facts.objects.of_kind("Node")]
        initialised = [taints for taints in nodes if all(taint.key != UNINITIALIZED for taint in taints)]
        tolerations = self.state.coredns.workload.tolerations if self.state.coredns else ()
        return any(len(initialised) == len(nodes) or can_run(tolerations, taints) for taints in initialised)

    def _add(self, vertex: Vertex, awaited: Vertex, who: str, does: str) -> None:
        self.edges.setdefault(vertex, {})[awaited] = Step(who, does)

    def _add_pod(self, vertex: Vertex, who: str, workload: Workload) -> None:
        if workload.static:
            return
        if self.tainted and not workload.tolerates_uninitialized:
            self._add(vertex, TAINT, who, f"stays Pending, as it doesn't tolerate the taint {UNINITIALIZED}")
        if not workload.host_network and workload.role != "CNI":
            self._add(vertex, POD_NETWORK, who, "needs the pod network")
        self._add(vertex, API, who, "needs the Kubernetes API")

    def _add_provider(self, number: int, workload: Workload) -> None:
        if workload.role == "proxy":
            self._add(CLUSTER_DNS, number, "CoreDNS's Service", f"has no route until {workload.name} runs")
        elif workload.role == "cloud controller":
            self._add(TAINT, number, str(TAINT), f"stays on every node until {workload.name} lifts it")
        else:
            self._add(
                _PROVIDES[workload.role], number, str(_PROVIDES[workload.role]), f"is down until {workload.name} runs"
            )

    def _name_wait(self, number: int) -> Iterator[NameWait]:
        workload = self.workloads[number]
        if not asks_cluster_dns_only(workload, self.state):
            return
        policy = f"dnsPolicy {workload.dns_policy}{'' if workload.host_network else ', on the pod network'}"
        needs = looked_up(workload, self.state)
        if needs:
            what = listing(f"{need.host} ({need.source})" for need in needs)
        elif workload.role == "cloud controller" and not any(need.source == "auth-url" for need in workload.needs):
            what = "the name of its cloud's API"
        elif workload.role == "cloud controller":
            given = next(need.host for need in workload.needs if need.source == "auth-url")
            does = f"needs no DNS for its auth-url {given}, but asks cluster DNS ({policy}) for any name in the catalog"
            yield NameWait(number, Step(workload.name, does), certain=False)
            return
        else:
            if workload.static and workload.name.startswith(("kube-", "etcd")):
                yield NameWait(number, Step(workload.name, f"asks cluster DNS ({policy}) for any name"), certain=False)
            return
        yield NameWait(number, Step(workload.name, f"asks cluster DNS ({policy}) for {what}"), certain=True)


def asks_cluster_dns_only(workload: Workload, state: State) -> bool:
    network = state.facts.network
    servers = pod_resolv_conf(
        ResolvConf(("the node's",)),
        workload.dns_policy,
        host_network=workload.host_network,
        dns_config=workload.dns_config,
        cluster_dns=network.cluster_dns[:1],
    ).nameservers
    return bool(servers) and all(map(network.serves_dns, servers))


def looked_up(workload: Workload, state: State) -> list[Need]:
    """The names that it needs and that no hosts file gives it."""
    nodes = [node for node in state.hosts if node.member and workload.host in ("", node.name)]
    return [
        need
        for need in workload.needs
        if not parse_address(need.host) and not workload.alias(need.host)
        if not (workload.host_network and all(need.host in node.snapshot["hosts"] for node in nodes))
    ]


def cluster_answer(name: str, state: State) -> tuple[str, tuple[str, ...]] | None:
    """For a name that only the cluster answers: how, and its fixed addresses if any are known."""
    facts, coredns = state.facts, state.coredns
    block = coredns.router.block_for(name, coredns.router.main_port) if coredns else None
    final = route(coredns, name).name if coredns else name
    if block and final in block.hosts and subnet_of(block.hosts[final], facts.network.service_subnets):
        return "CoreDNS's hosts plugin gives it a Service's address", (block.hosts[final],)
    labels = final.removesuffix(f".{facts.domain}").removesuffix(".svc").split(".")
    service = facts.objects.get("Service", labels[0], labels[1]) if len(labels) == 2 else None
    is_api = labels == ["kubernetes", "default"]
    if not (is_within(final, f"svc.{facts.domain}") or final.endswith(".svc") or (service and final == name) or is_api):
        return None
    addresses = service.cluster_ips() if service else ()
    if is_api and not addresses:
        addresses = tuple(str(subnet[1]) for subnet in facts.network.service_subnets[:1])
    return "it is a Service's name" if final == name else f"CoreDNS rewrites it to {final}", addresses
