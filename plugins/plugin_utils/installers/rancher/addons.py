"""The objects that RKE2 and k3s apply from server/manifests, again at each start."""

from ...model.cluster import Cluster
from ...model.documents import load_one, mapping_at, text_at
from ...model.objects import KubeObject
from .detect import rancher_on


def in_files(cluster: Cluster, kind: str, key: str) -> KubeObject | None:
    """The object as a server's file has it. Files are applied in the order of their paths, so the last one wins."""
    found = (
        KubeObject(load_one(excerpt["text"], excerpt["path"]), f"the file {excerpt['path']} on {node.name}")
        for node in cluster.hosts
        for excerpt in reversed(node.setup.manifests)
    )
    return next((addon for addon in found if (addon.kind, addon.key) == (kind, key)), None)


def addon_of(found: KubeObject | None) -> str:
    """The name of the manifest that it came from, or ""."""
    marks = mapping_at(found.body, "metadata", "annotations") if found else {}
    is_addon = text_at(marks, "objectset.rio.cattle.io/owner-gvk").endswith("Kind=Addon")
    return text_at(marks, "objectset.rio.cattle.io/owner-name") if is_addon else ""


def is_skipped(cluster: Cluster, addon: str) -> bool:
    """Its objects keep their marks. One server without the .skip file is enough to apply it."""
    servers = [rancher for rancher in map(rancher_on, cluster.hosts) if rancher and rancher["server"]]
    return bool(servers) and all(addon in rancher["skipped"] for rancher in servers)
