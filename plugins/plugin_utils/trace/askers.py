"""Who sends a query: an ordinary pod, a node, or the pods of one workload."""

from dataclasses import dataclass, replace

from ...module_utils.formats.resolv_conf import ResolvConf
from ...module_utils.paths import ETC_RESOLV_CONF
from ..model.cluster import Node, State, Workload
from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.pod_dns import pod_resolv_conf
from ..model.variables import did_you_mean
from ..reading.workloads import any_workload
from .unset import gives_no


@dataclass(frozen=True)
class Asker:
    title: str
    workload: Workload | None = None  # None for a node's own programs
    host: str = ""  # the only node that it runs on

    @property
    def reads_hosts_file(self) -> bool:
        return self.workload is None or self.workload.host_network

    def runs_on(self, node: Node) -> bool:
        return node.name == self.host if self.host else node.kubelet is not None

    def resolv_conf(self, node: Node, state: State) -> ResolvConf:
        """What its resolver library reads on this node."""
        if self.workload is None:
            return replace(node.host_file.conf, nameservers=node.host_file.servers)
        path = node.kubelet.path if node.kubelet else ETC_RESOLV_CONF
        file = node.file(path) if path else None
        cluster_dns = node.setup.cluster_dns or state.facts.network.cluster_dns[:1]
        return pod_resolv_conf(
            replace(file.conf, nameservers=file.conf.nameservers or file.substitutes) if file else None,
            self.workload.dns_policy,
            host_network=self.workload.host_network,
            dns_config=self.workload.dns_config,
            cluster_dns=() if gives_no("clusterDNS", node, state) else cluster_dns,
            domain="" if gives_no("clusterDomain", node, state) else node.setup.domain or state.facts.domain,
            namespace=self.workload.key.partition("/")[0],
        )


POD = Asker("the pod", Workload("default/pod", "", "an ordinary pod"))
NODE = Asker("the node")


def askers_named(text: str, state: State, variable: str) -> list[Asker]:
    """`pod`, `node/NAME` or `NAMESPACE/WORKLOAD`. A static pod has a copy of its own on each node."""
    if text == "pod":
        return [POD]
    hosts = {name: node.name for node in state.hosts for name in (node.snapshot["hostname"], node.setup.node_name)}
    hosts |= {node.name: node.name for node in state.hosts}
    if text.startswith("node/") and (host := hosts.get(text.removeprefix("node/") or "/")):
        return [Asker(NODE.title, host=host)]
    objects = state.facts.objects.of_kind("Deployment", "DaemonSet", "StatefulSet", "Pod", "Job", "CronJob")
    workloads = [one for one in state.workloads if one.key == text]
    workloads = workloads or [any_workload(one) for one in objects if one.key == text][:1]
    if not workloads:
        known = [f"node/{node.name}" for node in state.hosts]
        known += [one.key for one in objects] + [one.key for one in state.workloads]
        raise InvalidInput(
            message("input.no-such-client", where=Location(variable), value=text, hint=did_you_mean(text, known)),
            message("input.no-such-client-fix"),
        )
    return [Asker(one.name, one, one.host) for one in workloads]
