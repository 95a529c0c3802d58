"""What the journals of nodes and of the cluster have in common. docs/state.md describes the format."""

from __future__ import annotations

import json
from typing import Any, TypedDict

from .protocol import Stop

FORMAT = 1


class Entry(TypedDict):
    """One thing that we changed, or are about to: a file's digest, or a field of an object."""

    key: str
    before: Any
    after: Any
    via: list[Any]  # values that we gave it in between
    about: dict[str, Any]


class Journal(TypedDict):
    format: int
    cured: list[str]  # the faults that return with a rollback
    settled: list[Entry]
    latest: list[Entry]  # not verified yet, so a failed verification may undo them
    broken_before: bool  # of the state before `latest`
    todo: dict[str, Any]  # the steps that remain; empty when the change is finished


def new() -> Journal:
    return Journal(format=FORMAT, cured=[], settled=[], latest=[], broken_before=False, todo={})


def lost(fault: str, store: str) -> Stop:
    """`store` holds the journal and all that belongs to it."""
    return Stop(f"{fault}; restore it from a backup, or move {store} away and lose the means to roll back")


def parse(text: str, place: str, store: str) -> Journal:
    """We never store an empty text, so that is damage too."""
    journal = new()
    try:
        found = dict(json.loads(text))
    except (ValueError, TypeError):
        found = {}
    if found.get("format", FORMAT) != FORMAT:
        raise Stop(f"{place} has format {found['format']}, which only another release of noloop.dns can read")
    if not (_has_shape(found, journal) and all(map(_is_entry, found["settled"] + found["latest"]))):
        raise lost(f"{place} is {'damaged' if text.strip() else 'empty'}", store)
    journal.update(found)  # type: ignore[typeddict-item]
    return journal


def dump(journal: Journal) -> str:
    return json.dumps(journal, indent=1) + "\n"


def is_empty(journal: Journal) -> bool:
    return not (journal["settled"] or journal["latest"] or journal["todo"])


def record(journal: Journal, entries: list[Entry], cured: list[str], broken_before: bool) -> None:
    if not journal["latest"]:
        journal["broken_before"] = broken_before
    journal["latest"] = _merged(journal["latest"], entries)
    journal["cured"] = list(dict.fromkeys(journal["cured"] + cured))


def settle(journal: Journal) -> None:
    journal["settled"] = [{**entry, "via": []} for entry in in_scope(journal, "all")]
    journal["latest"] = []


def in_scope(journal: Journal, scope: str) -> list[Entry]:
    """What an undo of the "latest" change, or of "all", takes back."""
    return _merged(journal["settled"], journal["latest"]) if scope == "all" else list(journal["latest"])


def forget(journal: Journal, scope: str, kept: list[str]) -> None:
    """After an undo, which left the keys in `kept` as they were."""
    if scope == "all":
        journal["settled"] = [entry for entry in journal["settled"] if entry["key"] in kept]
    journal["latest"] = [entry for entry in journal["latest"] if entry["key"] in kept]


def is_ours(entry: Entry, value: Any) -> bool:
    """False if somebody else has changed it since."""
    return value in (entry["before"], entry["after"], *entry["via"])


def _merged(older: list[Entry], newer: list[Entry]) -> list[Entry]:
    """One entry for each key. Where somebody's edit came in between, that edit is what an undo goes back to."""
    entries = {entry["key"]: entry for entry in older}
    for entry in newer:
        old = entries.get(entry["key"])
        if old and is_ours(old, entry["before"]):
            about = {**entry["about"], **{name: fact for name, fact in old["about"].items() if fact}}
            via = [*old["via"], *([old["after"]] if old["after"] != entry["after"] else []), *entry["via"]]
            entry = Entry(key=entry["key"], before=old["before"], after=entry["after"], via=via, about=about)
        entries[entry["key"]] = entry
    return list(entries.values())


def _has_shape(found: dict[str, Any], model: Any) -> bool:
    return all(name in found and (like is None or type(found[name]) is type(like)) for name, like in model.items())


def _is_entry(found: object) -> bool:
    return isinstance(found, dict) and _has_shape(found, Entry(key="", before=None, after=None, via=[], about={}))
