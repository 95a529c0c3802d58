"""Which file kubeadm gives a kubelet, at `join` and at each upgrade."""

from collections.abc import Sequence

from ....module_utils.paths import ETC_RESOLV_CONF, KUBEADM_PATCHES, RESOLVED_UPLINK
from ...model.cluster import Cluster, Facts, KubeletFile, Node, Workload
from ...model.documents import dig, text_at, texts_at
from ...model.installer import Prediction
from ...model.messages import Location, message
from ...model.objects import KubeObject
from ...model.plan import Plan
from ...model.stock import Corefiles
from ...reading.servers import corefile_maps, dns_server
from ...reading.workloads import api_server, cluster_workloads
from ...trace.coredns.registry import has
from ...trace.processes import Process
from .detect import arguments, cluster_configuration, kubelet_configuration, registration_arguments, shared_config

UNSHARE = "unshare-resolv-conf"  # take resolvConf out of the shared ConfigMap


class KubeadmPrediction(Prediction):
    def stock_corefiles(self, facts: Facts, plan: Plan) -> Corefiles:
        corefiles = super().stock_corefiles(facts, plan)
        is_given = "coredns" in corefile_maps(facts.objects)
        return corefiles if is_given else {**corefiles, "coredns": _fitted(corefiles["coredns"], facts)}

    def expected_workloads(self, facts: Facts, nodes: Sequence[Node]) -> list[Workload]:
        configuration = cluster_configuration(facts.objects)
        flags = [(f"--{name}", value) for name, value in arguments(dig(configuration, "apiServer", "extraArgs"))]
        flags += [("--etcd-servers", url) for url in texts_at(configuration, "etcd", "external", "endpoints")]
        return [api_server(message("kubeadm.cluster-configuration"), flags)] if flags else []

    def next_file(self, cluster: Cluster, node: Node, plan: Plan) -> KubeletFile:
        own, config_map = node.setup.next_start, shared_config(cluster.facts.objects)
        from_drop_in = own and own.path != (ETC_RESOLV_CONF if node.setup.in_config is None else node.setup.in_config)
        if own and (own.is_flag or from_drop_in or not config_map or _has_kubelet_patch(node)):
            return own
        detected = RESOLVED_UPLINK if node.manager("systemd-resolved") else ETC_RESOLV_CONF
        inherited = None if UNSHARE in plan.own_fixes else _given_flag(cluster) or _inherited(cluster, config_map)
        return inherited or KubeletFile(detected, message("kubeadm.detected"))


def _fitted(text: str, facts: Facts) -> str:
    """Without the lines that the cluster's build lacks, which the kubeadm of its day didn't write."""
    server = dns_server(
        "coredns", facts, list(cluster_workloads(facts.objects)), text, message("model.stock-set-up", author="kubeadm")
    )
    build, plugins = Process(server).build, server.router.blocks[0].server.directives
    lacking = {plugin.line for plugin in plugins if not has(build, plugin.name)}
    lacking |= {
        option.line for plugin in plugins for option in plugin.children if not has(build, plugin.name, option.name)
    }
    return "".join(line for number, line in enumerate(text.splitlines(keepends=True), 1) if number not in lacking)


def _has_kubelet_patch(node: Node) -> bool:
    return any(path.startswith(f"{KUBEADM_PATCHES}/kubeletconfiguration") for path in node.snapshot["digests"])


def _given_flag(cluster: Cluster) -> KubeletFile | None:
    path = registration_arguments(cluster.facts.objects).get("resolv-conf")
    return None if path is None else KubeletFile(path, message("kubeadm.extra-args"))


def _inherited(cluster: Cluster, config_map: KubeObject | None) -> KubeletFile | None:
    configuration, source = kubelet_configuration(cluster.facts.objects)
    if configuration.get("resolvConf") is not None:
        return KubeletFile(text_at(configuration, "resolvConf"), Location(source, field="resolvConf"))
    lead = cluster.lead
    if config_map or (lead.deployed and lead.setup.in_config is None):
        return None
    if lead.setup.in_config is not None:
        return KubeletFile(lead.setup.in_config, message("kubeadm.shared-like", node=lead.name))
    if lead.manager("systemd-resolved"):
        return KubeletFile(RESOLVED_UPLINK, message("kubeadm.detected-on", node=lead.name))
    return None
