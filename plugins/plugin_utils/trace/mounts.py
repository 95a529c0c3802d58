"""The files in a DNS server's pods. A key of a ConfigMap is there only if the volume's `items` let it through."""

import posixpath
from collections.abc import Mapping
from typing import Any

from ..model.cluster import DnsServer
from ..model.documents import mapping_at, records_at, text_at
from ..model.messages import Location, Message, message
from ..model.objects import Objects
from ..model.releases import Rendered

_GIVEN_TO_EVERY_POD = ("/etc/hosts", "/etc/resolv.conf", "/etc/hostname", "/dev/null")


def why_absent(server: DnsServer, objects: Objects, path: str, is_stock: bool) -> Message | None:
    """None unless the objects prove it. A stock image brings no files, and a chart's values don't show all volumes."""
    found = server.workload.object
    if not found or isinstance(found, Rendered) or path in _GIVEN_TO_EVERY_POD:
        return None
    containers = records_at(found.pod_spec, "containers")
    listed = (mount for container in containers for mount in records_at(container, "volumeMounts"))
    mounts = {text_at(mount, "mountPath").rstrip("/"): mount for mount in listed}
    folder = max((folder for folder in mounts if f"{path}/".startswith(f"{folder}/")), key=len, default=None)
    if folder is None:
        return message("server-pod.no-mount", workload=Location(found.source)) if mounts and is_stock else None
    if text_at(mounts[folder], "subPath") or path == folder:
        return None
    volumes = {text_at(volume, "name"): volume for volume in records_at(found.pod_spec, "volumes")}
    source = mapping_at(volumes.get(text_at(mounts[folder], "name")), "configMap")
    return _why_left_out(server, objects, source, posixpath.relpath(path, folder or "/"))


def _why_left_out(server: DnsServer, objects: Objects, source: Mapping[str, Any], file: str) -> Message | None:
    if items := records_at(source, "items"):
        is_listed = any(posixpath.normpath(text_at(item, "path")) == file for item in items)
        return None if is_listed else message("server-pod.not-in-items", workload=Location(server.workload.source))
    config_map = objects.get("ConfigMap", text_at(source, "name"), server.key.partition("/")[0])
    keys = (*mapping_at(config_map.body, "data"), *mapping_at(config_map.body, "binaryData")) if config_map else ()
    is_added_later = file == "NodeHosts"  # by k3s
    if config_map and file not in keys and not is_added_later:
        return message("server-pod.no-such-key", config_map=Location(config_map.source))
    return None
