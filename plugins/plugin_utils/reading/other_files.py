"""The YAML of a repository that gives no objects as it stands: a chart's source, patches, CI files."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from ..model.documents import decode, load_one, records_at, text_at, texts_at
from ..model.errors import InvalidInput
from ..model.objects import KubeObject

HELM_TEMPLATE = "Render the chart with `helm template`, and give the output."
KUSTOMIZE = "Render its folder with `kubectl kustomize`, and give the output."
VALUES = (
    "If these are a chart's values, give the output of `helm template CHART --values THIS_FILE`, or the release "
    "that uses them."
)
_KUSTOMIZATION = re.compile(r"kustomization\.ya?ml", re.IGNORECASE)
_CI = re.compile(r"(azure-pipelines|bitbucket-pipelines|cloudbuild|buildspec|(docker-)?compose|.*-ci)\.ya?ml")
_VALUES = re.compile(r"(.*[.-])?values([.-].*)?\.(ya?ml|json)")


class Layout:
    """What the files say about each other."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._charts = {PurePath(path).parent for path in files if PurePath(path).name == "Chart.yaml"}
        self._patches: set[str] = set()
        self.generators: list[KubeObject] = []  # of the kinds ConfigMapGenerator and SecretGenerator
        for path, content in files.items():
            if _KUSTOMIZATION.fullmatch(PurePath(path).name):
                with suppress(InvalidInput):  # it is listed as not read anyway
                    self._add(path, load_one(decode(content, path), path))

    def _add(self, path: str, settings: Mapping[str, Any]) -> None:
        self._patches |= {os.path.normpath(PurePath(path).parent / name) for name in _patch_files(settings)}
        for key, kind in (("configMapGenerator", "ConfigMapGenerator"), ("secretGenerator", "SecretGenerator")):
            self.generators += [
                KubeObject({"kind": kind, "metadata": {"name": one.get("name")}, "files": one.get("files")}, path)
                for one in records_at(settings, key)
            ]

    def role(self, path: str, text: str) -> tuple[str, str] | None:
        """Why it is not read, and how to have it judged. None for a file that is to be read."""
        file = PurePath(path)
        if os.path.normpath(path) in self._patches:
            return "is a Kustomize patch", KUSTOMIZE
        if _KUSTOMIZATION.fullmatch(file.name) and "toolkit.fluxcd.io" not in text.partition("kind:")[0]:
            return "holds Kustomize's settings", KUSTOMIZE
        if self._charts.intersection(file.parents) and ("{{" in text or not _has_objects(text)):
            return "is part of a chart's source", HELM_TEMPLATE
        if _has_objects(text):
            return None
        if _CI.fullmatch(file.name):
            return "is a CI file", "Leave it out."
        return ("holds a chart's values, and no Kubernetes object", VALUES) if _VALUES.fullmatch(file.name) else None


def _has_objects(text: str) -> bool:
    """Whether it looks so, even if it can't be parsed."""
    return all(re.search(rf"(?m)^[^#\n]*?\b{key}[\"']?\s*:", text) for key in ("kind", "apiVersion"))


def _patch_files(settings: Mapping[str, Any]) -> Iterator[str]:
    for key in ("patches", "patchesStrategicMerge", "patchesJson6902", "replacements"):
        yield from texts_at(settings, key)
        yield from (text_at(one, "path") for one in records_at(settings, key))
    yield from texts_at(settings, "configurations") + texts_at(settings, "transformers")
