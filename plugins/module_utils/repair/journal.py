"""What the journals of nodes and of the cluster have in common. docs/state.md describes the format."""

from __future__ import annotations

import json
from typing import Any, Sequence, TypedDict, cast

from ..kube.objects import Ref
from ..node.snapshot import MayBeMarked
from .protocol import Edit, JournalState, Patch, Stop, Write

FORMAT = 1


class About(TypedDict, total=False):
    service: str  # from here on: of a file
    invocation: str
    stage: str
    edits: list[Edit]
    folders: list[str]
    target: Ref  # from here on: of an object's field
    field: Sequence[str]
    created: bool
    role: str
    owner: str
    pods_of: Ref  # from here on: of a DNS server's pods
    config_map: str
    newest: str


class Entry(TypedDict):
    """One thing that a repair changed, or is about to: a file's digest, or a field of an object."""

    key: str
    before: Any
    after: Any
    via: list[Any]  # values that repairs gave it in between
    about: About


class Restart(TypedDict):
    """A restart that is due."""

    service: str
    since: str  # the unit's invocation once the files were in place: any later one has read them. Or "" till then
    was_healthy: bool
    probes: list[str]  # the URLs that answered before, and must again


class PodRestart(TypedDict):
    """A static pod whose manifest is being replaced."""

    program: str
    processes: list[str]  # those that run under the old manifest
    was_healthy: bool


class _MayIdle(TypedDict, total=False):
    idle: bool  # they are a cloud controller's, and serve nobody


class OutdatedPods(_MayIdle):
    """The pods of one workload that are to be recreated."""

    target: Ref
    pods: list[str]
    everything: bool  # also each other pod that exists once the objects have been changed
    nodes: list[str]  # also each pod on these nodes that is younger than `newest`: its kubelet had the old setting
    newest: str  # the creation time of the youngest pod when the change began
    generation: int  # of the workload then; if it moves on, the workload replaces its pods itself
    config_map: str
    awaited: str  # the ConfigMap's fingerprint, if a controller has yet to render it anew; or ""


class Todo(TypedDict, total=False):
    undo: str
    kept: list[str]
    service: str  # from here on: on a node
    writes: list[Write]
    reload: bool
    restart: Restart | None
    static_pods: list[PodRestart]
    patches: list[Patch]  # from here on: in the cluster
    rolls: list[OutdatedPods]


class Journal(MayBeMarked):
    format: int
    cured: list[str]  # the faults that were fixed, and return with a rollback
    settled: list[Entry]
    latest: list[Entry]  # not verified yet, so a failed verification may undo them
    broken_before: bool  # of the state before `latest`
    todo: Todo  # the steps that remain; empty when the change is finished


def new() -> Journal:
    return Journal(format=FORMAT, cured=[], settled=[], latest=[], broken_before=False, todo={})


def lost(fault: str, store: str) -> Stop:
    """`store` holds the journal and all that belongs to it."""
    return Stop(f"{fault}; restore it from a backup, or move {store} away and lose the means to roll back")


def parse(text: str, place: str, store: str) -> Journal:
    """An empty text is never stored, so that is damage too."""
    try:
        found = dict(json.loads(text))
    except (ValueError, TypeError):
        found = {}
    if found.get("format", FORMAT) != FORMAT:
        raise Stop(f"{place} has format {found['format']}, which only another release of noloop.dns can read")
    if not (_has_shape(found, new()) and all(map(_is_entry, found["settled"] + found["latest"]))):
        raise lost(f"{place} is {'damaged' if text.strip() else 'empty'}", store)
    return cast(Journal, {**new(), **found})


def dump(journal: Journal) -> str:
    return json.dumps(journal, indent=1) + "\n"


def is_empty(journal: Journal) -> bool:
    return not (journal["settled"] or journal["latest"] or journal["todo"])


def state_of(journal: Journal, exists: bool, unfinished: bool) -> JournalState:
    unverified = bool(journal["latest"])
    broken = unverified and journal["broken_before"]
    return JournalState(
        has_journal=exists, unfinished=unfinished, unverified=unverified, broken_before=broken, cured=journal["cured"]
    )


def record(journal: Journal, entries: list[Entry], cured: list[str], broken_before: bool) -> None:
    if not journal["latest"]:
        journal["broken_before"] = broken_before
    journal["latest"] = _merged(journal["latest"], entries)
    journal["cured"] = list(dict.fromkeys(journal["cured"] + cured))


def finish(journal: Journal, verified: bool) -> None:
    """An undo forgets all in its scope but what it left as it was. A verified change is settled."""
    todo, journal["todo"] = journal["todo"], Todo()
    if todo.get("undo") == "all":
        journal["settled"] = [entry for entry in journal["settled"] if entry["key"] in todo["kept"]]
    if todo.get("undo"):
        journal["latest"] = [entry for entry in journal["latest"] if entry["key"] in todo["kept"]]
    elif verified:
        journal["settled"] = [{**entry, "via": []} for entry in in_scope(journal, "all")]
        journal["latest"] = []


def in_scope(journal: Journal, scope: str) -> list[Entry]:
    """What an undo of the "latest" change, or of "all", takes back."""
    return _merged(journal["settled"], journal["latest"]) if scope == "all" else list(journal["latest"])


def is_unedited(entry: Entry, value: Any) -> bool:
    """False if somebody else has changed it since."""
    return value in (entry["before"], entry["after"], *entry["via"])


def _merged(older: list[Entry], newer: list[Entry]) -> list[Entry]:
    """One entry for each key. Where somebody's edit came in between, that edit is what an undo goes back to."""
    entries = {entry["key"]: entry for entry in older}
    for entry in newer:
        old = entries.get(entry["key"])
        if old and is_unedited(old, entry["before"]):
            about = cast(About, {**entry["about"], **{name: fact for name, fact in old["about"].items() if fact}})
            via = [*old["via"], *([old["after"]] if old["after"] != entry["after"] else []), *entry["via"]]
            entry = Entry(key=entry["key"], before=old["before"], after=entry["after"], via=via, about=about)
        entries[entry["key"]] = entry
    return list(entries.values())


def _has_shape(found: dict[str, Any], model: Any) -> bool:
    return all(name in found and (like is None or type(found[name]) is type(like)) for name, like in model.items())


def _is_entry(found: object) -> bool:
    return isinstance(found, dict) and _has_shape(found, Entry(key="", before=None, after=None, via=[], about={}))
