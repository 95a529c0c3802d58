"""Which parts of a repository make up each cluster."""

import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import PurePath

from ...model.documents import mapping_at
from ...model.machine_configs import MachineConfig
from .parts import Part
from .siblings import forks
from .subjects import is_dns_object, touches_dns
from .tree import KUSTOMIZATIONS

_CLUSTER_FOLDERS = ("clusters", "environments", "envs", "overlays", "sites")
_STAGES = ("prod", "production", "staging", "stage", "dev", "development", "qa")
SHARED = ("base", "bases", "common", "shared", "components", "_base")


def named_by_folder(folder: str, top: str) -> str:
    """The cluster that a folder is for, or "". The folders above the given ones say nothing."""
    names = _below(folder, top)
    pairs = zip([os.path.basename(top), *names], names, strict=False)
    inner = (name for outer, name in pairs if outer in _CLUSTER_FOLDERS and name not in SHARED)
    return next(inner, "") or next(
        (name for name in takewhile(lambda name: name not in SHARED, names) if name in _STAGES), ""
    )


def _below(path: str, top: str) -> list[str]:
    return [name for name in PurePath(os.path.relpath(path or ".", top)).parts if name != ".."]


def clusters_of(parts: Sequence[Part], top: str) -> dict[str, list[Part]]:
    """A part that is for no one cluster goes to each."""
    named = {part.cluster for part in parts if part.cluster and part.objects}
    names = sorted(named | set(_side_by_side(parts, top)) | _siblings(parts, top, only_unnamed=True))

    def cluster(part: Part) -> str:
        if part.cluster in names or len(names) < 2:
            return part.cluster if part.cluster in names else ""
        folders = (name for path in (part.root, part.path) if path for name in _below(path, top))
        return next((name for name in folders if name in names), "")

    owners = {part: cluster(part) for part in parts}
    return {
        inner: own
        for name in names or [""]
        for variant, chosen in _variants(name, [part for part in parts if owners[part] in ("", name)], top, names)
        for inner, own in _divided(variant, chosen, [part for part in chosen if owners[part]], top)
    }


def _siblings(parts: Sequence[Part], top: str, only_unnamed: bool = False) -> set[str]:
    """The topmost folders side by side whose plain files rule each other out."""
    plain = {
        part: tuple(_below(part.path, top))
        for part in parts
        if not part.root and any(isinstance(found, MachineConfig) or is_dns_object(found) for found in part.objects)
    }
    found: dict[tuple[str, ...], set[str]] = {}
    for parent, sides in forks(plain):
        names = {name for part, name in sides.items() if not (only_unnamed and part.cluster)}
        if names and not set(sides.values()).intersection(SHARED):
            found.setdefault(parent, set()).update(names)
    return found[min(found, key=lambda parent: (len(parent), parent))] if found else set()


def _divided(name: str, parts: list[Part], own: list[Part], top: str) -> Iterator[tuple[str, list[Part]]]:
    """A folder that was taken for one cluster may hold several, as eu/a and eu/b."""
    names = _siblings(own, top)
    owners = {part: next(filter(names.__contains__, _below(part.path, top)), "") for part in own if names}
    if len(set(owners.values()) - {""}) < 2:
        yield name, parts
        return
    for inner in sorted(set(owners.values()) - {""}):
        chosen = [part for part in parts if owners.get(part, "") in ("", inner)]
        yield from _divided(f"{name}/{inner}", chosen, [part for part in own if owners[part] == inner], top)


def _side_by_side(parts: Sequence[Part], top: str) -> Iterator[str]:
    """Where two rivals' paths differ in one folder alone, that names their clusters, whatever else it holds."""
    for part, others in _rivals([part for part in parts if part.root and not part.cluster]).items():
        for other in others:
            for paths in ((part.root, other.root), (part.path, other.path)):
                own, theirs = (
                    _below(os.path.dirname(path) if path in (part.root, other.root) else path, top) for path in paths
                )
                differing = [name for name, twin in zip(own, theirs, strict=False) if name != twin]
                if len(own) == len(theirs) and len(differing) == 1:
                    yield differing[0]
                    break


def _rivals(parts: Sequence[Part]) -> dict[Part, set[Part]]:
    """Builds that give the same DNS object can't be for the same cluster, as two overlays of one base."""
    givers: dict[tuple[str, ...], list[Part]] = {}
    for part in parts if any(part.root for part in parts) else ():
        for identity in set(_identities(part)):
            givers.setdefault(identity, []).append(part)
    rivals: dict[Part, set[Part]] = {}
    for group in givers.values():
        for part in group:
            if others := {other for other in group if (part.root or other.root) and _differ(part, other)}:
                rivals.setdefault(part, set()).update(others)
    for inner, outer in _nested(parts):
        rivals.setdefault(inner, set()).add(outer)
        rivals.setdefault(outer, set()).add(inner)
    return rivals


def _nested(parts: Sequence[Part]) -> Iterator[tuple[Part, Part]]:
    """Two deployed overlays of which one includes the other, where both give an object that bears on DNS."""
    deployed: dict[str, list[Part]] = {}
    for part in (part for part in parts if part.controller):
        deployed.setdefault(part.path, []).append(part)

    def subjects(part: Part) -> set[tuple[str, str]]:
        return {(found.kind, found.key) for found in part.objects if touches_dns(found)}

    for outer in (part for group in deployed.values() for part in group):
        folders = {os.path.dirname(file.path) for file in outer.files if file.path.endswith(KUSTOMIZATIONS)}
        for inner in (part for folder in sorted(folders - {outer.path}) for part in deployed.get(folder, ())):
            if _differ(inner, outer) and subjects(inner) & subjects(outer):
                yield inner, outer


def _variants(name: str, parts: list[Part], top: str, names: list[str]) -> Iterator[tuple[str, list[Part]]]:
    """Each rival gets a cluster, with as many of the other parts as can stand beside it."""
    rivals = _rivals(parts)
    if not rivals:
        yield name, parts
    covered: set[Part] = set()
    taken: set[str] = set()
    for first in sorted(rivals, key=lambda part: (not part.cluster, not part.root, part.path)):
        if first in covered:
            continue
        chosen = {first}
        for other in sorted(rivals, key=lambda part: (part.root != first.root, part in covered, not part.cluster)):
            chosen |= {other} if rivals[other].isdisjoint(chosen) else set()
        is_main = bool(name) and first.cluster == name and not covered
        place = "/".join(_below(first.path, top)) or os.path.basename(first.path)
        if place in taken or any(other.path == first.path for other in rivals[first]):
            place = f"{place} ({'/'.join(_below(first.root, top))})"
        while place in taken:
            place += "+"
        covered |= chosen
        taken.add(place)
        title = name if is_main else f"{name} with {place}" if names[1:] else place
        yield title, [part for part in parts if part in chosen or part not in rivals]


def _identities(part: Part) -> Iterator[tuple[str, ...]]:
    for found in filter(is_dns_object, part.objects):
        yield found.kind, found.key
        if "Corefile" in mapping_at(found.body, "data"):  # under another name or in another namespace
            yield found.path, str(found.line)


def _differ(part: Part, other: Part) -> bool:
    return [found.body for found in part.objects] != [found.body for found in other.objects]
