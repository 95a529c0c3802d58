"""The places of findings whose summary is still a plain string."""

import re
from typing import NamedTuple

from ..model.findings import Finding
from ..model.objects import KubeObject
from ..pipeline import Result
from ..reading.manifests import files_of
from .sentences import full_text, render

# Findings name an object as "KIND NAMESPACE/NAME", and a line of a Corefile as in checks.common.line_of.
_OBJECT = re.compile(
    r"(?:line (?P<line>\d+) of (?:(?P<imported>\S+), imported by )?the Corefile in )?"
    r"(?P<source>\b[A-Z]\w+ [\w.-]+/[\w.:-]*\w)"
)
_IN_THE_COREFILE = ("domain-shadowed", "domain-diverted")  # their wording doesn't name it
_OWN_LINE = re.compile(r",? line (\d+)")


class Location(NamedTuple):
    path: str
    line: int  # 0 if it is not known

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class TextLocator:
    """A finding's id is a hash of its wording, so its places are found from that wording, and are no part of it."""

    def __init__(self, result: Result) -> None:
        files = files_of(result.inputs)
        self._paths = [file.path for file in files]
        self._objects: dict[str, KubeObject] = {one.source: one for file in files for one in file.objects}
        self._workloads: dict[str, KubeObject] = {}
        self._corefile = ""
        if result.planning:
            cluster = result.planning.found.cluster
            judged = cluster.facts.objects
            self._objects = {
                source: one
                for source, one in self._objects.items()
                if (twin := judged.get(one.kind, one.name, one.namespace)) and twin.path == one.path
            }
            self._corefile = next((str(one.source) for one in cluster.servers if one.program == "coredns"), "")
            given = (one for one in cluster.workloads if one.object and one.object.source in self._objects)
            self._workloads = {one.name: one.object for one in given if one.object}

    def of(self, finding: Finding) -> list[Location]:
        """The most telling first."""
        if not self._paths:
            return []
        if finding.code in ("invalid-input", "not-inspected") and (files := self._files(render(finding.summary))):
            return files
        text = " ".join(
            [
                render(finding.summary),
                full_text(finding),
                render(finding.fix),
            ]
        )
        text += f" {self._corefile}" if finding.code in _IN_THE_COREFILE else ""
        matches = (match for match in _OBJECT.finditer(text) if match["source"] in self._objects)
        named = [(self._objects[match["source"]], match) for match in matches]
        with_line = {found.source for found, match in named if match["line"]}
        places = [_place(found, match) for found, match in named if match["line"] or found.source not in with_line]
        waiting = filter(None, (self._workloads.get(render(step.who)) for step in finding.cycle))
        return list(dict.fromkeys([*places, *(Location(one.path, one.line) for one in waiting)]))

    def _files(self, summary: str) -> list[Location]:
        found = []
        for path in (one for one in self._paths if one in summary):
            if named := re.search(rf"(?<!\S){re.escape(path)}(?=[.,:]?(\s|$))", summary):
                line = _OWN_LINE.search(summary, named.end())
                found.append(Location(path, int(line[1]) if line else 0))
        return found


def _place(found: KubeObject, match: re.Match[str]) -> Location:
    key = match["imported"].rpartition("/")[2] if match["imported"] else "Corefile"
    return Location(found.path, found.line_of(key, int(match["line"] or 0)))
