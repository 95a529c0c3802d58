"""Where in the operator's manifests a finding is."""

from typing import NamedTuple

from ..model.findings import Finding
from ..model.messages import Location, Message, Source
from ..model.objects import KubeObject
from ..pipeline import Result
from ..reading.manifests import files_of


class Place(NamedTuple):
    path: str
    line: int  # 0 if it is not known

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Locator:
    """Maps a finding's locations, which name objects, to the files and lines that hold those objects."""

    def __init__(self, result: Result) -> None:
        files = files_of(result.inputs)
        given = [found for file in files for found in file.objects]
        if result.planning:  # an object that a live one or a later file replaces is not the one that was checked
            checked = result.planning.found.cluster.facts.objects
            twins = ((found, checked.get(found.kind, found.name, found.namespace)) for found in given)
            given = [found for found, twin in twins if twin and twin.path == found.path]
        self._paths: dict[Source, str] = {file.path: file.path for file in files}
        self._objects: dict[Source, KubeObject] = {found.source: found for found in given}

    def of(self, finding: Finding) -> list[Place]:
        """The most telling first. An object's first line is left out where a line inside it is known."""
        locations = finding.locations
        with_line = {location.source for location in locations if location.line}
        telling = (location for location in locations if location.line or location.source not in with_line)
        return list(dict.fromkeys(filter(None, map(self._place, telling))))

    def _place(self, location: Location) -> Place | None:
        if isinstance(location.source, Message):
            inner = (leaf for leaf in location.source.leaves() if isinstance(leaf, Location))
            return next(filter(None, map(self._place, inner)), None)
        if found := self._objects.get(location.source):
            return Place(found.path, found.line_of(location.file.rpartition("/")[2], location.line))
        path = self._paths.get(location.source)
        return Place(path, location.line) if path else None
