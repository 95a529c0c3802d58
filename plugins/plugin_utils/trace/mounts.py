"""The files in a DNS server's pods. A key of a ConfigMap is there only if the volume's `items` let it through."""

import posixpath
from collections.abc import Mapping
from typing import Any

from ..model.cluster import DnsServer
from ..model.documents import mapping_at, records_at, text_at
from ..model.objects import Objects
from ..model.releases import Rendered

_GIVEN_TO_EVERY_POD = ("/etc/hosts", "/etc/resolv.conf", "/etc/hostname")


def why_absent(server: DnsServer, objects: Objects, path: str, is_stock: bool) -> str:
    """Empty unless the objects prove it. A stock image brings no files, and a chart's values don't show all volumes."""
    found = server.workload.object
    if not found or isinstance(found, Rendered) or path in _GIVEN_TO_EVERY_POD:
        return ""
    containers = records_at(found.pod_spec, "containers")
    mounts = {
        text_at(one, "mountPath").rstrip("/"): one for each in containers for one in records_at(each, "volumeMounts")
    }
    folder = max((one for one in mounts if f"{path}/".startswith(f"{one}/")), key=len, default=None)
    if folder is None:
        return f"{found.source} mounts nothing there" if mounts and is_stock else ""
    if text_at(mounts[folder], "subPath") or path == folder:
        return ""
    volumes = {text_at(one, "name"): one for one in records_at(found.pod_spec, "volumes")}
    source = mapping_at(volumes.get(text_at(mounts[folder], "name")), "configMap")
    return _why_left_out(server, objects, source, posixpath.relpath(path, folder or "/"))


def _why_left_out(server: DnsServer, objects: Objects, source: Mapping[str, Any], file: str) -> str:
    if items := records_at(source, "items"):
        is_listed = any(posixpath.normpath(text_at(item, "path")) == file for item in items)
        return "" if is_listed else f"the `items` of its volume in {server.workload.source} leave it out"
    config_map = objects.get("ConfigMap", text_at(source, "name"), server.key.partition("/")[0])
    keys = (*mapping_at(config_map.body, "data"), *mapping_at(config_map.body, "binaryData")) if config_map else ()
    is_added_later = file == "NodeHosts"  # by k3s
    return f"{config_map.source} has no such key" if config_map and file not in keys and not is_added_later else ""
