"""What the journals of nodes and of the cluster have in common. docs/contributing/state.md describes the format."""

from __future__ import annotations

import json
from typing import Any, Callable, Sequence, TypedDict, cast

from ..kube.objects import Ref
from ..node.snapshot import MayBeMarked
from .protocol import Edit, JournalState, Patch, Reroute, RunMark, Stop, Terms, Write
from .unmerge import Conflict

FORMAT = 2
_UNVERIFIED_IN_FORMAT_1 = 1  # it has no times
_MOST_RUNS = 20
_MOST_BYTES = 300_000  # a ConfigMap holds 1 MiB, which must leave room for the next run and its steps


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


class Run(RunMark):
    """What one run of ansible-playbook changed here."""

    cured: list[str]  # the faults that were fixed, and return with a rollback
    reroutes: list[Reroute]
    entries: list[Entry]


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
    run: int
    kept: list[str]
    results: dict[str, Any]  # by key, the value that an undo leaves
    service: str  # from here on: on a node
    writes: list[Write]
    reload: bool
    restart: Restart | None
    static_pods: list[PodRestart]
    patches: list[Patch]  # from here on: in the cluster
    rolls: list[OutdatedPods]


class Journal(MayBeMarked):
    format: int
    runs: list[Run]  # the oldest first
    broken_before: bool  # of the state before the runs that are not verified
    todo: Todo  # the steps that remain; empty when the change is finished


def new() -> Journal:
    return Journal(format=FORMAT, runs=[], broken_before=False, todo={})


def _new_run(began: int) -> Run:
    return Run(began=began, verified=False, several=False, cured=[], reroutes=[], entries=[])


def lost(fault: str, store: str) -> Stop:
    """`store` holds the journal and all that belongs to it."""
    return Stop(f"{fault}; restore it from a backup, or move {store} away and lose the means to roll back")


def parse(text: str, place: str, store: str) -> Journal:
    """An empty text is never stored, so that is damage too."""
    try:
        found = dict(json.loads(text))
    except (ValueError, TypeError):
        found = {}
    if found.get("format") == 1:
        found = _from_format_1(found)
    if found.get("format", FORMAT) != FORMAT:
        raise Stop(f"{place} has format {found['format']}, which only another release of noloop.dns can read")
    if not (_has_shape(found, new()) and all(map(_is_run, found["runs"]))):
        raise lost(f"{place} is {'damaged' if text.strip() else 'empty'}", store)
    return cast(Journal, found)


def _from_format_1(found: dict[str, Any]) -> dict[str, Any]:
    """It has all verified runs in one list, and the others in a second."""
    cured = found.pop("cured", None)
    settled = {**_new_run(0), "verified": True, "several": True, "cured": cured, "entries": found.pop("settled", None)}
    latest = {**_new_run(_UNVERIFIED_IN_FORMAT_1), "cured": cured, "entries": found.pop("latest", None)}
    return {**found, "format": FORMAT, "runs": [run for run in (settled, latest) if run["entries"] != []]}


def dump(journal: Journal) -> str:
    return json.dumps(journal, indent=1) + "\n"


def is_empty(journal: Journal) -> bool:
    return not (journal["runs"] or journal["todo"])


def state_of(journal: Journal, exists: bool, unfinished: bool, terms: Terms) -> JournalState:
    unverified, going = bool(_runs(journal, "latest")), _runs(journal, terms["undo"], terms["run"])
    marks = [RunMark(began=run["began"], verified=run["verified"], several=run["several"]) for run in journal["runs"]]
    return JournalState(
        has_journal=bool(going) if terms["undo"] == "last" else exists,
        unfinished=unfinished,
        unverified=unverified,
        broken_before=unverified and journal["broken_before"],
        last_run=marks[-1] if marks else None,
        cured=list(dict.fromkeys(fault for run in going for fault in run["cured"])),
        reroutes=[(run["began"], run["reroutes"]) for run in going],
    )


def record(journal: Journal, entries: list[Entry], terms: Terms, restarts: bool) -> None:
    """A run that only `restarts` something counts too, or undoing it would take back the run before it."""
    runs = journal["runs"]
    adopt(journal, terms)
    if not _runs(journal, "latest"):
        journal["broken_before"] = terms["broken_before"]
    if terms["undo"] or not (entries or restarts):
        return
    if not runs or runs[-1]["verified"] or runs[-1]["began"] != terms["run"]:
        runs.append(_new_run(terms["run"]))
    added: Run = {**runs[-1], "cured": terms["cured"], "reroutes": terms["reroutes"], "entries": entries}
    runs[-1] = _joined(runs[-1], added)


