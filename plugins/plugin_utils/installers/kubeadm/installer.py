"""kubeadm: every node takes the kubelet's configuration from one ConfigMap, at `join` and at each upgrade."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ....module_utils.paths import ETC_RESOLV_CONF, KUBEADM_PATCHES, RESOLVED_UPLINK
from ....module_utils.repair.edit import Edit
from ...model.cluster import Cluster, Facts, KubeletFile, Node, Workload
from ...model.documents import dig, load_one, mapping_at, records_at, text_at, texts_at
from ...model.objects import KubeObject, Objects
from ...model.plan import Plan
from ...model.yaml_writer import dump
from ..base import Installer, ObjectChange, api_server

if TYPE_CHECKING:
    from ...planner.draft import Draft

PATCH_TARGETS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd")
_EXTRA_ARGS = "KUBELET_EXTRA_ARGS"
_HEADER = "# Written by noloop.dns. Give kubeadm this folder with --patches.\n"


class Kubeadm(Installer):
    name = "kubeadm"
    resets_stock_corefile = True

    def expected_workloads(self, facts: Facts, nodes: Sequence[Node]) -> list[Workload]:
        flags = [(f"--{name}", value) for name, value in arguments(dig(facts.kubeadm, "apiServer", "extraArgs"))]
        flags += [("--etcd-servers", url) for url in texts_at(facts.kubeadm, "etcd", "external", "endpoints")]
        return [api_server("kubeadm's ClusterConfiguration", flags)] if flags else []

    def next_file(self, cluster: Cluster, node: Node, plan: Plan) -> KubeletFile:
        own, config_map = node.setup.next_start, shared_config(cluster.facts.objects)
        from_drop_in = own and own.path != (ETC_RESOLV_CONF if node.setup.in_config is None else node.setup.in_config)
        if own and (own.is_flag or from_drop_in or not config_map or _has_kubelet_patch(node)):
            return own
        detected = RESOLVED_UPLINK if node.manager("systemd-resolved") else ETC_RESOLV_CONF
        inherited = None if plan.unshare_resolv_conf else _given_flag(cluster) or _inherited(cluster, config_map)
        return inherited or KubeletFile(detected, "kubeadm, from the node's own resolver")

    def cure_together(self, draft: Draft) -> None:
        """Without resolvConf in the ConfigMap, kubeadm picks a file for each node."""
        config_map = shared_config(draft.cluster.facts.objects)
        if config_map and config_map.live and not draft.cluster.left_out and _unshared(config_map):
            files = (
                draft.forecast.installed.hosts[blame.subject].kubelet for blame in draft.blames("file", "installed")
            )
            draft.plan.unshare_resolv_conf = any(file and config_map.source in file.source for file in files)

    def kubelet_edits(self, cluster: Cluster, node: Node, path: str, plan: Plan) -> list[Edit]:
        """A flag, since kubeadm rewrites the configuration file."""
        kubelet = node.snapshot["kubelet"]
        place = (
            kubelet["flag_place"] if kubelet else {"path": node.snapshot["extra_args_file"], "variable": _EXTRA_ARGS}
        )
        edits = [Edit(op="flag", path=place["path"], variable=place["variable"], name="resolv-conf", value=path)]
        if place["variable"] != _EXTRA_ARGS:  # the flag's file is kubeadm's own
            edits.append(_patch("kubeletconfiguration", {"resolvConf": path}))
        return edits

    def control_plane_edits(self, node: Node, workload: Workload) -> list[Edit]:
        return [_patch(workload.name, pod_patch(workload))] if workload.name in PATCH_TARGETS else []

    def other_changes(self, cluster: Cluster, plan: Plan) -> list[ObjectChange]:
        config_map = shared_config(cluster.facts.objects)
        if not (plan.unshare_resolv_conf and config_map):
            return []
        patch = {"data": {"kubelet": _unshared(config_map)}}
        return [ObjectChange("kubelet", "v1", "ConfigMap", config_map.key, patch, config_map, config_map.owner)]


def shared_config(objects: Objects) -> KubeObject | None:
    return objects.get("ConfigMap", "kubelet-config")


def kubelet_configuration(objects: Objects) -> tuple[Mapping[str, Any], str]:
    """The cluster-wide one and its source, from the ConfigMap or from kubeadm's configuration file."""
    if config_map := shared_config(objects):
        return load_one(config_map.data("kubelet"), config_map.source), config_map.source
    return next(((found.body, found.source) for found in objects.of_kind("KubeletConfiguration")), ({}, ""))


def cluster_configuration(objects: Objects) -> Mapping[str, Any]:
    if config_map := objects.get("ConfigMap", "kubeadm-config"):
        return load_one(config_map.data("ClusterConfiguration"), config_map.source)
    return next((found.body for found in objects.of_kind("ClusterConfiguration")), {})


def registration_arguments(objects: Objects) -> dict[str, str]:
    configurations = objects.of_kind("InitConfiguration", "JoinConfiguration")
    return dict(
        pair for one in configurations for pair in arguments(dig(one.body, "nodeRegistration", "kubeletExtraArgs"))
    )


def arguments(value: Any) -> list[tuple[str, str]]:
    """A mapping up to v1beta3, and a list since."""
    if isinstance(value, Mapping):
        return [(str(name), text_at(value, name)) for name in mapping_at(value)]
    return [(text_at(entry, "name"), text_at(entry, "value")) for entry in records_at(value)]


def pod_patch(workload: Workload) -> dict[str, Any]:
    spec: dict[str, Any] = {"dnsPolicy": "Default"} if workload.dns_policy == "Default" else {}
    if workload.host_aliases:
        spec["hostAliases"] = workload.alias_specs
    return {"spec": spec}


def _patch(target: str, patch: Mapping[str, Any]) -> Edit:
    return Edit(op="write", path=f"{KUBEADM_PATCHES}/{target}-noloop+strategic.yaml", content=_HEADER + dump(patch))


def _has_kubelet_patch(node: Node) -> bool:
    return any(path.startswith(f"{KUBEADM_PATCHES}/kubeletconfiguration") for path in node.snapshot["digests"])


def _given_flag(cluster: Cluster) -> KubeletFile | None:
    path = registration_arguments(cluster.facts.objects).get("resolv-conf")
    return None if path is None else KubeletFile(path, "kubeletExtraArgs in kubeadm's configuration")


def _inherited(cluster: Cluster, config_map: KubeObject | None) -> KubeletFile | None:
    configuration, source = kubelet_configuration(cluster.facts.objects)
    if configuration.get("resolvConf") is not None:
        return KubeletFile(text_at(configuration, "resolvConf"), f"resolvConf in {source}")
    lead = cluster.lead
    if config_map or (lead.deployed and lead.setup.in_config is None):
        return None
    if lead.setup.in_config is not None:
        return KubeletFile(lead.setup.in_config, f"kubeadm's shared configuration, taken to be that of {lead.name}")
    if lead.manager("systemd-resolved"):
        return KubeletFile(RESOLVED_UPLINK, f"kubeadm, which gives all nodes the file that suits {lead.name}")
    return None


def _unshared(config_map: KubeObject) -> str:
    """Its text without resolvConf, or "" if there is no such line to take out."""
    text, count = re.subn(r"(?m)^resolvConf:[ \t]*\S.*\n?", "", config_map.data("kubelet"))
    return text if count else ""
