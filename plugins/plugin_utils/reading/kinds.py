"""The objects in a manifest, and their kinds. One that is skipped for a typing error would pass as safe."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..model.documents import Located, records_at, text_at
from ..model.errors import InvalidInput
from ..model.objects import KubeObject
from ..model.variables import suggestion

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
_KEY = re.compile(r"[\w.-]+/[\w.:-]*")


def objects_in(document: Any, path: str, usual_kind: str = "") -> Iterator[KubeObject]:
    if isinstance(document, list):
        for item in document:
            yield from objects_in(item, path)
    elif not isinstance(document, dict):
        raise InvalidInput(
            f"{path} (from noloop_manifests) holds text that is no Kubernetes object.",
            "Give YAML from `kubectl get -o yaml`, `helm template` or kubeadm. A Corefile goes inside its ConfigMap.",
        )
    elif (kind := kind_of({"kind": usual_kind, **document}, path)).endswith("List") and "items" in document:
        for item in records_at(document, "items"):  # the API leaves the kind out of a typed list's items
            yield from objects_in(item, path, kind.removesuffix("List"))
    elif kind:
        place = document if isinstance(document, Located) else Located()
        found = KubeObject({**document, "kind": kind}, path, place.line, place.blocks)
        if found.kind in EDITABLE and not _KEY.fullmatch(found.key):
            raise InvalidInput(f"{path} holds a {found.kind} whose name {found.key!r} Kubernetes doesn't allow.")
        yield found


def kind_of(document: Mapping[str, Any], path: str) -> str:
    """Empty for other YAML, such as a chart's values."""
    kind, version = text_at(document, "kind"), text_at(document, "apiVersion")
    name, is_configuration = text_at(document, "metadata", "name"), version.startswith(_CONFIGURATIONS)
    where = f"{path} (from noloop_manifests) holds an object{f' named {name}' if name else ''}"
    holds_objects = any("apiVersion" in item and "kind" in item for item in records_at(document, "items"))
    if not kind and (holds_objects or (version and (name or is_configuration or {"items", "data"} & set(document)))):
        raise InvalidInput(f"{where} with no `kind`.", "Add the line, or correct it. Was the file cut short?")
    if not version and name and not _is_real(kind) and (hint := suggestion(kind, READ, 0.85)):
        raise InvalidInput(f"{where} of kind {kind!r}, with no `apiVersion`.{hint}")
    if is_unknown(kind, version) and (hint := _hint(kind)):
        raise InvalidInput(f"{where} of kind {kind!r}, which {version} doesn't have.{hint}")
    kind = _SPELLING.get(kind.lower(), kind)
    if holds_objects and not kind.endswith("List"):
        raise InvalidInput(f"{where} of kind {kind!r} with objects in `items`.", "Only a List holds objects.")
    if kind.endswith("List") and kind.removesuffix("List") in ("", *READ) and not _has_items(document):
        raise InvalidInput(f"{where} of kind {kind} whose `items` is missing or no list of objects.")
    is_namesake = kind in ("Service", "Node") and "." in version.rpartition("/")[0]  # such as Knative's or Longhorn's
    return "" if is_namesake else kind


def is_unknown(kind: str, version: str) -> bool:
    """Whether it claims to be of an API group that we read, and that has no such kind."""
    group = version.partition("/")[0] if "/" in version else ""
    is_misspelt = group.isalpha() and group not in _PLAIN_GROUPS and bool(_hint(kind))
    return (version == "v1" or group in _GROUPS or is_misspelt) and not _is_real(kind)


def _is_real(kind: str) -> bool:
    return kind.lower() in _SPELLING or kind.removesuffix("List") in (*READ, *_OTHERS)


def _hint(kind: str) -> str:
    """Names the kind that was mistyped or cut short."""
    whole = next((one for one in READ if kind and one.lower().startswith(kind.lower())), kind)
    return suggestion(whole, READ)


def _has_items(document: Mapping[str, Any]) -> bool:
    """Go writes an empty list as null."""
    return "items" in document and document["items"] in (None, records_at(document, "items"))
