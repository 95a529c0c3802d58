"""Cluster API with kubeadm: objects make the machines, so each pool is judged before it exists."""

from ...model.installer import Installer
from .deliver import ClusterApiFixes
from .detect import ClusterApiDetection
from .predict import ClusterApiPrediction


class ClusterApi(ClusterApiDetection, ClusterApiPrediction, ClusterApiFixes, Installer):
    name, title = "cluster-api", "Cluster API"
    reads_nodes, configures_machines = False, True
    resets_stock_corefile = True
    file_fix = (
        "A file on a Machine dies with it, so correct the objects that make the pool. Where the cure is known, "
        "changes/ has it. That rolls the machines, and a worker template needs a new name."
    )
    host_fix = " Under Cluster API, correct the subnet's dnsNameservers."
