"""An object that a release installs, and that a file gives too."""

from collections.abc import Sequence
from dataclasses import replace

from ...model.documents import records_at, text_at
from ...model.messages import message
from ...model.objects import KubeObject
from ...model.releases import Release
from ...model.values import is_open
from ..contents import ManifestFile
from ..other_files import Gap
from .parts import with_gap


def without_twins(
    given: Sequence[ManifestFile], installed: Sequence[ManifestFile], built: Sequence[Release]
) -> tuple[list[ManifestFile], list[ManifestFile]]:
    """The file counts, since it may be Helm's own output. An old copy must not hide what a built release says now."""
    sure = {(release.object.path, release.object.line) for release in built if not release.missing}
    files = {(found.kind, found.key): found for file in given for found in file.objects}
    stale = {
        twin
        for file in installed
        for found in file.objects
        if (twin := files.get((found.kind, found.key))) and not twin.origin and (found.path, found.line) in sure
        if _settings(twin) != _settings(found) and not is_open(_settings(found))
    }
    counting = {identity for identity, found in files.items() if found not in stale}
    gaps = [
        with_gap(found.path, Gap(message("deploy.stale", object=found.source), message("deploy.stale-fix"), warns=True))
        for found in sorted(stale, key=lambda found: found.source)
    ]
    own = [replace(file, objects=[found for found in file.objects if found not in stale]) for file in given]
    new = [
        replace(file, objects=[found for found in file.objects if (found.kind, found.key) not in counting])
        for file in installed
    ]
    return own, new + gaps


def _settings(found: KubeObject) -> tuple[object, ...]:
    first = next(iter(records_at(found.pod_spec, "containers")), {})
    hosts = [
        text_at(entry, "value") for entry in records_at(first, "env") if entry.get("name") == "KUBERNETES_SERVICE_HOST"
    ]
    return found.data("Corefile").split(), found.pod_spec.get("dnsPolicy") or "ClusterFirst", list(filter(None, hosts))
