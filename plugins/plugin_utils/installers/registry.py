"""Every installer that the collection knows."""

from __future__ import annotations

from .base import Installer
from .kubeadm.installer import Kubeadm
from .kubespray.installer import Kubespray
from .rancher.installer import K3s, Rke2

INSTALLERS: tuple[Installer, ...] = (Kubespray(), Kubeadm(), Rke2(), K3s())


def installer_named(name: str) -> Installer:
    return next(installer for installer in INSTALLERS if installer.name == name)
