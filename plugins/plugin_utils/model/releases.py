"""A Helm release that a controller installs, and the objects that stand for what its chart renders."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import PurePath
from typing import Any, Literal

from .charts import Version
from .documents import dig, mapping_at
from .objects import KubeObject
from .values import merged


@dataclass(frozen=True, eq=False)
class Layer:
    """One source of a release's values."""

    holder: KubeObject  # the release, or a ConfigMap, Secret or file beside it
    keys: tuple[str, ...]  # where in the holder; a list's item is named by its number
    values: Mapping[str, Any]
    form: Literal["mapping", "text", "other"] = "other"  # "other" is secret, or set value by value
    text: str = ""


def combined(layers: Iterable[Layer]) -> Mapping[str, Any]:
    values: Mapping[str, Any] = reduce(merged, (layer.values for layer in layers), {})
    return values


@dataclass(frozen=True, eq=False)
class Release:
    object: KubeObject
    chart: str
    version: str  # as written: it may be a range, or ""
    name: str
    namespace: str  # of what it installs
    layers: tuple[Layer, ...]  # a later one wins
    cluster: str = ""  # where the release names one
    missing: tuple[str, ...] = ()  # the sources of values that were not given, or not understood
    prefix: tuple[str, ...] = ()  # the key of a subchart's values
    selector: tuple[tuple[str, str], ...] = ()  # the labels of the clusters that get it

    @cached_property
    def values(self) -> Mapping[str, Any]:
        return mapping_at(combined(self.layers), *self.prefix)

    def value(self, path: str) -> Any:
        return dig(self.values, *path.split(".")) if path else None

    @property
    def pinned(self) -> Version:
        """Empty unless it names one version."""
        found = re.fullmatch(r"=?v?(\d+)\.(\d+)\.(\d+)([-+][\w.-]+)?", self.version.strip())
        return tuple(map(int, found.groups()[:3])) if found else ()

    @property
    def source(self) -> str:
        """Without the folder, so that a finding has the same id in each checkout."""
        return f"{self.object.source} in {PurePath(self.object.path).name}"


@dataclass(frozen=True, eq=False)
class Rendered(KubeObject):
    """Only what bears on DNS. Its path and line are the release's."""

    release: Release = field(kw_only=True)
    remark: str = ""

    @property
    def source(self) -> str:
        return f"{self.release.source}{self.remark}"
