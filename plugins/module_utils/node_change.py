"""Work out what a repair, or an undo, writes on a node. Nothing here writes."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any, TypedDict

from . import atomic_files, journal, node_health
from .edit_types import Edit
from .edits import render_edit
from .journal import Entry
from .node_journal import COPIES, NodeJournal, content_of, digest
from .paths import OUR_RESOLV_CONF
from .root import NotAFile, Root
from .step_types import Stop, Terms

FIRST, STATIC_POD, LAST = "first", "static-pod", "last"

_KUBELET_SETTINGS = (
    "/etc/default/kubelet", "/etc/sysconfig/kubelet", "/etc/kubernetes/kubelet*.yaml", "/etc/kubernetes/kubelet.env",
    "/etc/kubernetes/kubelet*.d/*", "/etc/kubernetes/patches/*", "/var/lib/kubelet/*.yaml", "/var/lib/kubelet/*.env",
    "/etc/rancher/*/config.yaml", "/etc/rancher/*/config.yaml.d/*.y*ml",
    "/etc/systemd/system/*.service", "/etc/systemd/system/*.service.env", "/etc/systemd/system/*.service.d/*.conf",
)  # fmt: skip


class Wanted(TypedDict):
    """The part of the controller's NodeWork that the node acts on."""

    edits: list[Edit]
    static_pod_edits: list[Edit]
    service: str
    restart: bool


class Write(TypedDict):
    path: str
    old: str  # digests; "" stands for no file
    new: str
    stage: str  # FIRST; STATIC_POD, one node at a time; or LAST, once the kubelet has been restarted


@dataclass
class Change:
    writes: list[Write] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)  # to add to the journal
    contents: dict[str, bytes | None] = field(default_factory=dict)  # by digest
    service: str = ""
    restart: bool = False
    kept: list[str] = field(default_factory=list)  # the files that an undo leaves
    notes: list[str] = field(default_factory=list)

    def add(self, path: str, old: bytes | None, new: bytes | None, stage: str) -> None:
        self.contents.update({digest(old): old, digest(new): new})
        self.writes.append(Write(path=path, old=digest(old), new=digest(new), stage=stage))


def edited_meanwhile(path: str) -> Stop:
    return Stop(f"{path} has been changed since it was read; run again to plan with that change", changed_file=path)


def forward(root: Root, log: NodeJournal, wanted: Wanted) -> Change:
    """The plan's edits, and the writes that an earlier run recorded and did not make."""
    todo = log.data["todo"]
    change = Change(service=wanted["service"] or todo.get("service", ""))
    planned = {edit["path"] for edit in wanted["edits"] + wanted["static_pod_edits"]}
    # The plan was made from the files as they are, so what an interrupted undo has left must stay.
    for write in [] if todo.get("undo") else todo.get("writes", []):
        current = content_of(root, write["path"])
        if write["path"] not in planned and digest(current) == write["old"]:
            change.add(write["path"], current, log.copy(write["new"]), write["stage"])

    restarts = wanted["restart"] and root.live and bool(change.service)
    about = {"service": change.service, "invocation": node_health.unit(change.service).invocation if restarts else ""}
    _add_edits(change, root, log, wanted["edits"], {**about, "stage": FIRST})
    _add_edits(change, root, log, wanted["static_pod_edits"], {**about, "invocation": "", "stage": STATIC_POD})
    change.writes.sort(key=lambda write: write["path"] != OUR_RESOLV_CONF)
    change.restart = restarts and bool(change.entries or not wanted["edits"])
    return change


def _add_edits(change: Change, root: Root, log: NodeJournal, edits: list[Edit], about: dict[str, Any]) -> None:
    written = {entry["key"]: entry["after"] for entry in journal.in_scope(log.data, "all")}
    for path in dict.fromkeys(edit["path"] for edit in edits):
        old = new = content_of(root, path)
        own = [edit for edit in edits if edit["path"] == path]
        if digest(old) not in (own[0].get("digest", digest(old)), written.get(path)):
            raise edited_meanwhile(path)
        for edit in own:
            new = render_edit(root, edit, new)
        if new != old:
            place = root.locate(path)
            folders = [folder[len(root.prefix) :] for folder in atomic_files.missing_folders(os.path.dirname(place))]
            facts = {**about, "edits": own, "folders": folders}
            change.add(path, old, new, about["stage"])
            change.entries.append(Entry(key=path, before=digest(old), after=digest(new), via=[], about=facts))


def backward(root: Root, log: NodeJournal, terms: Terms) -> Change:
    entries = journal.in_scope(log.data, terms["undo"])
    change = Change(service=next((entry["about"]["service"] for entry in entries if entry["about"]["service"]), ""))
    refusals = {}
    for entry in reversed(entries):
        path, current = entry["key"], content_of(root, entry["key"])
        if digest(current) == entry["before"]:
            continue
        if not journal.is_ours(entry, digest(current)):
            original = f"its original is {COPIES}/{entry['before']}" if entry["before"] else "we created it"
            refusals[path] = (
                f"{path} has been {'removed' if current is None else 'edited'} since we wrote it ({original})"
            )
            continue
        stage = LAST if path == OUR_RESOLV_CONF and not entry["before"] else entry["about"]["stage"]
        change.add(path, current, log.copy(entry["before"]), stage)

    users = _still_naming_our_file(root, change, entries) if any(w["stage"] == LAST for w in change.writes) else []
    if users:
        refusals[OUR_RESOLV_CONF] = f"{OUR_RESOLV_CONF} can't be removed while {' and '.join(users)} names it"
        change.writes = [write for write in change.writes if write["stage"] != LAST]
    if refusals and not terms["keep_edits"]:
        raise Stop("; ".join(refusals.values()), edited=True)
    change.kept, change.notes = list(refusals), [f"left as it is: {reason}" for reason in refusals.values()]
    change.restart = root.live and _has_read(log, change, entries)
    return change


def _has_read(log: NodeJournal, change: Change, entries: list[Entry]) -> bool:
    """Whether the running kubelet may have started with a setting that the undo takes away."""
    paths = {write["path"] for write in change.writes if write["stage"] == FIRST}
    interrupted = bool(log.data["todo"].get("restart"))
    before = {entry["about"]["invocation"] for entry in entries if interrupted or entry["key"] in paths} - {""}
    return bool(before) and before != {node_health.unit(change.service).invocation}


def _still_naming_our_file(root: Root, change: Change, entries: list[Entry]) -> list[str]:
    """An installer or a person may have copied the setting to a place that the journal does not know."""
    restored = {write["path"]: change.contents[write["new"]] for write in change.writes}
    paths = {path for pattern in _KUBELET_SETTINGS for path in root.glob(pattern)} | {entry["key"] for entry in entries}
    users = []
    for path in sorted(paths):
        try:
            content = restored[path] if path in restored else content_of(root, path)
        except NotAFile:
            continue
        lines = [line for line in (content or b"").splitlines() if not line.lstrip().startswith(b"#")]
        if any(OUR_RESOLV_CONF.encode() in line for line in lines):
            users.append(path)
    return users
