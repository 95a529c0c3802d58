"""The kubelet's DNS settings that have no default."""

from typing import Literal

from ..model.cluster import Node, State

KubeletSetting = Literal["clusterDNS", "clusterDomain"]


def gives_no(setting: KubeletSetting, node: Node, state: State) -> bool:
    """Whether the node's kubelet is known to lack the setting. A file that wasn't read may hold it."""
    if node.setup.cluster_dns if setting == "clusterDNS" else node.setup.domain:
        return False
    kubelet = node.snapshot["kubelet"]
    is_read = kubelet and kubelet["configs"] and not kubelet["withheld"] and not node.snapshot["problems"]
    return bool(is_read and node.deployed and not state.facts.installer.bundles_kubelet)
