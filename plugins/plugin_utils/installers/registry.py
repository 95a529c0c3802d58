"""Every installer that the collection knows."""

from __future__ import annotations

from .base import Installer
from .kubeadm import Kubeadm
from .kubespray import Kubespray
from .rancher import K3s, Rke2

INSTALLERS: tuple[Installer, ...] = (Kubespray(), Kubeadm(), Rke2(), K3s())


def installer_named(name: str) -> Installer:
    return next(installer for installer in INSTALLERS if installer.name == name)
