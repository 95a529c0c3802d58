"""What a build that fails, or goes without some of its input, leaves to check. A lost change to DNS is an error."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from ...model.messages import message
from ...model.objects import KubeObject
from ..contents import ManifestFile
from ..other_files import Gap, bears_on_dns, has_dns_setting, names_dns_object
from .kustomize import Build
from .overlays import Overlay
from .parts import with_gap
from .programs import NotInstalled, NotRendered
from .subjects import is_dns_object, touches_dns

Read = Callable[[str], ManifestFile]


def in_place_of(build: Build, error: NotRendered, has_variables: bool, read: Read) -> list[ManifestFile]:
    """The files of objects as they stand, but for those about DNS if the build would have changed them."""
    parts, text = build.overlay.closure, build.tree.text
    files = [read(path) for path in dict.fromkeys(path for part in parts for path in part.resources)]
    others = dict.fromkeys(path for part in parts for path in (part.file, *part.edits))
    is_missing = isinstance(error, NotInstalled)
    changes = any(part.changes for part in parts) or (has_variables and any("${" in text(file.path) for file in files))
    objects = (found for file in files for found in file.objects)
    edits = [*map(text, others), str(build.overlay.settings.get("patches", ""))]
    is_about_dns = any(map(touches_dns if is_missing else is_dns_object, objects)) or any(map(has_dns_setting, edits))
    fatal = changes and (is_about_dns or any(file.warns and bears_on_dns(text(file.path)) for file in files))
    gap = Gap(error.reason, error.fix, warns=not is_missing)
    if fatal:
        files = [replace(file, objects=[found for found in file.objects if not touches_dns(found)]) for file in files]
    unapplied = Gap(message("deploy.not-applied"), error.fix)
    told = with_gap(build.overlay.file, gap, fatal, "kustomize" if is_missing else "")
    return [
        *files,
        *(with_gap(path, unapplied) if changes else ManifestFile(path) for path in others),
        *([told] if changes or not is_missing else []),
        *omitted(build, [], read, is_built=False),
    ]


def omitted(build: Build, objects: Sequence[KubeObject], read: Read, is_built: bool = True) -> Iterator[ManifestFile]:
    for part in build.overlay.closure:
        for omission in part.omissions:
            scope = build.overlay if part.is_component else part
            fatal = omission.changes and (
                any(map(is_dns_object, _objects_of(scope, read)))
                or has_dns_setting(own := build.tree.text(part.file))
                or (not part.settings and names_dns_object(own))
            )
            yield with_gap(part.file, omission.gap, fatal)
    for part, target in build.lost_patches(objects) if is_built else ():
        gap = Gap(message("deploy.lost-patch", target=target), message("deploy.lost-patch-fix"), warns=True)
        yield with_gap(part.file, gap, fatal=names_dns_object(target) or any(map(is_dns_object, build.charts)))


def _objects_of(overlay: Overlay, read: Read) -> Iterable[KubeObject]:
    for part in overlay.closure:
        yield from part.charts
        yield from (found for path in part.resources for found in read(path).objects)
