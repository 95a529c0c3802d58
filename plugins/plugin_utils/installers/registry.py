"""Every installer that the collection knows."""

from collections.abc import Iterable

from ...module_utils.node.snapshot import Snapshot
from ..model.installer import Detection, Installer
from ..model.objects import Objects
from ..model.variables import Variables
from ..reading.nodes import installer_on
from .cluster_api.installer import ClusterApi
from .kubeadm.installer import Kubeadm
from .kubespray.installer import Kubespray
from .rancher.installer import K3s, Rke2
from .talos.installer import Talos
from .unknown.installer import Unknown

# The first stands for fresh nodes. Of those that recognise a node, the last reads it.
# Where no node was read, the first that can tell the installer from the objects decides.
INSTALLERS: list[Installer] = [Kubespray(), Kubeadm(), Rke2(), K3s(), ClusterApi(), Talos(), Unknown()]


def named(name: str) -> Installer | None:
    return next((installer for installer in INSTALLERS if installer.name == name), None)


def files_named_by(variables: Variables) -> list[str]:
    return [path for installer in INSTALLERS for path in installer.files_named(variables, Objects()) if path]


def files_named_in(objects: Objects) -> list[str]:
    return [path for installer in INSTALLERS for path in installer.files_named(Variables(), objects) if path]


def admin_kubeconfig(snapshots: Iterable[Snapshot]) -> str:
    """Where a control plane node that was not read should have one, going by these nodes."""
    found = {installer_on(snapshot, INSTALLERS) for snapshot in snapshots}
    return next(
        (installer for installer in INSTALLERS if installer.bundles_kubelet and installer in found), Detection
    ).admin_kubeconfig
