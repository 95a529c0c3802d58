"""What the collection must know about an installer. The defaults suit one that leaves a running cluster alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ...module_utils.repair.edit import Edit
from ..model.addresses import Network, Subnet, subnet_of
from ..model.cluster import Cluster, DnsServer, Facts, KubeletFile, Need, Node, State, Workload
from ..model.errors import InvalidInput
from ..model.names import host_of
from ..model.objects import SYSTEM, KubeObject
from ..model.plan import Plan
from ..model.variables import EXPORTED, Variables, parse_subnets
from ..reading.servers import Program
from ..reading.workloads import needs_of
from . import stock

if TYPE_CHECKING:
    from ..planner.draft import Draft

API_SERVER = f"{SYSTEM}/kube-apiserver"
OCCM = f"{SYSTEM}/openstack-cloud-controller-manager"
KEPT_MARK = "# The upstreams here were set by hand.\n# noloop.dns keeps them."
# Each with the variable that switches it on.
API_SERVER_URLS = {
    "kube_oidc_url": "kube_oidc_auth",
    "kube_webhook_token_auth_url": "kube_webhook_token_auth",
    "kube_webhook_authorization_url": "kube_webhook_authorization",
    "audit_webhook_server_url": "kubernetes_audit_webhook",
}


@dataclass(frozen=True)
class Found:
    """What the nodes and the cluster say about its addresses."""

    service_subnets: tuple[Subnet, ...] = ()
    pod_subnets: tuple[Subnet, ...] = ()
    cluster_dns: tuple[str, ...] = ()
    node_cache: tuple[str, ...] = ()


@dataclass(frozen=True)
class ObjectChange:
    """A merge patch for one object."""

    role: str
    api_version: str
    kind: str
    key: str
    patch: dict[str, Any]
    object: KubeObject | None = field(default=None, compare=False)  # None if it is to be created, or wasn't read
    owner: str = ""  # who would put the old value back


class Installer:
    name = ""
    service_subnet = "10.96.0.0/12"
    pod_subnet = ""
    resets_stock_corefile = False  # at an upgrade, if it takes the Corefile for its own
    patches_control_plane = True
    forwards_are_fixed = False  # its Corefile's forward can't be changed for good
    variables: tuple[str, ...] = ()  # those that only this installer reads

    def network(self, variables: Variables, found: Found) -> Network:
        services = subnets(variables, "kube_service_addresses") or found.service_subnets
        given_pods = subnets(variables, "kube_pods_subnet") or found.pod_subnets
        given = given_pods + services  # a default says nothing about the families, where a subnet is known
        default = parse_subnets([self.service_subnet], self.name)
        if not services and (not found.cluster_dns or any(subnet_of(one, default) for one in found.cluster_dns)):
            services = default
        pods = given_pods or parse_subnets(self.pod_subnet.split(), "")
        cluster_dns = found.cluster_dns or variables_dns(variables) or (nth(services[0], 10),)
        cache = found.node_cache
        if variables.boolean("enable_nodelocaldns"):
            cache = variables.addresses("nodelocaldns_ip") or cache or ("169.254.25.10",)
        return Network(cluster_dns, cache, services, pods, families(variables, given or pods + services, cluster_dns))

    def stock_corefiles(self, facts: Facts, plan: Plan) -> dict[Program, str]:
        """The servers that it deploys."""
        corefiles: dict[Program, str] = {"coredns": stock.kubeadm(facts.domain)}
        if facts.network.node_cache:
            corefiles["node-cache"] = stock.node_cache(facts.domain, facts.network)
        return corefiles

    def expected_workloads(self, facts: Facts, nodes: Sequence[Node]) -> list[Workload]:
        """Those that its settings describe, where the cluster doesn't show them."""
        return []

    def servers(self, cluster: Cluster, plan: Plan) -> list[DnsServer]:
        return [
            replace(server, text=plan.corefiles[server.key]) if server.key in plan.corefiles else server
            for server in cluster.servers
        ]

    def predict(self, cluster: Cluster, now: State, plan: Plan) -> list[State]:
        """The cluster after its next run. The first state is the main one."""
        hosts = []
        for node in now.hosts:
            choice = plan.files.get(node.name)
            kubelet = KubeletFile(choice.path, "the plan") if choice else self.next_file(cluster, node, plan)
            hosts.append(replace(node, kubelet=kubelet) if node.member and kubelet != node.kubelet else node)
        return [replace(now, moment="installed", hosts=tuple(hosts))]

    def next_file(self, cluster: Cluster, node: Node, plan: Plan) -> KubeletFile:
        raise NotImplementedError

    def rendered_from_ours(self, facts: Facts, servers: Sequence[DnsServer]) -> bool:
        """Whether the upstreams in these Corefiles, which bear no mark, came from a variable that we gave it."""
        return False

    def start(self, draft: Draft) -> None:
        """Set aside what an earlier run left, so that it is derived again."""

    def cure_together(self, draft: Draft) -> None:
        """Cure what one setting for the whole cluster can, before any node is changed."""

    def finish(self, draft: Draft) -> None:
        """Turn the plan into its own settings."""

    def search_domains(self, node: Node) -> tuple[str, ...]:
        """Those that it adds to a host's files, and so to pods. Our own file must have them too."""
        return ()

    def air_gap_servers(self, facts: Facts) -> tuple[str, ...]:
        """What the kubelet's file must hold for CoreDNS to start, though it is never asked."""
        return ()

    def kubelet_edits(self, cluster: Cluster, node: Node, path: str, plan: Plan) -> list[Edit]:
        raise NotImplementedError

    def control_plane_edits(self, node: Node, workload: Workload) -> list[Edit]:
        """What keeps a static pod's change through an upgrade."""
        return []

    def service(self, node: Node) -> str:
        return "kubelet" if node.deployed else ""

    def corefile_changes(self, cluster: Cluster, server: DnsServer, text: str) -> list[ObjectChange]:
        owner = server.config_map.owner if server.config_map else ""
        return [
            ObjectChange(
                "coredns", "v1", "ConfigMap", server.key, {"data": {"Corefile": text}}, server.config_map, owner
            )
        ]

    def other_changes(self, cluster: Cluster, plan: Plan) -> list[ObjectChange]:
        return []

    def ignored(self, cluster: Cluster) -> Iterator[tuple[str, str, str]]:
        """The host or "", what has no effect and why, and what to do."""
        for node in cluster.nodes.values():
            if "kube_resolv_conf" in node.variables.values:
                yield (
                    node.name,
                    f"kube_resolv_conf has no effect under {self.name}.",
                    "Remove it: the plan picks the file.",
                )


