"""What kind of object a manifest's document is. One that is skipped for a typing error would pass as safe."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..documents import records_at, text_at
from ..errors import InvalidInput
from ..variables import suggestion

EDITABLE = ("ConfigMap", "DaemonSet", "Deployment", "StatefulSet", "Pod")
_READ = (*EDITABLE, "Service", "Secret", "Node", "ClusterConfiguration", "KubeletConfiguration", "List")
_SPELLING = {kind.lower(): kind for kind in _READ}
_CONFIGURATIONS = ("kubeadm.k8s.io/", "kubelet.config.k8s.io/")  # these have no name
_OTHERS = (  # real kinds of the same API groups
    *("Binding", "ComponentStatus", "Config", "Endpoints", "Event", "LimitRange", "Namespace", "PersistentVolume"),
    *("PersistentVolumeClaim", "PodTemplate", "ReplicationController", "ResourceQuota", "ServiceAccount", "Status"),
    *("ControllerRevision", "ReplicaSet"),
    *("ClusterStatus", "InitConfiguration", "JoinConfiguration", "ResetConfiguration", "UpgradeConfiguration"),
    *("CredentialProviderConfig", "SerializedNodeConfigSource"),
)


def kind_of(document: Mapping[str, Any], path: str) -> str:
    """Empty for other YAML, such as a chart's values."""
    kind, version = text_at(document, "kind"), text_at(document, "apiVersion")
    name, is_configuration = text_at(document, "metadata", "name"), version.startswith(_CONFIGURATIONS)
    where = f"{path} (from noloop_manifests) holds an object{f' named {name}' if name else ''}"
    holds_objects = any("apiVersion" in item and "kind" in item for item in records_at(document, "items"))
    if not kind and (holds_objects or (version and (name or is_configuration or "items" in document))):
        raise InvalidInput(f"{where} with no `kind`.", "Add the line, or correct it. Was the file cut short?")
    is_real = kind.lower() in _SPELLING or kind.removesuffix("List") in (*_READ, *_OTHERS)
    if (version in ("v1", "apps/v1") or is_configuration) and not is_real and (hint := _hint(kind)):
        raise InvalidInput(f"{where} of kind {kind!r}, which {version} doesn't have.{hint}")
    kind = _SPELLING.get(kind.lower(), kind)
    if holds_objects and not kind.endswith("List"):
        raise InvalidInput(f"{where} of kind {kind!r} with objects in `items`.", "Only a List holds objects.")
    if kind.endswith("List") and kind.removesuffix("List") in ("", *_READ) and not _has_items(document):
        raise InvalidInput(f"{where} of kind {kind} whose `items` is missing or no list of objects.")
    return kind


def _hint(kind: str) -> str:
    """Names the kind that was mistyped or cut short."""
    whole = next((one for one in _READ if kind and one.lower().startswith(kind.lower())), kind)
    return suggestion(whole, _READ)


def _has_items(document: Mapping[str, Any]) -> bool:
    """Go writes an empty list as null."""
    return "items" in document and document["items"] in (None, records_at(document, "items"))
