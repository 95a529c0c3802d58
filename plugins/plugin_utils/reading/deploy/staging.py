"""Copy what a build may read into a private folder. The repository itself is never written to."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ...model.documents import load_all, text_at
from ...model.errors import InvalidInput
from .overlays import Builtin, File, KeyedFile, Overlay
from .tree import Tree

_STAGED = re.compile(r"(?:\.\./)*\b(staged-\d+)(?:/kustomization\.yaml)?")


class Stage:
    """Each file and each kustomization gets a numbered name, side by side."""

    def __init__(self, folder: str, tree: Tree, inflate: Callable[[Overlay], list[str]]) -> None:
        """`inflate` gives the staged names of an overlay's rendered charts."""
        self.folder, self._tree, self._inflate = folder, tree, inflate
        self.paths: dict[str, str] = {}  # by staged name
        self._names: dict[object, str] = {}
        self._incomplete: set[Overlay] = set()

    def path_of(self, staged: str) -> str:
        found = _STAGED.search(staged)
        return self.paths.get(found[1], "") if found else ""

    def unstaged(self, text: str) -> str:
        return _STAGED.sub(lambda found: self.paths.get(found[1], found[0]), text)

    def is_incomplete(self, overlay: Overlay) -> bool:
        """Whether some of its objects are missing from the stage."""
        return not self._incomplete.isdisjoint(overlay.closure)

    def text(self, path: str, text: str) -> str:
        name = self._new(path)
        with open(os.path.join(self.folder, name), "w", encoding="utf-8", errors="replace", newline="") as file:
            file.write(text)
        return name

    def top(self, overlay: Overlay, more: tuple[str, ...] = ()) -> str:
        """For a build, in which each object is to name its file. `more` are staged files with further objects."""
        return self._kustomization(overlay, more, {"buildmetadata": ["originAnnotations"]})

    def _new(self, path: str) -> str:
        self.paths[name := f"staged-{len(self.paths)}"] = path
        return name

    def _kustomization(self, overlay: Overlay, more: tuple[str, ...], extra: Mapping[str, Any]) -> str:
        settings = {key: self._plain(value) for key, value in overlay.settings.items() if not key.startswith("helm")}
        charts = self._inflate(overlay)
        if overlay.lacks_objects or len(charts) < len(overlay.charts):
            self._incomplete.add(overlay)
        if self.is_incomplete(overlay) or (overlay.is_component and self._incomplete):
            settings |= self._lenient(overlay, settings)
        added = [f"../{name}" for name in (*charts, *more)]
        settings["resources"] = [*settings.get("resources", ()), *added]
        if not any(value for key, value in settings.items() if key not in ("apiversion", "kind")):
            settings["buildmetadata"] = ["originAnnotations"]  # Kustomize refuses an empty one
        name = self._new(overlay.file)
        os.mkdir(os.path.join(self.folder, name))
        with open(os.path.join(self.folder, name, "kustomization.yaml"), "w", encoding="utf-8") as file:
            file.write(_json({**settings, **extra}))
        return name

    def _plain(self, value: Any) -> Any:
        if isinstance(value, (File, Overlay)):
            if value not in self._names:
                self._names[value] = (
                    self.text(value.path, self._tree.text(value.path))
                    if isinstance(value, File)
                    else self._kustomization(value, (), {})
                )
            return f"../{self._names[value]}"
        if isinstance(value, KeyedFile):
            return f"{value.key}={self._plain(value.file)}"
        if isinstance(value, Builtin):
            return "../" + self.text("", _json(self._plain(value.record)))
        if isinstance(value, Mapping):
            return {str(key): self._plain(inner) for key, inner in value.items()}
        return list(map(self._plain, value)) if isinstance(value, list) else value

    def _lenient(self, overlay: Overlay, settings: Mapping[str, Any]) -> dict[str, Any]:
        """A patch fails the build if its object is missing, unless it has a `target`. So does a generator's merge."""
        patches: list[Any] = []
        for text, record in patches_of(overlay, self._tree):
            if record.get("target"):
                patches.append(self._plain(record))
                continue
            for document in _documents(text):
                target = {"kind": text_at(document, "kind"), "name": re.escape(text_at(document, "metadata", "name"))}
                patches.append({"patch": _json(document), "target": target})
        lenient = {"patches": patches, "patchesstrategicmerge": [], "patchesjson6902": []}
        below = "\n".join(self._tree.text(path) for path in overlay.files - set(overlay.edits))
        for key in ("configmapgenerator", "secretgenerator") if not overlay.is_component else ():
            lenient[key] = [
                record if text_at(record, "name") in below else {**record, "behavior": "create"}
                for record in settings.get(key, ())
            ]
        return lenient


def patches_of(overlay: Overlay, tree: Tree) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The text of each, and its settings."""
    for key in ("patchesstrategicmerge", "patches", "patchesjson6902"):
        for item in overlay.settings.get(key, ()):
            record = item if isinstance(item, Mapping) else {"path" if isinstance(item, File) else "patch": item}
            file = record.get("path")
            yield tree.text(file.path) if isinstance(file, File) else text_at(record, "patch"), record


def targets_of(text: str, record: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Patterns for the kind and the name of the objects that a patch is for."""
    if record.get("target"):
        return [(text_at(record, "target", "kind"), text_at(record, "target", "name"))]
    return [(text_at(document, "kind"), text_at(document, "metadata", "name")) for document in _documents(text)]


def _documents(text: str) -> list[Any]:
    with suppress(InvalidInput):
        return load_all(text, "")
    return [{"kind": "", "patch": text}]  # which Kustomize refuses in turn


def _json(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False).encode("utf-8", "replace").decode()