def carries_operators_pin(variables: Variables) -> bool:
    """Whether the exported upstreams were taken over from a forward that the operator wrote."""
    return any(name.startswith(EXPORTED) and KEPT_MARK in str(value) for name, value in variables.values.items())


def api_server(source: str, flags: Sequence[tuple[str, str]]) -> Workload:
    needs = tuple(need for name, value in flags for need in needs_of(name, value))
    return Workload(API_SERVER, "API server", source, host_network=True, needs=needs, static=True)


def named_in(variables: Variables, name: str, source: str = "") -> tuple[Need, ...]:
    host = "" if name in variables.broken else host_of(variables.text(name))
    return (Need(host, source or name),) if host else ()


def api_server_needs(variables: Variables) -> tuple[Need, ...]:
    urls = [name for name, switch in API_SERVER_URLS.items() if variables.boolean(switch, True)]
    return tuple(need for name in urls for need in named_in(variables, name))


def keystone(variables: Variables) -> tuple[Need, ...]:
    return named_in(variables, "external_openstack_auth_url", "auth-url")


def subnets(variables: Variables, name: str) -> tuple[Subnet, ...]:
    """With its IPv6 twin, where that stack is on."""
    ipv4 = variables.subnets(name) if variables.boolean("ipv4_stack", True) else ()
    return ipv4 + (variables.subnets(f"{name}_ipv6") if has_ipv6(variables) else ())


def has_ipv6(variables: Variables) -> bool:
    return variables.boolean("ipv6_stack", variables.boolean("enable_dual_stack_networks"))


def families(variables: Variables, known: tuple[Subnet, ...], cluster_dns: tuple[str, ...]) -> tuple[int, ...]:
    found = {subnet.version for subnet in known} or {6 if ":" in address else 4 for address in cluster_dns}
    found |= {6} if has_ipv6(variables) else set()
    return tuple(sorted(found if variables.boolean("ipv4_stack", True) else found - {4}))


def variables_dns(variables: Variables, name: str = "skydns_server") -> tuple[str, ...]:
    """Kubespray's sample inventory derives it from role variables that only Kubespray has."""
    return () if name in variables.broken else variables.addresses(name)


def nth(subnet: Subnet, number: int) -> str:
    if number >= subnet.num_addresses:
        raise InvalidInput(f"The service subnet {subnet} (kube_service_addresses) is too small for a DNS Service.")
    return str(subnet[number])
