"""The YAML of a repository that gives no objects as it stands: a chart's source, values, CI files."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from ..model.messages import Message, message

RENDER = message("manifests.render")
_CLUSTER_SETTING = re.compile(
    r"Corefile|ClusterFirstWithHostNet|resolv-?[cC]onf|clusterDNS"
    r"|(?<![\w-])forward[ \t]+\S+[ \t]+([\d/\[{$]|\w+://)|name: *[\"']?forward\b"
)
_POD_SETTING = re.compile(r"dnsPolicy|dnsConfig|hostAliases")
_DNS_SETTING = re.compile(rf"{_CLUSTER_SETTING.pattern}|{_POD_SETTING.pattern}|resolv\.conf")
_DNS_OBJECT = re.compile(
    r"core-?dns|kube-dns|node-?local|kubelet|kubeadm|kube-apiserver|kube-proxy|kube-vip|NetworkPolicy"
    r"|cloud-controller|cloud-provider|cloud[-.]conf|\bo?ccm\b|calico-node|cilium(?![a-z]|\.io)|flannel|tigera"
    r"|LocalRedirect",
    re.IGNORECASE,
)
_DNS_RISK = re.compile(r"Corefile|ClusterFirstWithHostNet")
_DEFAULT_POLICY = re.compile(r"dnsPolicy\W{1,4}ClusterFirst\b")  # each exported workload has it
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_CI = re.compile(r"(azure-pipelines|bitbucket-pipelines|cloudbuild|buildspec|(docker-)?compose|.*-ci)\.ya?ml")
_VALUES = re.compile(r"(.*[.-])?values([.-].*)?\.(ya?ml|json)")


class Gap(NamedTuple):
    """Why some or all of a file was not read."""

    reason: Message  # to follow the file's path in a sentence
    fix: Message
    warns: bool = False  # what was not read may bear on DNS


def bears_on_dns(text: str) -> bool:
    """Going by its words alone, since it may not be YAML."""
    if not re.search(r"\b(kind|apiVersion|metadata)[\"']?\s*:", text):
        return _has(_DNS_SETTING, text)
    return _has(_DNS_SETTING, _DEFAULT_POLICY.sub("", text)) or _has(_DNS_OBJECT, text)


def has_dns_setting(text: str) -> bool:
    return _has(_DNS_SETTING, _DEFAULT_POLICY.sub("", text))


def names_dns_object(text: str) -> bool:
    return _has(_DNS_OBJECT, text)


def is_risky_chart(text: str) -> bool:
    """An application's chart offers dnsPolicy and its like as a matter of course."""
    return _has(_DNS_RISK, text)


def without_objects(reason: Message, path: str, text: str) -> Gap:
    """For YAML that may be a chart's values. An application's own dnsConfig and its like concern nobody else."""
    is_awaited = _has(_DNS_OBJECT, "\n".join([*PurePath(path).parts[-3:], text]))
    warns = _has(_CLUSTER_SETTING, text) or (is_awaited and _has(_POD_SETTING, text))
    return Gap(reason, message("manifests.render-values"), warns)


class Layout:
    """What the files say about each other."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._charts = {PurePath(path).parent for path in files if PurePath(path).name == "Chart.yaml"}

    def gap(self, path: str, text: str) -> Gap | None:
        """None for a file that is to be read."""
        file = PurePath(path)
        if self._charts.intersection(file.parents) and ("{{" in text or not _has_objects(text)):
            return Gap(message("manifests.chart-source"), message("manifests.render-chart"), is_risky_chart(text))
        if _has_objects(text):
            return None
        if _CI.fullmatch(file.name):
            return Gap(message("manifests.ci-file"), message("manifests.leave-it-out"), _has(_DNS_SETTING, text))
        return without_objects(message("manifests.values"), path, text) if _VALUES.fullmatch(file.name) else None


def is_manifest(text: str) -> bool:
    """By its looks. A kubeconfig is none."""
    return _has_objects(text) and not re.search(r"\bkind\W{1,4}Config\b", text)


def _has(signs: re.Pattern[str], text: str) -> bool:
    return bool(signs.search(_COMMENT.sub("", text)))


def _has_objects(text: str) -> bool:
    """Whether it looks so, even if it can't be parsed."""
    return all(re.search(rf"(?m)^[^#\n]*?\b{key}[\"']?\s*:", text) for key in ("kind", "apiVersion"))
