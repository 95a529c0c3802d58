"""Cluster API with kubeadm: objects make the machines, so each pool is checked before it exists."""

from ...model.installer import Installer
from ...model.messages import message
from .deliver import ClusterApiFixes
from .detect import ClusterApiDetection
from .predict import ClusterApiPrediction


class ClusterApi(ClusterApiDetection, ClusterApiPrediction, ClusterApiFixes, Installer):
    name, title = "cluster-api", "Cluster API"
    reads_nodes, configures_machines = False, True
    resets_stock_corefile = True
    file_fix, host_fix = message("installers.cluster-api-file-fix"), message("installers.cluster-api-host-fix")
