"""JSON merge patches, taken apart into single fields."""

from __future__ import annotations

import hashlib
import json
from typing import Any, Iterator

from ...kube.client import FIELD_MANAGER
from ...kube.objects import Object, dig


def fields_of(patch: Object, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each path that the patch sets, with its value."""
    for key, value in patch.items():
        if isinstance(value, dict):
            yield from fields_of(value, (*above, key))
        else:
            yield (*above, key), None if value == [] else value  # the API server drops an empty list


def patch_of(fields: dict[tuple[str, ...], Any]) -> Object:
    patch: Object = {}
    for path, value in fields.items():
        parent = patch
        for key in path[:-1]:
            parent = parent.setdefault(key, {})
        parent[path[-1]] = value
    return patch


def present(item: Object | None, patch: Object) -> Object:
    """What the object has in the places that the patch sets; itself a patch."""
    return patch_of({path: dig(item, *path) for path, _ in fields_of(patch)})


def holds(item: Object | None, patch: Object) -> bool:
    return all(dig(item, *path) == value for path, value in fields_of(patch))


def pruned(item: Object, patch: Object) -> Object:
    """The patch, removing as a whole each mapping that it would leave empty."""
    result = {}
    for key, value in patch.items():
        if isinstance(value, dict) and isinstance(item.get(key), dict):
            value = pruned(item[key], value)
            if all(left is None for left in {**item[key], **value}.values()):
                value = None
        result[key] = value
    return result


def fingerprint(item: Object | None) -> str:
    """Changes with an edit, but not with the status. "" for no object."""
    if item is None:
        return ""
    content = {key: value for key, value in item.items() if key not in ("metadata", "status")}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def last_editor(item: Object | None) -> str:
    """The program that wrote to the object last, other than noloop.dns; or ""."""
    managers = dig(item, "metadata", "managedFields") or []
    edits = [entry for entry in managers if entry.get("manager") != FIELD_MANAGER and not entry.get("subresource")]
    return str(max(edits, key=lambda entry: entry.get("time", "")).get("manager", "")) if edits else ""
