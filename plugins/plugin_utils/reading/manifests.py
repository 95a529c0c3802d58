"""What each file of noloop_manifests holds, and whether it was understood."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import yaml

from ..model.documents import decode, load_all, mapping_at, text_at
from ..model.errors import InvalidInput
from ..model.inputs import Inputs, Unread
from ..model.objects import SYSTEM, KubeObject
from ..model.releases import Release
from .kinds import EDITABLE, is_unknown, objects_in
from .other_files import HELM_TEMPLATE, VALUES, Layout
from .partial_objects import set_aside_if_partial
from .releases.kinds import releases_in
from .releases.rendering import matters, render

_AGAIN = "Export it again, or leave it out."
_MESSAGE = re.compile(r"(error|fatal|unable to)\b|E\d{4} ", re.IGNORECASE)  # "Error: ..." is valid YAML
_DNS_SETTING = re.compile(r"Corefile|dnsPolicy|dnsConfig|hostAliases|resolv[-.]?[cC]onf|clusterDNS|(?<![\w-])forward\b")
_DNS_RISK = re.compile(r"Corefile|ClusterFirstWithHostNet")
_TEMPLATE = re.compile(r"^[ \t]*(- |[\w./-]+: +)?\{[{%]", re.MULTILINE)
_SERVER = re.compile(r"coredns|rke2-coredns-rke2-coredns|node-?local-?dns")
_SEALED = ("EncryptedSecret", "SealedSecret")


@dataclass(frozen=True)
class ManifestFile:
    path: str
    objects: Sequence[KubeObject] = ()  # with what its releases would render
    gap: str = ""  # why some or all of it was not read, to follow its path in a sentence
    fix: str = _AGAIN
    warns: bool = False  # what was not read may bear on DNS
    error: InvalidInput | None = None  # why it is refused


@dataclass(frozen=True)
class Repository:
    files: Sequence[ManifestFile]
    releases: Sequence[Release]  # those that bear on DNS

    @property
    def objects(self) -> list[KubeObject]:
        return [found for file in self.files for found in file.objects]


def files_of(inputs: Inputs) -> Sequence[ManifestFile]:
    return read_repository(inputs.manifests).files


def read_repository(manifests: Sequence[tuple[str, bytes]]) -> Repository:
    return _read(tuple(manifests))


@lru_cache(maxsize=1)
def _read(manifests: tuple[tuple[str, bytes], ...]) -> Repository:
    contents = dict(manifests)
    layout = Layout(contents)
    files = [_read_file(path, content, layout, is_alone=len(manifests) == 1) for path, content in manifests]
    given = [found for file in files for found in file.objects]
    releases = list(filter(matters, releases_in([*given, *layout.generators], contents)))
    used = {layer.holder.path for release in releases for layer in release.layers if not layer.keys}
    real = {(found.kind, found.key) for found in given}  # Helm's own output is surer than ours
    made = [found for release in releases for found in render(release) if (found.kind, found.key) not in real]

    def completed(file: ManifestFile) -> ManifestFile:
        own = [found for found in made if found.path == file.path]
        return ManifestFile(file.path) if file.path in used else replace(file, objects=[*file.objects, *own])

    return Repository(list(map(completed, files)), releases)


def _read_file(path: str, content: bytes, layout: Layout, is_alone: bool) -> ManifestFile:
    if isinstance(content, Unread):
        return ManifestFile(path, gap=content.reason, fix=content.fix, warns=bool(content.fix))
    text = ""
    try:
        text = decode(content, path)
        if role := layout.role(path, text):
            return _passed_over(path, text, *role)
        documents = load_all(text, path, refuse_joined=True)
        objects = [_unless_encrypted(found) for document in documents for found in objects_in(document, path)]
    except InvalidInput as error:
        if _TEMPLATE.search(text) and not is_alone and _parses_as_template(text):
            return _passed_over(path, text, "is a template", "Render it, and give the output.")
        is_damaged = bool(_MESSAGE.match(text)) or not _is_yaml(text)
        signs = "kind|apiVersion" if is_damaged else r"\b(kind|apiVersion)[\"']?\s*:"
        if text and not (is_alone or _DNS_SETTING.search(text) or re.search(signs, text)):
            return ManifestFile(path, gap="is no YAML with Kubernetes objects", warns=is_damaged)
        return ManifestFile(path, gap="can't be understood", error=error)
    if text.strip(" \r\n-") and not documents:  # a failed export leaves no comment
        return ManifestFile(path, gap="" if "# Source: " in text else "holds only comments")
    if gap := _gap(documents, objects):
        return ManifestFile(path, objects, gap, warns=True)
    if any(found.kind in _SEALED for found in objects):
        return ManifestFile(path, objects, "holds an encrypted Secret", "Decrypt it, or leave it out.")
    if documents and not (objects or any(text_at(one, "kind") for one in documents)):
        return _passed_over(path, text, "holds YAML, but no Kubernetes object", VALUES)
    return ManifestFile(path, list(map(set_aside_if_partial, objects)))


def _passed_over(path: str, text: str, reason: str, fix: str) -> ManifestFile:
    """An application's chart offers dnsPolicy and its like as a matter of course."""
    settings, signs = re.sub(r"(?m)^\s*#.*", "", text), _DNS_RISK if fix == HELM_TEMPLATE else _DNS_SETTING
    return ManifestFile(path, gap=reason, fix=fix, warns=bool(signs.search(settings)))


def _is_yaml(text: str) -> bool:
    """Whatever tags and values it has."""
    try:
        deque(yaml.parse(text, yaml.SafeLoader), maxlen=0)
    except yaml.YAMLError:
        return False
    return True


def _parses_as_template(text: str) -> bool:
    """A broken manifest may hold such marks too, as in a Corefile."""
    try:
        load_all(re.sub(r"\{[{%].*[%}]\}", "x", re.sub(r"(?m)^[ \t]*\{[{%].*", "", text)), "")
    except InvalidInput:
        return False
    return True


def _unless_encrypted(found: KubeObject) -> KubeObject:
    """SOPS may have encrypted only the data, or every value."""
    if "sops" in found.body and (found.kind == "Secret" or found.kind.startswith("ENC[")):
        return replace(found, body={"kind": "EncryptedSecret", "metadata": found.body.get("metadata")})
    return found


def _gap(documents: list[Any], objects: list[KubeObject]) -> str:
    if not documents:
        return "is empty, or holds only comments"
    keys = (key for one in documents if isinstance(one, dict) for key in one if text_at(one, key))
    if any(_MESSAGE.match(str(key)) for key in keys) or any(found.kind == "Status" for found in objects):
        return "holds an error message in place of objects"
    for found in objects:
        if is_unknown(found.kind, version := text_at(found.body, "apiVersion")):
            return f"holds an object of kind {found.kind!r}, which {version} doesn't have"
        if found.kind in EDITABLE and not (found.name or text_at(found.body, "metadata", "generateName")):
            return f"holds a {found.kind} with no name"
        if _lacks_corefile(found):
            return f"holds {found.source}, which has no key `Corefile`"
    return ""


def _lacks_corefile(found: KubeObject) -> bool:
    is_servers = found.kind == "ConfigMap" and found.namespace == SYSTEM and _SERVER.fullmatch(found.name)
    return bool(is_servers) and "Corefile" not in mapping_at(found.body, "data")
