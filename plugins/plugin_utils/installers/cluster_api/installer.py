"""Cluster API with kubeadm: objects make the machines, so each pool is checked before it exists."""

from collections.abc import Iterable

from ...model.installer import Installer
from ...model.messages import Message, message
from ...model.objects import Objects
from .deliver import ClusterApiFixes
from .detect import ClusterApiDetection
from .predict import ClusterApiPrediction


class ClusterApi(ClusterApiDetection, ClusterApiPrediction, ClusterApiFixes, Installer):
    name, title = "cluster-api", "Cluster API"
    reads_nodes, configures_machines = False, True
    resets_stock_corefile = True
    file_fix, host_fix = message("installers.cluster-api-file-fix"), message("installers.cluster-api-host-fix")

    def kubelet_place(self, objects: Objects, nodes: Iterable[str]) -> Message:
        """A pool has its object's name."""
        pools = [name for name in nodes if "/" in name]
        return message("kubelet_dns.in-pools", objects=pools or [message("kubelet_dns.machine-objects")])
