"""Clusters that nothing marks but their folders, as in eu/ and us/ with plain files."""

from collections.abc import Hashable, Iterator, Mapping
from itertools import combinations

from ...model.documents import mapping_at
from ...model.machine_configs import Key, MachineConfig
from .parts import Part
from .subjects import is_dns_object

Names = tuple[str, ...]
_OF_THE_CLUSTER = (Key.DOMAIN, Key.SERVICES, Key.PODS, Key.ENDPOINT)


def forks(paths: Mapping[Part, Names]) -> Iterator[tuple[Names, dict[Part, str]]]:
    """For two files that one cluster can't both have: the folder in which their paths part, and the next of each."""
    givers: dict[Hashable, list[tuple[Part, object]]] = {}
    for part in paths:
        for subject, version in _statements(part):
            givers.setdefault(subject, []).append((part, version))
    for subject, group in givers.items():
        for (part, version), (other, rival) in combinations(group, 2):
            own, theirs = paths[part], paths[other]
            pairs = enumerate(zip(own[:-1], theirs[:-1], strict=False))
            depth = next((depth for depth, (name, twin) in pairs if name != twin), None)
            if depth is None:
                continue
            if version != rival or (subject == "Corefile" and own[depth + 1 :] == theirs[depth + 1 :]):
                yield own[:depth], {part: own[depth], other: theirs[depth]}


def _statements(part: Part) -> Iterator[tuple[Hashable, object]]:
    """A Talos patch may overrule a whole configuration, and a worker that disagrees is a fault of its cluster."""
    for found in part.objects:
        if isinstance(found, MachineConfig):
            for key in _OF_THE_CLUSTER if found.role != "worker" else ():
                given = found.settings.get(key)
                if given.words if given else found.machine:
                    yield (key, bool(found.machine)), given and given.words
        elif is_dns_object(found):
            version = [mapping_at(found.body, key) for key in ("data", "spec")]
            yield (found.kind, found.key), version
            if found.name == "coredns" and found.data("Corefile"):
                yield "Corefile", version
