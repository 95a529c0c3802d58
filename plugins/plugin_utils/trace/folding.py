"""Make one path of those that tell the same story, so that a healthy fleet has one or two."""

from collections.abc import Sequence
from dataclasses import replace

from ..model.findings import Decision
from .paths import Path

_SERVICE = "the cluster DNS Service"
_MOST_SOURCES = 4


def folded(paths: Sequence[Path]) -> list[Path]:
    """Paths are one if they differ only in the node of the CoreDNS pod, and in the files that said the same thing."""
    groups: dict[object, list[Path]] = {}
    for path in paths:
        groups.setdefault(story(path), []).append(path)
    everywhere = {_place(step) for path in paths for step in path.steps[: _first_service(path) + 1] if _place(step)}
    return [
        replace(
            group[0],
            steps=tuple(_joined(steps, everywhere) for steps in zip(*(path.steps for path in group), strict=True)),
            hosts=tuple(sorted({host for path in group for host in path.hosts})),
        )
        for group in groups.values()
    ]


def story(path: Path) -> object:
    """What happens to the query, whichever node and file have a part in it."""
    steps = tuple((step.who, "" if _place(step) else step.says) for step in path.steps)
    return steps, path.end, path.servers, path.addresses, path.conditional


def _first_service(path: Path) -> int:
    return next((number for number, step in enumerate(path.steps) if _place(step)), 0)


def _place(step: Decision) -> str:
    """The nodes of the pod to which the Service hands a query; "" for any other step."""
    _, on, place = step.says.rpartition(" on ") if isinstance(step.says, str) else ("", "", "")
    return place.removesuffix(".") if on and step.who == _SERVICE else ""


def _joined(steps: Sequence[Decision], everywhere: set[str]) -> Decision:
    first, places = steps[0], list(dict.fromkeys(map(_place, steps)))
    if len(places) > 1:
        where = "any node" if everywhere <= set(places) else ", or on ".join(places)
        first = first._replace(says=f"{str(first.says).rpartition(' on ')[0]} on {where}.")
    return first._replace(source=_either([step.source for step in steps]))


def _either(sources: Sequence[str]) -> str:
    """A source lists its parts with semicolons. Those that all have are named once."""
    parts = [source.split("; ") for source in dict.fromkeys(sources) if source]
    shared = [part for part in (parts[0] if parts else []) if all(part in other for other in parts)]
    own = list(filter(None, ("; ".join(part for part in one if part not in shared) for one in parts)))
    if len(own) > _MOST_SOURCES:
        own[_MOST_SOURCES - 1 :] = [f"{len(own) - _MOST_SOURCES + 1} more"]
    return "; ".join(filter(None, [*shared, " or ".join(own)]))
