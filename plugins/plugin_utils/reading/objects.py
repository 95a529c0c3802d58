"""The objects in a manifest."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..model.documents import Located, decode, load_all, records_at
from ..model.errors import InvalidInput
from ..model.objects import KubeObject
from .kinds import EDITABLE, kind_of

_KEY = re.compile(r"[\w.-]+/[\w.:-]*")


def read_manifests(manifests: Sequence[tuple[str, bytes]]) -> Iterator[KubeObject]:
    for path, content in manifests:
        for document in load_all(decode(content, path), path, refuse_joined=True):
            yield from objects_in(document, path)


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
