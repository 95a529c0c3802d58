"""From the given files to what each cluster of the repository gets."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from ...model.documents import load_one, mapping_at, records_at, text_at
from ...model.errors import InvalidInput
from ...model.messages import Location, message
from ...model.objects import KubeObject
from ...model.releases import Release
from ..contents import ManifestFile, read_file
from ..other_files import Gap, Layout
from ..releases.kinds import WRAPPER, argo_cluster
from ..workloads import is_awaited_name
from .clusters import clusters_of, named_by_folder
from .entries import Entries, is_argo
from .helm import Helm
from .installing import Releases
from .overlays import Overlay, Overlays
from .parts import Part, merged, with_gap
from .programs import Options
from .roots import given_overlays, roots_in
from .subjects import touches_dns
from .tree import Tree
from .walk import Walk

_HOLDS_VARIABLES = re.compile(r"(?m)^kind: *[\"']?\w*(ConfigMap|Secret)")
_NEVER_APPLIED = re.compile(r"Talos.*|\w+Configuration|Node")  # an installer reads these, or they are an export


@dataclass(frozen=True)
class Repository:
    files: Sequence[ManifestFile]
    releases: Sequence[Release]  # those that bear on DNS
    clusters: Mapping[str, "Repository"] = field(default_factory=dict)  # empty unless there are several

    @property
    def objects(self) -> list[KubeObject]:
        return [found for file in self.files for found in file.objects]


def deployed(given: Mapping[str, bytes], options: Options) -> Repository:
    tree, layout = Tree(given), Layout(given)

    @cache
    def read(path: str) -> ManifestFile:
        return read_file(path, given[path] if path in given else tree.contents[path], layout, len(given) == 1)

    with tempfile.TemporaryDirectory(prefix="noloop-") as stage:
        overlays, helm = Overlays(tree, options.download), Helm(tree, options, stage)
        entries, kustomizations = Entries(tree, overlays), given_overlays(tree, overlays)
        roots = roots_in(tree, kustomizations, entries, read)
        included = {path for overlay in kustomizations for path in overlay.files}
        loose = (path for path in tree.given if roots and path not in included)
        holders = [path for path in loose if _HOLDS_VARIABLES.search(tree.text(path))]
        parts = Walk(tree, entries, helm, options, stage, read).parts(roots, holders)
        parts = [own for part in parts for own in _by_destination(part)]
        parts += _other_files(given, tree, parts, kustomizations, read)
        releases = Releases(tree, overlays, helm, options, stage)
        order = {path: number for number, path in enumerate(given)}  # of two versions, the last given counts

        def of(chosen: Sequence[Part]) -> Repository:
            files = merged(file for part in chosen for file in part.files)
            return Repository(*releases.installed(sorted(files, key=lambda file: order.get(file.path, -1))))

        clusters = clusters_of(parts, tree.top) if tree.given else {"": parts}
        if options.cluster and options.cluster not in clusters:
            return _unknown_cluster(options.cluster, list(filter(None, clusters)))
        if options.cluster or len(clusters) == 1:
            return of(clusters[options.cluster] if options.cluster else parts)
        each = {name: of(chosen) for name, chosen in clusters.items()}
        files = merged(file for own in each.values() for file in own.files)
        return Repository(files, [release for own in each.values() for release in own.releases], each)


def _unknown_cluster(name: str, known: list[str]) -> Repository:
    fix = message("deploy.clusters", names=known) if known else message("deploy.one-cluster")
    error = InvalidInput(message("deploy.unknown-cluster", where=Location("noloop_cluster"), value=name), fix)
    return Repository([ManifestFile("noloop_manifests", gap=message("manifests.not-understood"), error=error)], [])


def _by_destination(part: Part) -> Iterator[Part]:
    """A release that Argo CD installs in another cluster is a part of that one."""

    def destination(found: KubeObject) -> str:
        return argo_cluster(mapping_at(found.body, "spec")) if is_argo(found) else ""

    names = {destination(found) for found in part.objects}
    for name in sorted(names | {""}):
        files = [
            replace(file, objects=[one for one in file.objects if destination(one) == name]) for file in part.files
        ]
        own = [file for file in files if file.objects or not name]
        yield replace(part, files=own, cluster=name or part.cluster) if names - {""} else part


def _other_files(
    given: Mapping[str, bytes],
    tree: Tree,
    parts: list[Part],
    overlays: list[Overlay],
    read: Callable[[str], ManifestFile],
) -> Iterator[Part]:
    used = {file.path for part in parts for file in part.files}
    named = {path for overlay in overlays for path in (overlay.file, *overlay.files)}
    listing = {overlay.folder for overlay in overlays if overlay.resources or overlay.children}
    paths = " ".join(
        str(found.body.get("spec")) for part in parts for found in part.objects if _may_name_a_chart(found)
    )
    for path in (path for path in given if path not in used):
        folder = os.path.dirname(path)
        if path in named:
            file = with_gap(path, Gap(message("deploy.unused"), message("deploy.left-out-fix")))
        else:
            file = read(path)
        if folder in listing and file.objects and not any(_NEVER_APPLIED.fullmatch(one.kind) for one in file.objects):
            warns = any(map(touches_dns, file.objects))
            file = with_gap(path, Gap(message("deploy.left-out"), message("deploy.left-out-fix"), warns))
        elif path.endswith("/Chart.yaml") and path in tree.contents and f"{os.path.basename(folder)}'" not in paths:
            file = _wrapper(path, tree) or file
        cluster = named_by_folder(folder, tree.top) if tree.given else ""
        yield Part(path, [file], cluster)


def _may_name_a_chart(found: KubeObject) -> bool:
    return is_argo(found) or found.kind == "HelmRelease"


def _wrapper(path: str, tree: Tree) -> ManifestFile | None:
    """A chart that only wraps a CNI's or DNS server's, with one set of values, is meant to be installed as it is."""
    folder = os.path.dirname(path)
    try:
        about = load_one(tree.text(path), path)
    except InvalidInput:
        return None
    wraps = any(is_awaited_name(text_at(entry, "name")) for entry in records_at(about, "dependencies"))
    values = [other for other in tree.given if os.path.dirname(other) == folder and "values" in os.path.basename(other)]
    if not wraps or len(values) != 1:
        return None
    body = {"apiVersion": f"{WRAPPER[0]}/v1", "kind": WRAPPER[1], "metadata": {"name": text_at(about, "name")}}
    return ManifestFile(path, [KubeObject(body, path, 1)])
