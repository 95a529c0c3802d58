"""Where a finding is: the line to edit in the operator's manifests, or in a node's file."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ...module_utils.node.root import FileError, Root
from ..model.documents import MAX_BYTES, decode, text_at
from ..model.errors import InvalidInput
from ..model.field_lines import FIELD
from ..model.findings import Finding
from ..model.messages import Location, Message, Source, leaves
from ..model.objects import KubeObject
from ..model.origins import Origin, without_hash
from ..model.releases import Rendered
from ..pipeline import Result
from ..reading.faulty_files import contents_of
from ..reading.manifests import files_of
from .source_lines import Sources, Wanted, in_corefile, words_of

_OWN_POLICIES = ("ClusterFirstWithHostNet", "None")
_NAME_OR_ADDRESS = re.compile(r"[\w-]+([.:]+[\w-]+)+")


class Place(NamedTuple):
    path: str
    line: int  # 0 if it is not known

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class NodePlace(NamedTuple):
    host: str
    path: str  # on the node
    line: int
    copy: str  # its path on the controller, under noloop_root; else ""


class Locator:
    """Maps a finding's locations, which name objects, to the files and lines that those objects come from."""

    def __init__(self, result: Result) -> None:
        files = files_of(result.inputs)
        given = [found for file in files for found in file.objects]
        if result.planning:  # an object that a live one or a later file replaces is not the one that was checked
            checked = result.planning.found.cluster.facts.objects
            twins = ((found, checked.get(found.kind, found.name, found.namespace)) for found in given)
            given = [found for found, twin in twins if twin and twin.path == found.path]
        self._paths: dict[Source, str] = {file.path: file.path for file in files}
        self._objects: dict[Source, list[KubeObject]] = {}  # all that a release renders have one source
        self._starts: dict[str, list[int]] = {}
        for found in given:
            self._objects.setdefault(found.source, []).append(found)
            self._starts.setdefault(found.path, []).append(found.line)
        self._hosts = {host.name: host for host in result.inputs.hosts}
        contents = dict(result.inputs.manifests)
        text_of = cache(lambda path: _text(path, contents.get(path)))
        self._sources = Sources(text_of)
        self._objects_in = cache(lambda path: contents_of(text_of(path), path).objects)

    def of(self, finding: Finding) -> list[Place]:
        """The most telling first. An object's first line is left out where a line inside it is known."""
        locations = finding.locations
        with_line = {location.source for location in locations if location.line}
        telling = (location for location in locations if location.line or location.source not in with_line)
        return list(dict.fromkeys(place for location in telling for place in self._places(location, finding)))

    def on_nodes(self, finding: Finding) -> list[NodePlace]:
        """In the files of the host whose path or cycle the finding shows. Those with a line first."""
        if not (host := self._hosts.get(finding.example_host or next(iter(finding.hosts), ""))):
            return []
        root = str(host.variables.values.get("noloop_root") or "").rstrip("/")
        root = root if os.path.isdir(root) else ""  # else it is on the host, or is no path at all
        files = host.snapshot["files"] if host.snapshot else {}
        named = [leaf for leaf in finding.summary.leaves() if isinstance(leaf, str)]
        on_path = leaves(tuple(hop.sources for hop in reversed(finding.path.hops))) if finding.path else ()
        locations = [*finding.locations, *(leaf for leaf in on_path if isinstance(leaf, Location))]
        locations += [Location(path) for path in named if path in files]
        places: dict[str, NodePlace] = {}
        for location in (inner for outer in locations for inner in (outer, *_inside(outer))):
            path = location.source
            if isinstance(path, str) and re.fullmatch(r"/\S+", path) and path not in self._paths:
                line = location.line or (_line_under(root, path, location.field) if root and location.field else 0)
                line = line or (_line_with(files[path]["text"], named) if path in files else 0)
                if path not in places or (line and not places[path].line):
                    places[path] = NodePlace(host.name, path, line, root and root + path)
        return sorted(places.values(), key=lambda place: not place.line)

    def _places(self, location: Location, finding: Finding) -> list[Place]:
        if isinstance(location.source, Message):
            return next(filter(None, (self._places(inner, finding) for inner in _inside(location))), [])
        if objects := self._objects.get(location.source):
            key = location.file.rpartition("/")[2]
            fitting = [found for found in objects if (found.data(key) if key else found.pod_spec)]
            return self._in_object((fitting or objects)[-1], location, finding)
        path = self._paths.get(location.source)
        return [Place(path, location.line)] if path else []

    def _in_object(self, found: KubeObject, location: Location, finding: Finding) -> list[Place]:
        key = location.file.rpartition("/")[2]
        if (line := found.line_of(key, location.line)) != found.line:
            return [Place(found.path, line)]
        if line := self._as_written(found).blocks.get((FIELD, location.field), 0):
            return [Place(found.path, line)]
        told = leaves((finding.summary, tuple(link.does for link in finding.cycle[:1])))
        named = [leaf for leaf in told if isinstance(leaf, str) and _NAME_OR_ADDRESS.fullmatch(leaf)]
        wanted = (
            in_corefile(found.data(key), location.line) if key else list(_settings(found, location, finding, named))
        )
        names = [without_hash(found.name), *([found.release.object.name] if isinstance(found, Rendered) else [])]
        origin = self._bounded(found.made_from)
        if not (hit := self._sources.find(origin, names, wanted)):
            return [Place(found.path, found.line)]
        places = [Place(hit.path, hit.line)]
        for name in hit.variables:
            if defined := self._sources.definition(name, variable := origin.variables[name]):
                is_blamed = not key or not set(words_of(variable.value or "")).isdisjoint(named) or not named
                places.insert(
                    0 if is_blamed and variable.value is not None else len(places), Place(defined.path, defined.line)
                )
        return places

    def _as_written(self, found: KubeObject) -> KubeObject:
        """The source of a built object, with its lines, if no patch has changed its `spec`."""
        with suppress(InvalidInput):
            written = self._objects_in(found.path) if found.origin and "spec" in found.body else ()
            return next(
                (
                    place
                    for place in written
                    if place.line == found.line and place.body.get("spec") == found.body["spec"]
                ),
                found,
            )
        return found

    def _bounded(self, origin: Origin) -> Origin:
        """An item of a list ends where the next starts."""

        def end(path: str, line: int) -> int:
            return min((start for start in self._starts.get(path, ()) if start > line), default=0) if line > 1 else 0

        return replace(origin, sources=tuple(spot._replace(end=end(*spot[:2])) for spot in origin.sources))