def adopt(journal: Journal, terms: Terms) -> None:
    """A run that finishes one that was interrupted, or has failed, is undone together with it."""
    todo = journal["todo"]
    if todo and not (todo.get("undo") or terms["undo"]):
        for run in _runs(journal, "last", todo.get("run", _UNVERIFIED_IN_FORMAT_1)):
            run["began"] = terms["run"]
        todo["run"] = terms["run"]


def finish(journal: Journal, verified: bool) -> None:
    """An undo forgets all in its scope but what it left as it was."""
    todo, journal["todo"] = journal["todo"], Todo()
    going = _runs(journal, todo.get("undo", ""), todo.get("run", 0))
    for run in going:
        run["entries"] = [entry for entry in run["entries"] if entry["key"] in todo["kept"]]
    journal["runs"] = [run for run in journal["runs"] if run["entries"] or run not in going]
    if verified and not todo.get("undo"):
        for run in journal["runs"]:
            run["verified"] = True
        _shorten(journal)


def _shorten(journal: Journal) -> None:
    """The oldest runs become one, which has one entry for each key."""
    runs = journal["runs"]
    while len(runs) > _MOST_RUNS or (len(runs) > 2 and len(dump(journal)) > _MOST_BYTES):
        both = _joined(runs[0], runs[1])
        entries: list[Entry] = [{**chain[-1], "via": []} for chain in by_key(both["entries"]).values()]
        runs[:2] = [{**both, "several": True, "reroutes": [], "entries": entries}]


def _joined(older: Run, newer: Run) -> Run:
    reroutes = older["reroutes"] + [reroute for reroute in newer["reroutes"] if reroute not in older["reroutes"]]
    cured = list(dict.fromkeys(older["cured"] + newer["cured"]))
    return {**newer, "cured": cured, "reroutes": reroutes, "entries": _merged(older["entries"] + newer["entries"])}


def _runs(journal: Journal, scope: str, began: int = 0) -> list[Run]:
    return [
        run
        for run in journal["runs"]
        if scope == "all" or (scope == "latest" and not run["verified"]) or (scope == "last" and run["began"] == began)
    ]


def in_scope(journal: Journal, scope: str, began: int = 0) -> list[Entry]:
    """What an undo takes back: "all", the "latest" runs, which are not verified, or the "last", which `began` then."""
    return _merged([entry for run in _runs(journal, scope, began) for entry in run["entries"]])


def every_entry(journal: Journal) -> list[Entry]:
    return [entry for run in journal["runs"] for entry in run["entries"]]


def by_key(entries: list[Entry]) -> dict[str, list[Entry]]:
    chains: dict[str, list[Entry]] = {}
    for entry in entries:
        chains.setdefault(entry["key"], []).append(entry)
    return chains


def undone(journal: Journal, chain: list[Entry], value: Any, unmerge: Callable[[Entry, Any], Any]) -> Any:
    """The value without the changes of these entries, which have one key. Raises Conflict.

    `unmerge` takes one change out of an edited value. If that fails for an edit that a later run has built on, the
    undo goes back to that edit.
    """
    if (chain[0]["key"], value) in journal["todo"].get("results", {}).items():  # of an undo that was interrupted
        return value
    for entry in reversed(chain):
        try:
            value = entry["before"] if _is_unedited(entry, value) else unmerge(entry, value)
        except Conflict:
            if entry is chain[-1]:
                raise
            break
    return value


def _is_unedited(entry: Entry, value: Any) -> bool:
    """False if somebody else has changed it since."""
    return value in (entry["before"], entry["after"], *entry["via"])


def _merged(entries: list[Entry]) -> list[Entry]:
    """One entry for each key, and one more wherever somebody's edit came in between."""
    chains: dict[str, list[Entry]] = {}
    for entry in entries:
        chain = chains.setdefault(entry["key"], [])
        if chain and _is_unedited(chain[-1], entry["before"]):
            old = chain.pop()
            about = cast(About, {**entry["about"], **{name: fact for name, fact in old["about"].items() if fact}})
            via = [*old["via"], *([old["after"]] if old["after"] != entry["after"] else []), *entry["via"]]
            entry = Entry(key=entry["key"], before=old["before"], after=entry["after"], via=via, about=about)
        chain.append(entry)
    return [entry for chain in chains.values() for entry in chain]


def _has_shape(found: dict[str, Any], model: Any) -> bool:
    return all(name in found and (like is None or type(found[name]) is type(like)) for name, like in model.items())


def _is_run(found: object) -> bool:
    return isinstance(found, dict) and _has_shape(found, _new_run(0)) and all(map(_is_entry, found["entries"]))


def _is_entry(found: object) -> bool:
    return isinstance(found, dict) and _has_shape(found, Entry(key="", before=None, after=None, via=[], about={}))
