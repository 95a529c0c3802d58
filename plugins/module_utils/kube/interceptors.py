"""Find the objects of a live cluster that can block, redirect or answer a query."""

from __future__ import annotations

from typing import Any, Iterator

from ..dns.interceptors import KINDS, POLICY, kind_of
from .client import ApiError, Client, tolerating
from .objects import INTERCEPTOR, NOT_READ, UNLISTED, Object, note, ref

_SECRET_KEYS = ("http", "kafka", "l7", "l7Protocols", "originatingTLS", "terminatingTLS", "description")


def listed(client: Client) -> Iterator[Object]:
    """A request that fails gives a note. It leaves the rest of the cluster read, so it holds no repair up."""
    request = "get /apis"
    try:
        groups = {group["name"]: group for group in _discover(client, "/apis").get("groups") or []}
    except ApiError as error:
        yield _unlisted(request, error)
        return
    served: dict[str, list[str]] = {}
    for row in KINDS:
        group = next((groups[name] for name in row.groups if name in groups), None)
        if not (row.resource and group):
            continue
        request = f"list {row.resource}.{group['name']}"
        try:
            version = _version_with(client, group, row.resource, served)
            for item in client.each({**ref(version, row.kind), "resource": row.resource}) if version else ():
                yield from found_in(item)
        except ApiError as error:
            yield _unlisted(request, error)
            if error.status == 0:  # each further request would only time out
                return


def found_in(item: Object) -> Iterator[Object]:
    """What may leave the cluster of an object, if it is in the table."""
    metadata = {key: item["metadata"][key] for key in ("name", "namespace") if key in item["metadata"]}
    row = kind_of(item, metadata["name"])
    if row and (row.traced or (row.effect == POLICY and not row.sign)):
        rules: Object = {key: _without_requests(item[key]) for key in ("spec", "specs") if key in item}
        yield {"apiVersion": item["apiVersion"], "kind": item["kind"], "metadata": metadata, **rules}
    elif row:
        yield {**note(INTERCEPTOR, "", row=KINDS.index(row)), "metadata": metadata}


def mesh_settings(client: Client, workload: Object) -> Iterator[Object]:
    """Istio keeps them in a ConfigMap beside its control plane, under the same revision."""
    namespace, name = workload["metadata"]["namespace"], workload["metadata"]["name"]
    if workload["kind"] == "Deployment" and name.partition("-")[0] == "istiod":
        target = ref("v1", "ConfigMap", namespace, name.replace("istiod", "istio", 1))
        try:
            settings = client.get(target)
        except ApiError as error:
            yield _unlisted(f"get ConfigMap {namespace}/{target['name']}", error)
        else:
            yield from found_in(settings) if settings else ()


def _discover(client: Client, path: str) -> Object:
    with tolerating(404):
        return client.document(path)
    return {}


def _version_with(client: Client, group: Object, resource: str, served: dict[str, list[str]]) -> str:
    """A group lists its preferred version first, and that need not have every kind."""
    for version in (str(entry["groupVersion"]) for entry in group.get("versions") or []):
        if version not in served:
            served[version] = [entry["name"] for entry in _discover(client, f"/apis/{version}").get("resources") or []]
        if resource in served[version]:
            return version
    return ""


def _unlisted(request: str, error: ApiError) -> Object:
    return note(NOT_READ, request, request=request, purpose=UNLISTED, error="" if error.status == 403 else str(error))


def _without_requests(value: Any) -> Any:
    """A rule for HTTP requests may name a header's secret value."""
    if isinstance(value, list):
        return [_without_requests(item) for item in value]
    if isinstance(value, dict):
        kept = ((key, inner) for key, inner in value.items() if key not in _SECRET_KEYS)
        return {key: inner if key == "matchLabels" else _without_requests(inner) for key, inner in kept}
    return value
