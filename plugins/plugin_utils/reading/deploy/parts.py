"""What one build, or one file that no build uses, gives a cluster."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ...model.documents import mapping_at
from ...model.objects import KubeObject
from ..contents import ManifestFile, settled
from ..other_files import Gap

_PATCHES = ("patches", "patchesStrategicMerge", "patchesJson6902", "images", "postRenderers", "kustomize")


@dataclass(frozen=True, eq=False)
class Part:
    path: str  # the folder that was built, or the file
    files: Sequence[ManifestFile]
    cluster: str = ""  # "" for each of them
    root: str = ""  # the entry point that led to it; "" for a file that stands alone
    controller: Literal["", "flux", "argo"] = ""  # that which deploys it

    @cached_property
    def objects(self) -> list[KubeObject]:
        return [found for file in self.files for found in file.objects]


def files_with(objects: Iterable[KubeObject]) -> Iterator[ManifestFile]:
    by_path: dict[str, list[KubeObject]] = {}
    for found in objects:
        by_path.setdefault(found.path, []).append(found)
    return (settled(path, own) for path, own in by_path.items())


def with_gap(path: str, gap: Gap, fatal: bool = False, cause: str = "") -> ManifestFile:
    return ManifestFile(path, (), gap.reason, gap.fix, gap.warns or fatal, fatal=fatal, cause=cause)


def merged(files: Iterable[ManifestFile]) -> list[ManifestFile]:
    """One for each path, with the gravest of its gaps. An object that two builds give alike counts once."""
    by_path: dict[str, list[ManifestFile]] = {}
    for file in files:
        by_path.setdefault(file.path, []).append(file)
    return [group[0] if len(group) == 1 else _one(group) for group in by_path.values()]


def _one(group: list[ManifestFile]) -> ManifestFile:
    gravest = max(group, key=lambda file: (bool(file.error), file.fatal, file.warns, bool(file.gap)))
    copies: dict[tuple[str, str], list[KubeObject]] = {}
    for found in (found for file in group for found in file.objects):
        known = copies.setdefault((found.kind, found.key), [])
        known += [] if any(other.body == found.body for other in known) else [found]
    return replace(gravest, objects=[found for known in copies.values() for found in known])


def without_patches(found: KubeObject) -> KubeObject:
    """For a Flux or Argo CD object whose patches have been dealt with, so that they are not reported as well."""

    def cut(settings: object) -> object:
        if isinstance(settings, list):
            return list(map(cut, settings))
        pairs = mapping_at(settings).items()
        return {
            key: cut(inner) if key in ("source", "sources") else inner for key, inner in pairs if key not in _PATCHES
        }

    return replace(found, body={**found.body, "spec": cut(found.body.get("spec"))})
