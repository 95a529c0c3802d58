"""The files of noloop_manifests, and what they deploy."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from ..model.inputs import Inputs
from .contents import ManifestFile
from .deploy.programs import Options
from .deploy.repository import Repository as Repository
from .deploy.repository import deployed


class Manifests(tuple[tuple[str, bytes], ...]):
    """Each file's path and content. What is rendered of them goes with them, also to another task's process."""

    options: Options

    def __new__(cls, files: Iterable[tuple[str, bytes]] = (), options: Options | None = None) -> "Manifests":
        made = super().__new__(cls, files)
        made.options = options or Options()
        return made

    @cached_property
    def repository(self) -> Repository:
        return deployed(dict(self), self.options)

    def clusters(self) -> dict[str, "Manifests"]:
        """The same files as each cluster gets them. Empty unless there are several."""
        each = {name: Manifests(self, self.options) for name in self.repository.clusters}
        for name, own in each.items():
            own.repository = self.repository.clusters[name]
        return each


def as_manifests(files: Sequence[tuple[str, bytes]]) -> Manifests:
    return files if isinstance(files, Manifests) else Manifests(files)


def by_cluster(inputs: Inputs) -> dict[str, Inputs]:
    """By name, or under "" if there is one. Nodes and a live cluster are of one cluster, so nothing is split then."""
    manifests = as_manifests(inputs.manifests)
    each = {} if inputs.hosts or inputs.live or inputs.problems else manifests.clusters()
    return {name: replace(inputs, manifests=own) for name, own in (each or {"": manifests}).items()}


def files_of(inputs: Inputs) -> Sequence[ManifestFile]:
    return read_repository(inputs.manifests).files


def read_repository(manifests: Sequence[tuple[str, bytes]]) -> Repository:
    return as_manifests(manifests).repository
