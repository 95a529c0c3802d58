"""Find the object or file that is nearest to a release, since each cluster of a repository may have its own."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePath

from ...model.objects import KubeObject
from ...model.origins import without_hash


class Nearby:
    """Indexed by name and folder, so that a look-up takes no longer in a large repository."""

    def __init__(self, objects: Sequence[KubeObject], files: Mapping[str, bytes]) -> None:
        self.files, self._objects = files, objects
        self._object_index = _Index()
        for number, found in enumerate(objects):
            for namespace in (found.given_namespace, None):  # None stands for any
                for name in {found.name, without_hash(found.name) if found.made_from.files else found.name}:
                    self._object_index.add((found.kind, name, namespace), found.path, number)
        self._paths = [path for path, content in reversed(list(files.items())) if content]
        self._file_indexes: dict[int, _Index] = {}  # by how many of a path's last parts are its key

    def object(self, kind: str, name: str, namespace: str, near: str) -> KubeObject | None:
        """Of several that are equally near, the last."""
        namespaces = ("", namespace) if namespace else (None,)
        number = self._object_index.nearest([(kind, name, allowed) for allowed in namespaces], near)
        return None if number is None else self._objects[number]

    def file(self, ending: tuple[str, ...], near: str) -> str:
        """Its path, or "". Of several that are equally near, the first."""
        if (size := len(ending)) not in self._file_indexes:
            index = self._file_indexes[size] = _Index()
            for number, path in enumerate(self._paths):
                index.add(PurePath(path).parts[-size:], path, number)
        found = self._file_indexes[size].nearest([ending], near)
        return "" if found is None else self._paths[found]

    def matches(self, pattern: tuple[str, ...], near: str) -> list[str]:
        """The files that a glob matches under the nearest folder where it matches any, a folder's own first."""
        by_top: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
        for parts in (PurePath(path).parts for path in self._paths):
            for start in (start for start in range(len(parts)) if _is_match(parts[start:], pattern)):
                by_top.setdefault(parts[:start], []).append(parts)
        tops, index = sorted(by_top, reverse=True), _Index()
        for number, top in enumerate(tops):
            index.add((), str(PurePath(*top)), number)
        found = index.nearest([()], near)
        files = [] if found is None else by_top[tops[found]]
        return [str(PurePath(*parts)) for parts in sorted(files, key=lambda parts: (parts[:-1], parts[-1]))]


def _is_match(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not (parts and pattern):
        return not (parts or pattern)
    if pattern[0] == "**":
        return not pattern[1:] or any(_is_match(parts[start:], pattern[1:]) for start in range(len(parts)))
    return fnmatchcase(parts[0], pattern[0]) and _is_match(parts[1:], pattern[1:])


class _Index:
    def __init__(self) -> None:
        self._numbers: dict[tuple[Hashable, tuple[str, ...]], int] = {}

    def add(self, key: Hashable, path: str, number: int) -> None:
        self._numbers.update({(key, place): number for place in _places(path)})

    def nearest(self, keys: Sequence[Hashable], path: str) -> int | None:
        for place in _places(path):
            if numbers := [self._numbers[key, place] for key in keys if (key, place) in self._numbers]:
                return max(numbers)
        return None


def _places(path: str) -> Iterable[tuple[str, ...]]:
    """The file itself, then each folder above it."""
    parts = PurePath(path).parts
    return (parts[:length] for length in range(len(parts), -1, -1))
