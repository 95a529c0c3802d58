"""What a kustomization names. Each name is resolved here, so that Kustomize gets to see no other file and no URL."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ...model.documents import load_all, load_one, records_at, text_at
from ...model.errors import InvalidInput
from ...model.messages import Message, message
from ...model.objects import KubeObject
from ..other_files import Gap, is_manifest
from ..paths import lies_in
from ..releases.kinds import INFLATION
from .tree import Tree

_REMOTE = re.compile(r"[\w+]+://|git(@|::)|gh:|[\w.-]+@[\w.-]+:|(github\.com|gitlab\.com|bitbucket\.org)[/:]", re.I)
_INCLUDES = ("resources", "bases", "components")
_FILE_LISTS = ("crds", "configurations", "patchesstrategicmerge")
_RECORDS = ("patches", "patchesjson6902", "replacements", "configmapgenerator", "secretgenerator")
_PLUGINS = ("generators", "transformers", "validators")
_INERT = {*_INCLUDES[:2], "apiversion", "kind", "metadata", "buildmetadata", "sortoptions", "commonannotations"}
_INERT |= {"helmcharts", "helmglobals"}


class File(NamedTuple):
    path: str


class Omission(NamedTuple):
    """What a build goes without."""

    gap: Gap
    changes: bool = False  # it would have changed the other objects


@dataclass(eq=False)
class Overlay:
    file: str  # the kustomization, or the Flux or Argo CD object that stands for one
    folder: str
    settings: dict[str, Any] = field(default_factory=dict)  # by keys in lower case, with File and Overlay for names
    resources: list[str] = field(default_factory=list)
    children: list["Overlay"] = field(default_factory=list)
    edits: list[str] = field(default_factory=list)  # its patches, its generators' files and their like
    charts: list[KubeObject] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    lacks_objects: bool = False

    @cached_property
    def closure(self) -> list["Overlay"]:
        """Itself first."""
        return list(dict.fromkeys([self, *(inner for child in self.children for inner in child.closure)]))

    @cached_property
    def files(self) -> set[str]:
        """Without its own."""
        below = (path for child in self.children for path in (child.file, *child.files))
        return {*self.resources, *self.edits, *below}

    @property
    def is_component(self) -> bool:
        return self.settings.get("kind") == "Component"

    @property
    def changes(self) -> bool:
        """Whether it does more than to list files."""
        return any(value for key, value in self.settings.items() if key not in _INERT)


class Overlays:
    def __init__(self, tree: Tree, download: bool) -> None:
        self._tree, self._download = tree, download
        self._read: dict[str, Overlay] = {}
        self._open: set[str] = set()

    def at(self, folder: str) -> Overlay:
        """The folder must have a kustomization."""
        if folder not in self._read:
            file = self._tree.kustomization_in(folder)
            self._open.add(os.path.realpath(folder))
            try:
                self._read[folder] = self.made(file, folder, load_one(self._tree.text(file), file))
            except InvalidInput as error:
                gap = Gap(message("deploy.not-understood", why=error.summary), error.fix, warns=True)
                self._read[folder] = Overlay(file, folder, omissions=[Omission(gap, changes=True)])
            self._open.discard(os.path.realpath(folder))
        return self._read[folder]

    def made(self, file: str, folder: str, given: Mapping[str, Any]) -> Overlay:
        """Kustomize takes its keys in any case."""
        overlay = Overlay(file, folder)
        lowered = {str(key).casefold(): value for key, value in given.items()}
        for key, value in lowered.items():
            items = value if isinstance(value, list) else [] if value is None else [value]
            if key in _INCLUDES:
                value = [found for item in items if (found := self._included(overlay, str(item)))]
            elif key in _FILE_LISTS:
                value = [found for item in items if (found := self._file_or_text(overlay, str(item)))]
            elif key in _RECORDS:
                value = [found for item in items if (found := self._record(overlay, item, key == "secretgenerator"))]
            elif key in _PLUGINS:
                value = [found for item in items for found in self._plugins(overlay, str(item), key)]
            elif key == "openapi":
                value = self._record(overlay, value)
            elif key in ("helmcharts", "helmchartinflationgenerator"):
                home = text_at(lowered, "helmglobals", "chartHome")
                for item in records_at(lowered, key):
                    self._chart(overlay, {"chartHome": home, **item})
                value = len(items)
            overlay.settings[key] = value
        return overlay

    def _included(self, overlay: Overlay, name: str) -> File | Overlay | str | None:
        path = os.path.normpath(os.path.join(overlay.folder, name))
        if not os.path.isabs(name) and self._tree.kustomization_in(path):
            if os.path.realpath(path) in self._open:
                self._omit(overlay, message("deploy.circle", name=name), changes=True)
                return None
            overlay.children.append(child := self.at(path))
            return child
        found = self._file(overlay, name, is_edit=False)
        overlay.lacks_objects |= found is None
        return found

    def _file_or_text(self, overlay: Overlay, item: str) -> File | str | None:
        """Kustomize opens a text that it can't parse as a path, so that must not lead out of the stage."""
        is_text = re.search(r"\n|^\s*\{|: ", item) and not os.path.normpath(item).startswith(("/", "../"))
        return item if is_text and not _REMOTE.match(item) else self._file(overlay, item)

    def _file(
        self, overlay: Overlay, name: str, is_edit: bool = True, is_secret: bool = False, is_data: bool = False
    ) -> File | str | None:
        """`is_data` if its text goes into an object as it stands."""
        path = os.path.normpath(os.path.join(overlay.folder, name))
        is_beside = (is_data or path not in self._tree.named) and self._tree.is_beside(path)
        is_foreign = is_beside and not lies_in(path, overlay.folder) and self._tree.has(path)
        if is_foreign and (is_data or not is_manifest(self._tree.text(path))):
            self._omit(overlay, message("deploy.outside", name=name), changes=True)
            return None
        if not os.path.isabs(name) and self._tree.has(path):
            (overlay.edits if is_edit else overlay.resources).append(path)
            return File(path)
        if _REMOTE.match(name) and self._download and not name.lower().startswith("file:"):
            return name
        if _REMOTE.match(name):
            gap = Gap(message("deploy.remote", name=name.partition("?")[0]), message("deploy.remote-fix"), warns=True)
            overlay.omissions.append(Omission(gap, changes=is_edit))
        elif os.path.isabs(name) or not self._tree.may_read(path):
            self._omit(overlay, message("deploy.outside", name=name), changes=True)
        elif is_secret:  # such a file is often kept out of Git
            overlay.omissions.append(Omission(Gap(message("deploy.absent", name=name), message("deploy.failed-fix"))))
        elif not self._tree.is_excluded(path):
            self._omit(overlay, message("deploy.absent", name=name), changes=True)
        return None

    def _omit(self, overlay: Overlay, reason: Message, changes: bool) -> None:
        overlay.omissions.append(Omission(Gap(reason, message("deploy.failed-fix"), warns=True), changes))

    def _record(self, overlay: Overlay, record: Any, is_secret: bool = False) -> Any:
        """None if it is nothing without a file that is missing."""
        if not isinstance(record, Mapping):
            return self._file_or_text(overlay, str(record)) if record else None
        resolved: dict[str, Any] = {}
        for given, value in record.items():
            key, items = str(given).casefold(), value if isinstance(value, list) else [value] if value else []
            if key in ("path", "env", "targetfilepath") and value:
                if (value := self._file(overlay, str(value), is_secret=is_secret, is_data=key == "env")) is None:
                    return None
            elif key in ("paths", "envs"):
                paths = (self._file(overlay, str(item), is_secret=is_secret, is_data=key == "envs") for item in items)
                value = list(filter(None, paths))
            elif key == "files":
                pairs = (str(item).partition("=") for item in items)
                named = ((first if file else os.path.basename(first), file or first) for first, _, file in pairs)
                files = ((name, self._file(overlay, file, is_secret=is_secret, is_data=True)) for name, file in named)
                value = [KeyedFile(name, file) for name, file in files if file]
            elif key == "patch" and str(value).startswith("["):
                value = self._as_json(overlay, str(value))
            elif key == "replacements":
                value = list(filter(None, (self._record(overlay, item) for item in items)))
            resolved[given] = value
        return resolved

    def _as_json(self, overlay: Overlay, patch: str) -> str:
        """Kustomize takes a patch in brackets for JSON, and refuses YAML there. What it means is clear all the same."""
        try:
            json.loads(patch)
        except (ValueError, RecursionError):
            with suppress(InvalidInput):
                patch = json.dumps(load_all(patch, overlay.file)[0], default=str)
                gap = Gap(message("deploy.no-json"), message("deploy.no-json-fix"), warns=True)
                overlay.omissions.append(Omission(gap))
        return patch

    def _plugins(self, overlay: Overlay, item: str, key: str) -> Iterator["Builtin"]:
        """Only Kustomize's own. Any other is a program."""
        folder = os.path.normpath(os.path.join(overlay.folder, item))
        if "\n" not in item and self._tree.kustomization_in(folder) and os.path.realpath(folder) not in self._open:
            inner = self.at(folder)
            overlay.edits += [inner.file, *inner.files]
            texts = [self._tree.text(path) for part in inner.closure for path in part.resources]
            if any(part.changes or part.omissions for part in inner.closure):
                self._omit(overlay, message("deploy.plugin", kind=item), changes=True)
        elif isinstance(found := self._file_or_text(overlay, item), File):
            texts = [self._tree.text(found.path)]
        else:
            texts = [found] if found else []
        for document in (document for text in texts for document in load_all(text, overlay.file)):
            kind = text_at(document, "kind")  # a list may hold any plugin, with any path
            is_builtin = text_at(document, "apiVersion") == "builtin" and not kind.endswith("List")
            if is_builtin and kind == "HelmChartInflationGenerator":
                self._chart(overlay, document)
            elif is_builtin and "config.kubernetes.io/function" not in str(document):
                yield from (Builtin(record) for record in [self._record(overlay, document)] if record)
            elif key != "validators":
                gap = Gap(message("deploy.plugin", kind=kind), message("deploy.plugin-fix"), kind.lower() != "ksops")
                overlay.omissions.append(Omission(gap, changes=key == "transformers"))
                overlay.lacks_objects = True

    def _chart(self, overlay: Overlay, entry: Mapping[str, Any]) -> None:
        spec = {**entry, "name": text_at(entry, "name") or text_at(entry, "chartName")}
        extra = entry.get("additionalValuesFiles")
        for name in filter(None, [text_at(entry, "valuesFile"), *(extra if isinstance(extra, list) else [])]):
            self._file(overlay, str(name))
        metadata = {"name": text_at(entry, "releaseName") or spec["name"], "namespace": text_at(entry, "namespace")}
        body = {"apiVersion": f"{INFLATION[0]}/v1", "kind": INFLATION[1], "metadata": metadata, "spec": spec}
        overlay.charts.append(KubeObject(body, overlay.file, 1))


class KeyedFile(NamedTuple):
    """An item of a generator's `files`."""

    key: str
    file: File | str


class Builtin(NamedTuple):
    """The settings of one of Kustomize's own generators or transformers."""

    record: Mapping[str, Any]
