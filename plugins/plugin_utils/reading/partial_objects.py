"""Manifests that hold only a part of an object. What they leave out is not at its default: it is unknown."""

from dataclasses import replace

from ...module_utils.dns.interceptors import PARTIAL
from ..model.documents import dig, records_at, text_at
from ..model.objects import DNS_NAME, KubeObject
from .servers import names_cache
from .workloads import is_awaited


def set_aside_if_partial(found: KubeObject) -> KubeObject:
    """Under another kind, so that it neither stands for the whole object nor hides it."""
    if not _is_partial(found):
        return found
    return replace(found, body={**found.body, "apiVersion": "v1", "kind": PARTIAL, "part_of": found.kind})


def _is_partial(found: KubeObject) -> bool:
    if found.kind == "Service":
        return bool(DNS_NAME.search(found.name)) and not found.body.get("spec")
    if found.kind not in ("DaemonSet", "Deployment", "StatefulSet") or not is_awaited(found):
        return False
    spec = found.pod_spec
    if spec.get("dnsPolicy") == "ClusterFirstWithHostNet":  # its pods ask cluster DNS, whatever the rest says
        return False
    if not any(text_at(container, "image") for container in records_at(spec, "containers")):
        return True
    # With an image, it may be a patch that sets just that, or a whole object that was written down in short.
    serves_dns = DNS_NAME.search(found.name) or names_cache(found.name)
    telling = ("dnsPolicy",) if serves_dns else ("dnsPolicy", "hostNetwork", "tolerations")
    return not dig(found.body, "spec", "selector") and spec.keys().isdisjoint(telling)
