"""What should change, before it is known how each change is delivered."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Setting:
    """One of the installer's variables."""

    value: Any  # all of it, with the operator's own items
    added: Any  # our part


@dataclass(frozen=True)
class FileChoice:
    path: str
    content: str | None = None  # for our own file, if it must be written


@dataclass(frozen=True)
class WorkloadChange:
    dns_policy: str
    aliases: tuple[tuple[str, str], ...] = ()  # name and address of each one to add or move


@dataclass
class Plan:
    files: dict[str, FileChoice] = field(default_factory=dict)  # by host
    corefiles: dict[str, str] = field(default_factory=dict)  # by DnsServer.key
    workloads: dict[str, WorkloadChange] = field(default_factory=dict)  # by namespace/name
    settings: dict[str, Setting] = field(default_factory=dict)  # the installer's, for every host
    host_settings: dict[str, dict[str, Setting]] = field(default_factory=dict)
    unshare_resolv_conf: bool = False  # take resolvConf out of kubeadm's shared ConfigMap
