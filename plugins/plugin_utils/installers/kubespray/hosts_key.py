"""dns_etchosts as Kubespray delivers it: a key of the server's ConfigMap, which its pods' volume must list."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...model.addresses import parse_address
from ...model.cluster import Cluster, DnsServer
from ...model.documents import mapping_at, records_at, text_at
from ...model.objects import KubeObject
from ...model.plan import ObjectChange, Plan

KEY = "hosts"
PATH = f"/etc/coredns/{KEY}"


def unmounted(cluster: Cluster, server: DnsServer) -> list[KubeObject]:
    """The workloads that mount its ConfigMap without the key. A secondary server shares the ConfigMap."""
    namespace = server.key.partition("/")[0]
    found = (workload.object for workload in cluster.workloads if workload.role == "DNS" and workload.object)
    return [item for item in found if item.namespace == namespace and _volumes(item, server) != _given(item)]


def is_patchable(workload: KubeObject) -> bool:
    """A merge patch replaces the whole list, and of a rare kind of volume only the name is read."""
    return workload.kind != "Pod" and all(len(volume) > 1 for volume in _given(workload))


def with_records(server: DnsServer, text: str | None) -> DnsServer:
    """As it runs once it has them."""
    if text is None:
        return server
    found, workload = server.workload.object, server.workload
    if text and found and _volumes(found, server) != _given(found):
        spec = {**found.pod_spec, "volumes": _volumes(found, server)}
        template = {**mapping_at(found.body, "spec", "template"), "spec": spec}
        body = {**found.body, "spec": {**mapping_at(found.body, "spec"), "template": template}}
        workload = replace(workload, object=replace(found, body=body))
    entries = "".join(f"{line}\n" for line in text.splitlines() if not is_passed_over(line))
    return replace(server, imports={**server.imports, PATH: entries}, workload=workload)


def is_passed_over(line: str) -> bool:
    """By the hosts plugin, though it is no comment. It may be anything that was pasted there."""
    words = line.partition("#")[0].split()
    return bool(words) and not (words[1:] and parse_address(words[0].partition("%")[0]))


def changes(cluster: Cluster, plan: Plan) -> Iterator[ObjectChange]:
    """The key of records that are gone is emptied: no pod starts if a key that its volume lists is missing."""
    for server in cluster.servers:
        if (text := plan.side_files.get(server.key)) is None or not server.config_map:
            continue
        found = server.config_map
        if text != found.data(KEY):
            yield ObjectChange("coredns", "v1", "ConfigMap", server.key, {"data": {KEY: text}}, found, found.owner)
        for workload in unmounted(cluster, server) if text else ():
            patch = {"spec": {"template": {"spec": {"volumes": _volumes(workload, server)}}}}
            yield ObjectChange("coredns", "apps/v1", workload.kind, workload.key, patch, workload, workload.owner)


def _given(workload: KubeObject) -> list[Mapping[str, Any]]:
    return list(records_at(workload.pod_spec, "volumes"))


def _volumes(workload: KubeObject, server: DnsServer) -> list[Mapping[str, Any]]:
    def with_key(volume: Mapping[str, Any]) -> Mapping[str, Any]:
        source, items = mapping_at(volume, "configMap"), records_at(volume, "configMap", "items")
        is_its_own = text_at(source, "name") == server.key.partition("/")[2]
        if not (is_its_own and items) or any(text_at(item, "path") == KEY for item in items):
            return volume
        return {**volume, "configMap": {**source, "items": [*items, {"key": KEY, "path": KEY}]}}

    return list(map(with_key, _given(workload)))
