"""kubeadm: every node takes the kubelet's configuration from one ConfigMap, at `join` and at each upgrade."""

from ...model.installer import Installer
from .deliver import KubeadmFixes
from .detect import KubeadmDetection
from .predict import KubeadmPrediction


class Kubeadm(KubeadmDetection, KubeadmPrediction, KubeadmFixes, Installer):
    name = title = "kubeadm"
    resets_stock_corefile = True
