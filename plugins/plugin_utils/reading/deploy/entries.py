"""The objects that tell Flux or Argo CD to deploy a folder."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from ...model.documents import dig, mapping_at, records_at, text_at, texts_at
from ...model.objects import KubeObject
from ..releases.kinds import argo_cluster
from .application_sets import applications_of, sources_of
from .overlays import Overlay, Overlays
from .tree import Tree

MENTION = re.compile(r"kustomize\.toolkit\.fluxcd\.io/v|argoproj\.io/v")
_APPENDED = ("patches", "patchesStrategicMerge", "patchesJson6902", "components", "images", "replicas")
_REPLACED = ("namePrefix", "nameSuffix", "namespace", "commonLabels")


@dataclass(frozen=True, eq=False)
class Entry:
    object: KubeObject
    folder: str  # "" if it is in another repository
    overlay: Overlay | None = None  # None for a chart
    is_plain: bool = False  # Argo CD applies such files as they stand
    namespace: str = ""  # for the objects that name none
    cluster: str = ""


def is_flux(found: KubeObject) -> bool:
    return found.kind == "Kustomization" and text_at(found.body, "apiVersion").startswith("kustomize.toolkit.fluxcd.io")


def is_argo(found: KubeObject) -> bool:
    is_application = found.kind in ("Application", "ApplicationSet")
    return is_application and text_at(found.body, "apiVersion").startswith("argoproj.io/")


class Entries:
    def __init__(self, tree: Tree, overlays: Overlays) -> None:
        self._tree, self._overlays = tree, overlays
        self._own_sources = {"flux-system"}

    def expanded(self, found: KubeObject) -> list[KubeObject]:
        is_set = found.kind == "ApplicationSet" and is_argo(found)
        return (applications_of(found, self._tree) if is_set else []) or [found]

    def of(self, found: KubeObject) -> Iterator[Entry]:
        if is_flux(found):
            yield self._flux(found, mapping_at(found.body, "spec"))
        elif is_argo(found) and found.kind == "Application":
            yield from (self._argo(found, source) for source in sources_of(found) if text_at(source, "path"))

    def read_values_of(self, found: KubeObject) -> None:
        """Files that an Application names may lie beside the given folder."""
        for source in sources_of(found) if is_argo(found) else ():
            folder = text_at(source, "path")
            for name in [*texts_at(source, "helm", "valueFiles"), *(["values.yaml"] if folder else [])]:
                from_top = name.partition("/")[2] if name.startswith("$") else os.path.join(folder, name)
                self._tree.has(self._tree.from_top(from_top, found.path))

    def _folder(self, found: KubeObject, source: str, name: str) -> str:
        """Every repository has a top, so that counts only for this one's source, or if it has a kustomization."""
        folder = self._tree.from_top(name, found.path)
        is_top = os.path.normpath(name.lstrip("/") or ".") == "."
        if is_top and source not in self._own_sources and not (folder and self._tree.kustomization_in(folder)):
            return ""
        if not os.path.isdir(folder) or self._tree.is_excluded(folder):
            return ""
        self._own_sources.add(source)
        return folder

    def _flux(self, found: KubeObject, spec: Mapping[str, Any]) -> Entry:
        folder = self._folder(found, text_at(spec, "sourceRef", "name"), text_at(spec, "path"))
        if not folder:
            return Entry(found, "")
        changes = {**spec, "namespace": spec.get("targetNamespace")}
        if spec.get("ignoreMissingComponents") is True:
            names = texts_at(spec, "components")
            changes["components"] = [name for name in names if os.path.exists(os.path.join(folder, name))]
        listed = () if self._tree.kustomization_in(folder) else self._tree.manifests_in(folder, True, (".yaml", ".yml"))
        overlay = self._overlay(found, folder, changes, list(filter(self._holds_objects, listed)))
        return Entry(found, folder, overlay, cluster=text_at(spec, "kubeConfig", "secretRef", "name"))

    def _holds_objects(self, path: str) -> bool:
        """.sourceignore usually keeps the other files from Flux. They are read on their own."""
        return os.path.isdir(path) or bool(re.search(r"(?m)^[{ ]*\"?apiVersion\"?:", self._tree.text(path)))

    def _argo(self, found: KubeObject, source: Mapping[str, Any]) -> Entry:
        folder = self._folder(found, text_at(source, "repoURL").removesuffix(".git"), text_at(source, "path"))
        spec = mapping_at(found.body, "spec")
        namespace, cluster = text_at(spec, "destination", "namespace"), argo_cluster(spec)
        if not folder or self._tree.has(os.path.join(folder, "Chart.yaml")):
            return Entry(found, folder, None, False, namespace, cluster)
        if self._tree.kustomization_in(folder):
            changes = dict(mapping_at(source, "kustomize"))
            changes["images"] = list(map(_image, texts_at(changes, "images")))
            changes["replicas"] = [
                {**entry, "count": int(count)}
                for entry in records_at(changes, "replicas")
                if (count := text_at(entry, "count")).isdecimal()
            ]
            return Entry(found, folder, self._overlay(found, folder, changes, []), False, namespace, cluster)
        listed = self._tree.manifests_in(
            folder, dig(source, "directory", "recurse") is True, (".yaml", ".yml", ".json")
        )
        wanted, unwanted = (text_at(source, "directory", key) for key in ("include", "exclude"))
        files = [
            path
            for path in listed
            if os.path.isfile(path)
            if _matches(name := os.path.relpath(path, folder), wanted or "*") and not _matches(name, unwanted)
        ]
        return Entry(found, folder, Overlay(found.path, folder, resources=files), True, namespace, cluster)

    def _overlay(self, found: KubeObject, folder: str, changes: Mapping[str, Any], listed: list[str]) -> Overlay:
        """Both controllers edit the folder's own kustomization, and Flux writes one where there is none."""
        own = {key: changes[key] for key in (*_APPENDED, *_REPLACED) if changes.get(key)}
        own["resources"] = [os.path.relpath(path, folder) for path in listed]
        added = self._overlays.made(found.path, folder, own)
        if not self._tree.kustomization_in(folder):
            return added
        base = self._overlays.at(folder)
        if not any(own.values()):
            return base
        settings = dict(base.settings)
        for key, value in added.settings.items():
            before = settings.get(key)
            if isinstance(before, list) and isinstance(value, list):
                value = before + value
            settings[key] = before | value if isinstance(before, dict) and isinstance(value, dict) else value
        return Overlay(
            base.file,
            folder,
            settings,
            base.resources,
            base.children + added.children,
            base.edits + added.edits,
            base.charts,
            base.omissions + added.omissions,
            base.lacks_objects or added.lacks_objects,
        )


def _image(text: str) -> dict[str, str]:
    """From `[OLD=]NAME[:TAG][@DIGEST]`."""
    old, _, new = text.rpartition("=")
    new, _, digest = new.partition("@")
    name, tag = new.rsplit(":", 1) if ":" in new.rpartition("/")[2] else (new, "")
    return {"name": old or name, "newName": name, "newTag": tag, "digest": digest}


def _matches(name: str, patterns: str) -> bool:
    return any(fnmatchcase(name, pattern.strip()) for pattern in patterns.strip("{}").split(","))
