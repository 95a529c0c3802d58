"""RKE2 and k3s."""

from ...model.installer import Installer
from .deliver import K3sFixes, Rke2Fixes
from .detect import RancherDetection
from .predict import K3sPrediction, Rke2Prediction


class Rke2(RancherDetection, Rke2Prediction, Rke2Fixes, Installer):
    name, title = "rke2", "RKE2"
    variables = telling_variables = ("rke2_version", "rke2_channel", "rke2_install_version")
    bundles_kubelet, patches_control_plane = True, False


class K3s(RancherDetection, K3sPrediction, K3sFixes, Installer):
    name = title = "k3s"
    variables = telling_variables = ("k3s_version", "k3s_release_version", "k3s_channel")
    bundles_kubelet, patches_control_plane = True, False
    forwards_are_fixed = True
