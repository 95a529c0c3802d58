"""Who manages an object, and would put an edit back."""

from __future__ import annotations

import re
from typing import Any, Mapping

from .objects import SYSTEM, dig

_OPERATORS = re.compile(r"operator|rancher|fleet", re.IGNORECASE)


def owner_of(item: Mapping[str, Any]) -> str:
    """Such as "Helm release kube-system/dns"; empty if the object shows no owner."""
    metadata = item.get("metadata")

    def mark(key: str) -> str:
        return str(dig(metadata, "annotations", key) or dig(metadata, "labels", key) or "")

    for reference in dig(metadata, "ownerReferences") or []:
        return f"{dig(reference, 'kind')} {dig(reference, 'name')}"
    for kind, controller in (("Kustomization", "kustomize"), ("HelmRelease", "helm")):
        if name := mark(f"{controller}.toolkit.fluxcd.io/name"):
            return f"Flux {kind} {name}"
    if name := mark("argocd.argoproj.io/tracking-id") or mark("argocd.argoproj.io/instance"):
        return f"Argo CD application {name.partition(':')[0]}"
    if any("argocd" in str(dig(entry, "manager")) for entry in dig(metadata, "managedFields") or []):
        return f"Argo CD application {mark('app.kubernetes.io/instance')}".strip()
    if mark("objectset.rio.cattle.io/owner-gvk").endswith("Kind=Addon"):
        return f"the manifest {mark('objectset.rio.cattle.io/owner-name')} in server/manifests"
    if name := mark("meta.helm.sh/release-name"):
        return f"Helm release {mark('meta.helm.sh/release-namespace') or dig(metadata, 'namespace') or SYSTEM}/{name}"
    manager = mark("app.kubernetes.io/managed-by")
    return manager if manager == "Helm" or _OPERATORS.search(manager) else ""
