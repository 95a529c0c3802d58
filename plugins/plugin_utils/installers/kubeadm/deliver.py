"""Fixes that outlast `kubeadm upgrade`: flags, patches and the shared ConfigMap."""

import re
from collections.abc import Mapping
from typing import Any

from ....module_utils.repair.protocol import Edit
from ...model.cluster import Cluster, Node, Workload
from ...model.installer import Fixes
from ...model.messages import Location
from ...model.objects import KubeObject
from ...model.plan import ObjectChange, Plan
from ...model.yaml_writer import dump
from ...planner.draft import Draft
from ...planner.own_steps import OwnSteps
from .detect import shared_config
from .predict import UNSHARE
from .upgrade import PATCH_TARGETS, aliases_at_risk, patch_path

_EXTRA_ARGS = "KUBELET_EXTRA_ARGS"
_HEADER = "# Written by noloop.dns. Give kubeadm this folder with --patches.\n"


class KubeadmFixes(Fixes, OwnSteps):
    def fix_cluster_wide(self, draft: Draft) -> None:
        """Without resolvConf in the ConfigMap, kubeadm picks a file for each node."""
        config_map = shared_config(draft.cluster.facts.objects)
        if config_map and config_map.live and not draft.cluster.left_out and _unshared(config_map):
            hosts = draft.forecast.installed.hosts
            files = (hosts[blame.subject].kubelet for blame in draft.blames("file", "installed"))
            if any(file and file.source == Location(config_map.source, field="resolvConf") for file in files):
                draft.plan.own_fixes.add(UNSHARE)

    def finish(self, draft: Draft) -> None:
        draft.notices += aliases_at_risk(draft)

    def kubelet_edits(self, cluster: Cluster, node: Node, path: str, plan: Plan) -> list[Edit]:
        """A flag, since kubeadm rewrites the configuration file."""
        flag = flag_edit(node, path)
        is_kubeadms_file = flag["variable"] != _EXTRA_ARGS
        return [flag, _patch(node, "kubeletconfiguration", {"resolvConf": path})] if is_kubeadms_file else [flag]

    def control_plane_edits(self, node: Node, workload: Workload) -> list[Edit]:
        return [_patch(node, workload.name, pod_patch(workload))] if workload.name in PATCH_TARGETS else []

    def other_changes(self, cluster: Cluster, plan: Plan) -> list[ObjectChange]:
        config_map = shared_config(cluster.facts.objects)
        if not (UNSHARE in plan.own_fixes and config_map):
            return []
        patch = {"data": {"kubelet": _unshared(config_map)}}
        return [ObjectChange("kubelet", "v1", "ConfigMap", config_map.key, patch, config_map, config_map.owner)]


def flag_edit(node: Node, path: str) -> Edit:
    kubelet = node.snapshot["kubelet"]
    place = kubelet["flag_place"] if kubelet else {"path": node.snapshot["extra_args_file"], "variable": _EXTRA_ARGS}
    return Edit(op="flag", path=place["path"], variable=place["variable"], name="resolv-conf", value=path)


def pod_patch(workload: Workload) -> dict[str, Any]:
    spec: dict[str, Any] = {"dnsPolicy": "Default"} if workload.dns_policy == "Default" else {}
    if workload.host_aliases:
        spec["hostAliases"] = workload.alias_specs
    return {"spec": spec}


def _patch(node: Node, target: str, patch: Mapping[str, Any]) -> Edit:
    return Edit(op="write", path=patch_path(node, target), content=_HEADER + dump(patch))


def _unshared(config_map: KubeObject) -> str:
    """Its text without resolvConf, or "" if there is no such line to take out."""
    text, count = re.subn(r"(?m)^resolvConf:[ \t]*\S.*\n?", "", config_map.data("kubelet"))
    return text if count else ""
