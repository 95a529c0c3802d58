"""Follow each entry point as Flux and Argo CD would: build it, and go on with the objects that it gives."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

from ...model.documents import records_at, text_at
from ...model.messages import message
from ...model.objects import KubeObject
from ...model.origins import Variable
from ...model.values import ANY_VARIABLE
from ..contents import ManifestFile
from ..other_files import Gap, has_dns_setting, names_dns_object
from ..releases.kinds import releases_in
from . import failures, outputs, programs
from .clusters import named_by_folder
from .entries import Entries, Entry, is_argo, is_flux
from .helm import Helm
from .kustomize import Build
from .overlays import Overlay
from .parts import Part, files_with, with_gap, without_patches
from .roots import Root
from .substitution import Substitution, substitution_of
from .tree import Tree

_MOST_AT_ONCE = 8
_LOST = Gap(message("deploy.elsewhere"), message("deploy.elsewhere-fix"))


@dataclass(eq=False)
class Job:
    root: str
    cluster: str
    overlay: Overlay
    entry: Entry | None = None  # None for an overlay that nothing names
    build: Build | None = None  # None for files that are applied as they stand


@dataclass
class Walk:
    tree: Tree
    entries: Entries
    helm: Helm
    options: programs.Options
    stage: programs.Scratch
    read: Callable[[str], ManifestFile]

    def __post_init__(self) -> None:
        self._done: list[tuple[Job | None, Part]] = []
        self._seen: set[tuple[str, ...]] = set()
        self._holders: dict[tuple[str, str], list[tuple[str, KubeObject]]] = {}  # with their cluster
        self._built: dict[Overlay, Build] = {}

    def parts(self, roots: list[Root], loose: Iterable[str], inner: list[Root]) -> list[Part]:
        """`loose` are files that may hold variables, though no build gives them.

        `inner` are entry points too, if the overlays that include them patch away the path to them.
        """
        for path in loose:
            self._remember(named_by_folder(os.path.dirname(path), self.tree.top), self.read(path).objects)
        self._follow(roots)
        reached = {job.overlay.folder for job, _ in self._done if job and job.entry}
        self._follow(alone := [root for root in inner if os.path.dirname(root.path) not in reached])
        return self._without_false_roots({root.path for root in alone})

    def _follow(self, roots: list[Root]) -> None:
        jobs = [job for root in roots for job in self._start(root)]
        waiting: list[Job] = []
        while jobs or waiting:
            self._build(jobs)
            waiting += jobs
            ready = [job for job in waiting if not self._substitution(job).waits] or self._least_stuck(waiting)
            waiting = [job for job in waiting if job not in ready]
            jobs = [new for job in ready for new in self._finish(job)]

    def _start(self, root: Root) -> list[Job]:
        cluster = named_by_folder(os.path.dirname(root.path), self.tree.top)
        if root.overlay:
            return [Job(root.path, cluster, root.overlay)]
        return self._record(None, Part(root.path, [self.read(root.path)], cluster, root.path))

    def _build(self, jobs: list[Job]) -> None:
        """Flux's variables are put in afterwards, so no build waits for another."""
        new = []
        for job in (job for job in jobs if not (job.entry and job.entry.is_plain)):
            if job.overlay not in self._built:
                self._built[job.overlay] = Build(job.overlay, self.tree, self.options).prepare(self.stage(), self.helm)
                new.append(self._built[job.overlay])
            job.build = self._built[job.overlay]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_AT_ONCE)) as pool:
            list(pool.map(Build.run, new))

    def _remember(self, cluster: str, objects: Iterable[KubeObject]) -> None:
        for found in objects:
            if found.kind.endswith(("ConfigMap", "Secret")):
                self._holders.setdefault((found.kind, found.name), []).append((cluster, found))

    def _substitution(self, job: Job) -> Substitution:
        if not (job.entry and is_flux(owner := job.entry.object)):
            return Substitution()

        def find(kind: str, name: str) -> KubeObject | None:
            fitting = [
                (cluster == job.cluster, _nearness(found.path, job.root), number, found)
                for number, (cluster, found) in enumerate(self._holders.get((kind, name), ()))
                if cluster in ("", job.cluster) or not job.cluster or (job.entry and job.entry.cluster)
                if not (found.given_namespace and owner.given_namespace) or found.namespace == owner.namespace
            ]
            return max(fitting)[-1] if fitting else None

        found = substitution_of(owner, find)
        sources = records_at(owner.body, "spec", "postBuild", "substituteFrom")
        if not found.is_whole and any(find("ExternalSecret", text_at(source, "name")) for source in sources):
            found.variables[ANY_VARIABLE] = Variable(None, ())
        return found

    def _least_stuck(self, waiting: list[Job]) -> list[Job]:
        """Each lacks a source of variables, which may be in its own build or in one that another leads to."""
        for job in waiting:
            sources = records_at(job.entry and job.entry.object.body, "spec", "postBuild", "substituteFrom")
            names = {text_at(source, "name") for source in sources}
            if job.build and any(f"\n  name: {name}\n" in job.build.text for name in names):
                with suppress(programs.NotRendered):  # it is reported when the job is finished
                    own = job.build.objects(Substitution(), only=r"(?m)^kind: (ConfigMap|Secret)$")
                    self._remember(job.cluster, (found for file in files_with(own) for found in file.objects))
        leading = [job for job in waiting if job.build and "\nkind: Kustomization\n" in job.build.text]
        return [job for job in waiting if not self._substitution(job).waits] or leading or waiting

    def _finish(self, job: Job) -> list[Job]:
        files = self._rendered(job, job.build) if job.build else list(map(self.read, job.overlay.resources))
        namespace = job.entry.namespace if job.entry else ""
        files = [replace(file, objects=[outputs.placed(found, namespace) for found in file.objects]) for file in files]
        part = Part(job.overlay.folder, files, job.cluster, job.root)
        if job.entry:
            part = replace(part, controller="argo" if is_argo(job.entry.object) else "flux")
        return self._record(job, part)

    def _rendered(self, job: Job, build: Build) -> list[ManifestFile]:
        owner, substitution = job.entry.object if job.entry else None, self._substitution(job)
        patches = owner.made_from.spots if owner else ()
        try:
            if build.error:
                raise build.error
            objects = build.objects(substitution, patches)
        except programs.NotRendered as error:
            files = failures.in_place_of(build, error, bool(substitution.variables), self.read)
        else:
            used = map(ManifestFile, (job.overlay.file, *sorted(job.overlay.files)))
            files = [*used, *files_with(objects), *failures.omitted(build, objects, self.read)]
        return [*files, *files_with(build.charts)]

    def _record(self, job: Job | None, part: Part) -> list[Job]:
        """Keep the part, and return the jobs that its objects ask for."""
        self._remember(part.cluster, part.objects)
        jobs: list[Job] = []
        files: list[ManifestFile] = []
        for file in part.files:
            kept = []
            for found in (made for given in file.objects for made in self.entries.expanded(given)):
                entries = list(self.entries.of(found))
                self.entries.read_values_of(found)
                jobs += [new for entry in entries for new in self._jobs(entry, part)]
                lost = any(not entry.folder for entry in entries) and _patches_dns(found)
                files += [with_gap(found.path, _LOST, fatal=True)] if lost else []
                is_applied = entries and all(entry.overlay for entry in entries)
                kept.append(without_patches(found) if is_applied or lost else found)
            files.append(replace(file, objects=kept))
        self._done.append((job, replace(part, files=files)))
        return jobs

    def _jobs(self, entry: Entry, part: Part) -> Iterator[Job]:
        found = entry.object
        cluster = entry.cluster or part.cluster
        cluster = cluster or (named_by_folder(entry.folder, self.tree.top) if is_argo(found) and entry.folder else "")
        key = (part.root, cluster, entry.folder, found.key, found.path)
        if not entry.folder or key in self._seen:
            return
        self._seen.add(key)
        if entry.overlay:
            yield Job(part.root, cluster, entry.overlay, entry)
        else:
            yield from self._from_chart(entry, part)

    def _from_chart(self, entry: Entry, part: Part) -> Iterator[Job]:
        """Only the Applications in it. The rest comes with the cluster's releases."""
        templates = self.tree.manifests_in(os.path.join(entry.folder, "templates"), True, (".yaml", ".yml", ".tpl"))
        if not any("argoproj.io/" in self.tree.text(path) for path in templates):
            return
        for release in list(releases_in([entry.object], self.tree.contents))[:1]:
            with suppress(programs.NotRendered):  # it is reported with the release
                done = self.helm.template(release)
                inner = [found for found in done.objects(release) if is_argo(found)] if done else []
                yield from self._record(None, Part(entry.folder, list(files_with(inner)), part.cluster, part.root))

    def _without_false_roots(self, certain: set[str]) -> list[Part]:
        """An entry point that a build turns out to use is none."""
        users: dict[str, set[str]] = {}
        for job, part in self._done:
            for file in part.files if job and job.entry else ():
                users.setdefault(file.path, set()).add(part.root)
        false: set[str] = set()
        for root in dict.fromkeys(part.root for _, part in self._done if part.root not in certain):
            false |= {root} if users.get(root, set()) - false - {root} else set()
        return [
            part
            for job, part in self._done
            if part.root not in false
            if part.root not in users or (job.entry if job else part.path != part.root)
        ]


def _nearness(path: str, other: str) -> int:
    return len(os.path.commonpath([os.path.abspath(path), os.path.abspath(other)]))


def _patches_dns(found: KubeObject) -> bool:
    kept, text = str(without_patches(found).body), str(found.body)
    return has_dns_setting(text) and not has_dns_setting(kept) and (names_dns_object(text) or "Corefile" in text)
