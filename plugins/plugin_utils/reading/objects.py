"""The objects that the manifests give, and where they contradict each other."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..model.documents import mapping_at
from ..model.installer import Installer
from ..model.objects import KubeObject
from .deploy.subjects import is_dns_object
from .kinds import READ
from .manifests import Repository
from .workloads import KINDS, is_awaited

_SETTINGS = re.compile(r"coredns|kube-dns|kubelet-config|kubeadm-config")


def rival_versions(repository: Repository, installers: Sequence[Installer]) -> Iterator[list[KubeObject]]:
    """The copies of each object that bears on DNS and is given in differing versions. Only the last is checked."""
    copies: dict[tuple[str, str], list[KubeObject]] = {}
    for found in repository.objects:
        if found.kind in READ:
            copies.setdefault((found.kind, found.key), []).append(found)
    used = {(found.kind, found.key) for found in _bearing_on_dns(repository)}
    for identity, group in copies.items():
        is_used = identity in used or identity[0] not in (*KINDS, "ConfigMap", "Secret")
        if is_used and any(_substance(copy, installers) != _substance(group[0], installers) for copy in group[1:]):
            yield group


def clusters_in(repository: Repository) -> list[str]:
    """Those that are checked as one: of a repository that comes with nodes, or that its releases name."""
    if repository.clusters:
        has_dns = any(map(is_dns_object, repository.objects))
        return list(repository.clusters) if has_dns else []
    named = {release.cluster for release in repository.releases if release.cluster}
    labels = {label for release in repository.releases for label in release.selector}
    keys = [key for key, _ in labels]
    named |= {f"{key}={value}" for key, value in labels if keys.count(key) > 1}
    return sorted(named)


def _bearing_on_dns(repository: Repository) -> list[KubeObject]:
    workloads = [found for found in repository.objects if found.kind in KINDS and is_awaited(found)]
    mentioned = set(re.findall(r"[\w.-]+", " ".join(str(found.pod_spec) for found in workloads)))
    return workloads + [
        found
        for found in repository.objects
        if found.kind in ("ConfigMap", "Secret")
        if found.name in mentioned or _SETTINGS.search(found.name) or "Corefile" in mapping_at(found.body, "data")
    ]


def _substance(found: KubeObject, installers: Sequence[Installer]) -> Any:
    """Without what differs between two exports of one object."""
    if found.kind == "Service":
        return found.cluster_ips(), found.external_ips()
    body = {key: value for key, value in found.body.items() if key not in ("apiVersion", "metadata", "status")}
    if found.data("Corefile"):
        body["data"] = {**mapping_at(body, "data"), "Corefile": corefile_words(found)}
    return next(filter(None, (installer.substance(found) for installer in installers)), body)


def corefile_words(found: KubeObject) -> tuple[tuple[str, ...], ...]:
    return tuple(filter(None, (tuple(line.split()) for line in found.data("Corefile").splitlines())))
