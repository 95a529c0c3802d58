"""The entry points: the Flux and Argo CD objects, and the overlays, that nothing else deploys."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..contents import ManifestFile
from .clusters import SHARED
from .entries import MENTION, Entries
from .overlays import Overlay, Overlays
from .tree import KUSTOMIZATIONS, Tree


class Root(NamedTuple):
    path: str
    overlay: Overlay | None  # None for a file with such objects


def given_overlays(tree: Tree, overlays: Overlays) -> list[Overlay]:
    paths = (path for path in tree.given if os.path.basename(path) in KUSTOMIZATIONS and os.path.isfile(path))
    return [overlays.at(folder) for path in paths if tree.kustomization_in(folder := os.path.dirname(path)) == path]


def self_deployed(
    tree: Tree, given: list[Overlay], entries: Entries, read: Callable[[str], ManifestFile]
) -> Iterator[Root]:
    """Included overlays that hold the object that deploys them, as a cluster's folder does after `flux bootstrap`."""
    children = {child for overlay in given for child in overlay.children}
    for overlay in given:
        if overlay in children and not overlay.is_component and os.path.basename(overlay.folder) not in SHARED:
            own = (path for path in overlay.files if path.startswith(f"{overlay.folder}/"))
            objects = (found for path in own if MENTION.search(tree.text(path)) for found in read(path).objects)
            if any(entry.folder == overlay.folder for found in objects for entry in entries.of(found)):
                yield Root(overlay.file, overlay)


def roots_in(tree: Tree, given: list[Overlay], entries: Entries, read: Callable[[str], ManifestFile]) -> list[Root]:
    """By the paths as they are written. One that a patch or a variable leads to is ruled out after the builds."""
    mentions = {path for path in tree.given if MENTION.search(tree.text(path))}
    steps: dict[str, set[str]] = {}

    def named_by(path: str) -> Iterator[str]:
        for found in (made for given in read(path).objects for made in entries.expanded(given)):
            for overlay in filter(None, (entry.overlay for entry in entries.of(found))):
                yield from (overlay.file, *overlay.files)

    def reach(start: set[str]) -> set[str]:
        reached, new = set(start), start
        while new:
            for path in (new & mentions) - steps.keys():
                steps[path] = set(named_by(path))
            new = {other for path in new & mentions for other in steps[path]} - reached
            reached |= new
        return reached

    included = {path for overlay in given for path in overlay.files}
    tops = [overlay for overlay in given if overlay.file not in included and not overlay.is_component]
    candidates = {Root(overlay.file, overlay): reach({overlay.file, *overlay.files}) for overlay in tops}
    alone = mentions - included - {overlay.file for overlay in given}
    candidates |= {Root(path, None): reach({path}) for path in sorted(alone)}
    roots: list[Root] = []
    covered: set[str] = set()
    for root in sorted(candidates, key=lambda root: -len(candidates[root])):
        if root.path not in covered:
            roots.append(root)
            covered |= candidates[root]
    return sorted(roots, key=lambda root: root.path)
