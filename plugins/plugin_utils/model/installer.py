"""The interface of an installer. The defaults suit one that leaves a running cluster alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils.node.snapshot import Snapshot
from ...module_utils.paths import ADMIN_KUBECONFIGS
from ...module_utils.repair.protocol import Edit
from . import stock
from .addresses import Network, subnet_of
from .cluster import Cluster, Declared, DnsServer, Facts, File, KubeletFile, KubeletSetup, Node, State, Workload
from .findings import Finding
from .messages import Message, Source, Value, message
from .networks import Found, families, nth, subnets, variables_dns
from .objects import KubeObject, Objects
from .plan import ObjectChange, Plan
from .traits import Traits
from .variables import Variables, parse_subnets


@dataclass(frozen=True)
class WrittenChange(ObjectChange):
    """A change that is no merge patch, so it brings its own file for changes/. Its `patch` is only for the report."""

    text: str = ""


def setting_ignored(key: str, name: str, *hosts: str, **values: Value) -> Finding:
    """For the variable `name`, with the texts `key` and `key`-fix."""
    summary, fix = (message(text, name=name, **values) for text in (key, f"{key}-fix"))
    return Finding("setting-ignored", summary, fix, hosts, "warning", ("installed",), subject=(name, key))


def not_read(summary: Message, fix: Message, *subject: str) -> Finding:
    return Finding("not-inspected", summary, fix, severity="warning", moments=("now",), subject=subject)


class Detection(Traits):
    """What it reads from a node's snapshot, the inventory and the objects."""

    service_subnet = "10.96.0.0/12"
    pod_subnet = ""
    variables: tuple[str, ...] = ()  # those that only this installer reads
    domain_variables: tuple[str, ...] = ("dns_domain",)
    domain_setting: Source = message("model.cluster-domain")  # what a node calls it
    admin_kubeconfig = ADMIN_KUBECONFIGS["kubeadm"]
    generated_files: Mapping[str, File] = {}  # resolv.conf files that it makes up, by path

    def recognises(self, snapshot: Snapshot) -> bool:
        return False

    def shown_by(self, objects: Objects, installers: Sequence["Installer"]) -> "Installer | None":
        """Where no node was read: the installer that the objects point to, if it can tell."""
        return None

    def planned_nodes(self, objects: Objects, variables: Variables) -> list[Node]:
        """Those that its objects describe, whether or not they exist yet."""
        return []

    def read_setup(self, snapshot: Snapshot, files: Mapping[str, File]) -> KubeletSetup:
        """Of a node that it recognises."""
        raise NotImplementedError

    def with_objects(self, node: Node, objects: Objects) -> Node:
        """The node, with what only the cluster's objects tell of its set-up."""
        return node

    def declared(self, objects: Objects) -> Declared | None:
        """Every installer is asked, since one may build on another."""
        return None

    def substance(self, found: KubeObject) -> list[str]:
        """Of an object of its own that differs from node to node: the values that must not."""
        return []

    def files_named(self, variables: Variables, objects: Objects) -> list[str]:
        """Those that it may give a kubelet, so that they are read with the node."""
        return []

    def network(self, variables: Variables, found: Found) -> Network:
        services = subnets(variables, "kube_service_addresses") or found.service_subnets
        given_pods = subnets(variables, "kube_pods_subnet") or found.pod_subnets
        given = given_pods + services  # a default says nothing about the families, where a subnet is known
        default = parse_subnets([self.service_subnet], self.name)
        if not services and (
            not found.cluster_dns or any(subnet_of(address, default) for address in found.cluster_dns)
        ):
            services = default
        pods = given_pods or parse_subnets(self.pod_subnet.split(), "")
        cluster_dns = found.cluster_dns or variables_dns(variables) or (nth(services[0], 10),)
        cache = found.node_cache
        if variables.boolean("enable_nodelocaldns"):
            cache = variables.addresses("nodelocaldns_ip") or cache or ("169.254.25.10",)
        return Network(cluster_dns, cache, services, pods, families(variables, given or pods + services, cluster_dns))


class Prediction(Traits):
    """What its next run will do."""

    def stock_corefiles(self, facts: Facts, plan: Plan) -> stock.Corefiles:
        """The servers that it deploys."""
        corefiles: stock.Corefiles = {"coredns": stock.coredns(facts.domain)}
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
            if not (node.member and node.read):
                hosts.append(node)
                continue
            choice = plan.files.get(node.name)
            kubelet = KubeletFile(choice.path, message("model.plan")) if choice else self.next_file(cluster, node, plan)
            hosts.append(replace(node, kubelet=kubelet) if kubelet != node.kubelet else node)
        return [replace(now, moment="installed", hosts=tuple(hosts))]

    def next_file(self, cluster: Cluster, node: Node, plan: Plan) -> KubeletFile:
        raise NotImplementedError

    def rendered_from_plan(self, facts: Facts, servers: Sequence[DnsServer]) -> bool:
        """Whether the upstreams in these Corefiles, which bear no mark, came from an earlier plan's variable."""
        return False

    def search_domains(self, node: Node) -> tuple[str, ...]:
        """Those that it adds to a host's files, and so to pods. The file that noloop.dns writes needs them too."""
        return ()

    def air_gap_servers(self, facts: Facts) -> tuple[str, ...]:
        """What the kubelet's resolvConf file must hold for CoreDNS to start, though it is never asked."""
        return ()

    def unread(self, cluster: Cluster) -> Iterator[Finding]:
        """What it builds on and this run was not given."""
        return iter(())

    def ignored(self, cluster: Cluster) -> Iterator[Finding]:
        """The operator's settings that have no effect under it."""
        for node in cluster.nodes.values():
            if "kube_resolv_conf" in node.variables.values:
                yield setting_ignored(
                    "installers.resolv-conf-unused", "kube_resolv_conf", node.name, installer=self.name
                )


class Fixes(Traits):
    """Where each change of a plan must go, so that it lasts."""

    def kubelet_edits(self, cluster: Cluster, node: Node, path: str, plan: Plan) -> list[Edit]:
        raise NotImplementedError

    def after_write(self, snapshot: Snapshot, edit: Edit) -> Snapshot:
        """As the node will be read once this file is written."""
        return snapshot

    def control_plane_edits(self, node: Node, workload: Workload) -> list[Edit]:
        """What keeps a static pod's change through an upgrade."""
        return []

    def service(self, node: Node) -> str:
        return "kubelet" if node.deployed else ""

    def corefile_changes(self, cluster: Cluster, server: DnsServer, text: str) -> list[ObjectChange]:
        if text == server.text:
            return []
        found, patch = server.config_map, {"data": {"Corefile": text}}
        return [ObjectChange("coredns", "v1", "ConfigMap", server.key, patch, found, found.owner if found else "")]

    def other_changes(self, cluster: Cluster, plan: Plan) -> list[ObjectChange]:
        return []

    def planned_variables(self, cluster: Cluster, plan: Plan) -> dict[str, dict[str, Any]]:
        """Those that its next run must get: by host, and under "" for all hosts."""
        return {}


class Installer(Detection, Prediction, Fixes):
    """One folder of installers/ has a class for each part, and one that joins them."""
