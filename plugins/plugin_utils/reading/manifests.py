"""What each file of noloop_manifests holds, and whether it was understood."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..model.documents import decode, load_all, text_at
from ..model.errors import InvalidInput
from ..model.inputs import Inputs
from ..model.installer import Installer
from ..model.objects import KubeObject
from .objects import READ, is_unknown, objects_in

NO_OBJECT = "holds YAML, but no Kubernetes object"
_MESSAGE = re.compile(r"(error|fatal|unable to)\b|E\d{4} ", re.IGNORECASE)  # "Error: ..." is valid YAML


@dataclass(frozen=True)
class ManifestFile:
    path: str
    objects: Sequence[KubeObject] = ()
    gap: str = ""  # why some or all of it says nothing about the cluster, to follow its path in a sentence
    error: InvalidInput | None = None  # why it is refused


def files_of(inputs: Inputs) -> list[ManifestFile]:
    return _read_files(tuple(inputs.manifests))


@lru_cache(maxsize=1)
def _read_files(manifests: tuple[tuple[str, bytes], ...]) -> list[ManifestFile]:
    return [read_file(path, content) for path, content in manifests]


def read_file(path: str, content: bytes) -> ManifestFile:
    try:
        documents = load_all(decode(content, path), path, refuse_joined=True)
        objects = [found for document in documents for found in objects_in(document, path)]
    except InvalidInput as error:
        return ManifestFile(path, error=error)
    return ManifestFile(path, objects, _gap(documents, objects))


def _gap(documents: list[Any], objects: list[KubeObject]) -> str:
    if not documents:
        return "is empty, or holds only comments"
    keys = (key for one in documents if isinstance(one, dict) for key in one if text_at(one, key))
    if any(_MESSAGE.match(str(key)) for key in keys) or any(found.kind == "Status" for found in objects):
        return "holds an error message in place of objects"
    for found in objects:
        if is_unknown(found.kind, version := text_at(found.body, "apiVersion")):
            return f"holds an object of kind {found.kind!r}, which {version} doesn't have"
    return "" if objects or any(text_at(one, "kind") for one in documents) else NO_OBJECT


def rival_versions(objects: Iterable[KubeObject], installers: Sequence[Installer]) -> Iterator[list[KubeObject]]:
    """The copies of each object that we read and that is given in differing versions. Only the last is judged."""
    copies: dict[tuple[str, str], list[KubeObject]] = {}
    for found in objects:
        if found.kind in READ:
            copies.setdefault((found.kind, found.key), []).append(found)
    for group in copies.values():
        if any(_substance(one, installers) != _substance(group[0], installers) for one in group[1:]):
            yield group


def _substance(found: KubeObject, installers: Sequence[Installer]) -> Any:
    """Without what differs between two exports of one object."""
    body = {key: value for key, value in found.body.items() if key not in ("apiVersion", "metadata", "status")}
    return next(filter(None, (one.substance(found) for one in installers)), body)
