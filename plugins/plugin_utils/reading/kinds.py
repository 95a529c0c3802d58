"""The objects in a manifest, and their kinds. One that is skipped for a typing error would pass as safe."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..model.documents import Located, records_at, text_at
from ..model.errors import InvalidInput
from ..model.messages import Location, Message, Value, message
from ..model.objects import KubeObject
from ..model.variables import closest

EDITABLE = ("ConfigMap", "DaemonSet", "Deployment", "StatefulSet", "Pod")
READ = (
    *(*EDITABLE, "Service", "Secret", "Node", "List", "HelmChartConfig"),
    *("ClusterConfiguration", "InitConfiguration", "JoinConfiguration", "KubeletConfiguration"),
    *("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"),
    *("KubeadmControlPlane", "KubeadmConfigTemplate", "OpenStackCluster"),
)
_SPELLING = {kind.lower(): kind for kind in READ}
_GROUPS = ("apps", "helm.cattle.io", "admissionregistration.k8s.io", "kubeadm.k8s.io", "kubelet.config.k8s.io")
_CONFIGURATIONS = ("kubeadm.k8s.io/", "kubelet.config.k8s.io/")  # these have no name
_OTHERS = (  # real kinds of the same API groups
    *("Binding", "ComponentStatus", "Config", "Endpoints", "Event", "LimitRange", "Namespace", "PersistentVolume"),
    *("PersistentVolumeClaim", "PodTemplate", "ReplicationController", "ResourceQuota", "ServiceAccount", "Status"),
    *("ControllerRevision", "ReplicaSet", "EncryptionConfig", "EncryptionConfiguration", "Policy"),
    *("ClusterStatus", "ResetConfiguration", "UpgradeConfiguration"),
    *("CredentialProviderConfig", "SerializedNodeConfigSource", "ImagePullIntent", "ImagePulledRecord", "HelmChart"),
    *(f"{verb}AdmissionPolicy{part}" for verb in ("Mutating", "Validating") for part in ("", "Binding")),
)
_PLAIN_GROUPS = ("apps", "batch", "policy", "autoscaling", "extensions")  # any other group's name has a dot


def objects_in(document: Any, path: str, usual_kind: str = "") -> Iterator[KubeObject]:
    if isinstance(document, list):
        for item in document:
            yield from objects_in(item, path)
    elif not isinstance(document, dict):
        raise InvalidInput(message("kinds.no-object", where=Location(path)), message("kinds.no-object-fix"))
    elif (kind := _kind_of(document, path, usual_kind)).endswith("List") and "items" in document:
        for item in records_at(document, "items"):  # the API leaves the kind out of a typed list's items
            yield from objects_in(item, path, kind.removesuffix("List"))
    elif kind:
        place = document if isinstance(document, Located) else Located()
        yield KubeObject({**document, "kind": kind}, path, place.line, place.blocks)


def _kind_of(document: Mapping[str, Any], path: str, usual_kind: str) -> str:
    """Empty for other YAML, such as a chart's values."""
    kind = text_at(document, "kind") if "kind" in document else usual_kind
    name, version = text_at(document, "metadata", "name"), text_at(document, "apiVersion")

    def fault(key: str, **values: Value) -> Message:
        where = Location(path, line=document.line if isinstance(document, Located) else 0)
        return message(
            key, object=message("kinds.named" if name else "kinds.nameless", where=where, name=name), **values
        )

    holds_objects = any("apiVersion" in item and "kind" in item for item in records_at(document, "items"))
    is_object = version and (name or version.startswith(_CONFIGURATIONS) or {"items", "data"} & set(document))
    if not kind and (holds_objects or is_object):
        raise InvalidInput(fault("kinds.no-kind"), message("kinds.no-kind-fix"))
    if not version and name and not _is_real(kind) and (meant := closest(kind, READ, 0.85)):
        raise InvalidInput(fault("kinds.no-version", value=kind, meant=meant))
    if is_unknown(kind, version) and (meant := _meant(kind)):
        raise InvalidInput(fault("kinds.misspelt", value=kind, version=version, meant=meant))
    kind = _SPELLING.get(kind.lower(), kind)
    if holds_objects and not kind.endswith("List"):
        raise InvalidInput(fault("kinds.no-list", value=kind), message("kinds.no-list-fix"))
    if kind.endswith("List") and kind.removesuffix("List") in ("", *READ) and not _has_items(document):
        raise InvalidInput(fault("kinds.no-items", kind=kind))
    is_namesake = kind in ("Service", "Node") and "." in version.rpartition("/")[0]  # such as Knative's or Longhorn's
    return "" if is_namesake else kind


def is_unknown(kind: str, version: str) -> bool:
    """Whether it claims to be of an API group that is read, and that has no such kind."""
    group = version.partition("/")[0] if "/" in version else ""
    is_misspelt = group.isalpha() and group not in _PLAIN_GROUPS and bool(_meant(kind))
    return (version == "v1" or group in _GROUPS or is_misspelt) and not _is_real(kind)


def _is_real(kind: str) -> bool:
    return kind.lower() in _SPELLING or kind.removesuffix("List") in (*READ, *_OTHERS)


def _meant(kind: str) -> str:
    """The kind that was mistyped or cut short, or ""."""
    whole = next((known for known in READ if kind and known.lower().startswith(kind.lower())), kind)
    return closest(whole, READ)


def _has_items(document: Mapping[str, Any]) -> bool:
    """Go writes an empty list as null."""
    return "items" in document and document["items"] in (None, records_at(document, "items"))