def _inside(location: Location) -> list[Location]:
    return [leaf for leaf in leaves(location.source) if isinstance(leaf, Location)]


def _settings(found: KubeObject, location: Location, finding: Finding, named: Sequence[str]) -> Iterator[Wanted]:
    """The one that the finding names, else one that holds a name or an address which it speaks of."""
    policy = text_at(found.pod_spec, "dnsPolicy")
    is_by_policy = finding.code == "bootstrap-deadlock" and policy in _OWN_POLICIES
    field = (location.field or ("dnsPolicy" if is_by_policy else "")).rpartition(".")[2].partition("[")[0]
    if words := words_of(field):
        yield Wanted(words + words_of(text_at(found.pod_spec, field) or text_at(found.body, "spec", field)))
        yield Wanted(words)
    yield from (Wanted((name,), is_part=True) for name in named if name != found.name)


def _text(path: str, content: bytes | None) -> str:
    """An overlay may use files beside the given ones."""
    with suppress(OSError, InvalidInput):
        if not content:
            with open(path, "rb") as file:
                content = file.read(MAX_BYTES + 1)
        return decode(content, path)
    return ""


def _line_with(text: str, words: Sequence[str]) -> int:
    """The first line of a resolv.conf that sets one of them."""
    lines = enumerate(text.split("\n"), 1)
    return next((number for number, line in lines if not set(line.split()[1:]).isdisjoint(words)), 0)


def _line_under(root: str, path: str, field: str) -> int:
    with suppress(OSError, FileError):
        lines = Root(root).read_text(path).split("\n")
        return max((number for number, line in enumerate(lines, 1) if field in line.partition("#")[0]), default=0)
    return 0
