"""What each step does on a node. A change is in the journal before it is made."""

from __future__ import annotations

import contextlib
import os
import time
from typing import TYPE_CHECKING, Iterator, cast

from ... import atomic_files
from ...node.root import Root
from ...paths import ADMIN_KUBECONFIGS, JOURNAL
from .. import journal, protocol
from ..journal import PodRestart, Restart, Todo
from ..protocol import FIRST, LAST, STATIC_POD, Cause, Done, Stop, Write, edited_meanwhile
from . import health
from .journal import COPIES, NodeJournal, content_of, digest, holds

if TYPE_CHECKING:
    from .change import Change


@contextlib.contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Stop(f"{path} can't be written ({error.strerror})") from None


class NodeWork:
    def __init__(self, root: Root, request: protocol.NodeRequest) -> None:
        self._root, self._request, self._terms = root, request, request["terms"]
        self._log = NodeJournal(root)

    @property
    def _todo(self) -> Todo:
        return self._log.data["todo"]

    def inspect(self) -> protocol.NodeInspection:
        """All that the other steps would do, and whether they can."""
        from .change import Change

        acts = self._terms["undo"] or self._request["wanted"]
        change = self._change() if acts else Change()
        due = self._due_restart(change) if acts else None
        self._require_room(change)
        pods = [health.program_of(write["path"]) for write in change.writes if write["stage"] == STATIC_POD]
        pods += [pod["program"] for pod in self._static_pods_under_way(change) if acts]
        restarts = bool(due and health.will_restart(due))
        takes_api = bool(due and restarts and due["service"] in health.API_SERVICES and due["was_healthy"])
        takes_api |= self._root.live and health.API_SERVER in pods and health.api_server_is_ready()
        return {
            "files": [{**write, "diff": self._diff(change, write)} for write in change.writes],
            "restart": due["service"] if due else "",
            "will_restart": restarts,
            "was_healthy": bool(due and due["was_healthy"]),
            "begun": bool(due and due["since"] not in ("", health.unit(due["service"]).invocation)),
            "static_pods": list(dict.fromkeys(pods)) if self._root.live else [],
            "may_restart_for": list(filter(health.may_need_restart, pods)) if self._root.live else [],
            "takes_api": takes_api,
            "serves_api": self._root.live and self._terms["undo"] in ("all", "last") and health.api_server_is_ready(),
            **journal.state_of(self._log.data, self._log.exists, self._log.unfinished, self._terms),
            "notes": change.notes,
            "kubeconfig": next(filter(self._root.exists, ADMIN_KUBECONFIGS.values()), "") if self._root.live else "",
            "hostname": os.uname().nodename.lower(),
            "machine_ids": self._machine_ids(),
        }

    def write(self) -> Done:
        change = self._change()
        journal.record(self._log.data, change.entries, self._terms, change.restart)
        wanted = self._request["wanted"]
        if self._terms["undo"]:
            self._log.data.pop("plan", None)
        elif wanted and "plan" in wanted:
            self._log.data["plan"] = wanted["plan"]
        self._log.data["todo"] = {
            "undo": self._terms["undo"],
            "run": self._terms["run"],
            "kept": change.kept,
            "results": change.results,
            "service": change.service,
            "writes": change.writes,
            "reload": self._root.live and (self._todo.get("reload") or any(map(_is_unit_file, change.writes))),
            "restart": self._due_restart(change),
            "static_pods": self._static_pods_under_way(change),
        }
        self._save(*change.contents.values())

        self._make(FIRST)
        if self._todo["reload"]:
            health.systemctl("daemon-reload")
            self._todo["reload"] = False
        due = self._todo["restart"]
        if due and not due["since"]:
            due["since"] = health.unit(due["service"]).invocation
        if not self._root.live:
            self._make(STATIC_POD)
        if not (due or any(write["stage"] == STATIC_POD for write in self._todo["writes"])):
            self._make(LAST)
        self._save()
        return {} if self._root.live else self._finish(verified=True)

    def restart(self) -> protocol.Restarted:
        notes, began = [], time.time()
        if self._todo["restart"]:
            notes += health.restart(self._todo["restart"], self._terms)
            self._todo["restart"] = None
            self._save()
        notes += self._await_static_pods()
        for write in [write for write in self._todo["writes"] if write["stage"] == STATIC_POD]:
            if self._todo["service"] and health.unit(self._todo["service"]).state == "active":
                self._todo["static_pods"] = [health.due_pod_restart(health.program_of(write["path"]))]
                self._save()
            self._make_one(write)
            notes += self._await_static_pods()
        self._make(LAST)
        self._save()
        return {"notes": notes, "began": began}

    def close(self) -> Done:
        request = cast(protocol.NodeCloseRequest, self._request)
        if paths := ", ".join(path for path, new in request["written"].items() if not holds(self._root, path, new)):
            raise Stop(f"{paths} changed again", Cause(changed_file=paths))
        return self._finish(request["verified"]) if request["finished"] and self._log.exists else {}

    def _change(self) -> Change:
        from .change import backward, forward

        wanted = self._request["wanted"]
        if self._terms["undo"] or wanted is None:
            return backward(self._root, self._log, self._terms)
        return forward(self._root, self._log, wanted)

    def _due_restart(self, change: Change) -> Restart | None:
        """One that an earlier run recorded keeps its view of how healthy the unit was before the repair."""
        recorded = self._todo.get("restart")
        if not self._root.live or (self._terms["undo"] and not change.restart and self._undoes_unread_files()):
            return None
        if recorded and any(write["stage"] == FIRST for write in change.writes):
            return {**recorded, "since": ""}
        return recorded or (health.due_restart(change.service) if change.restart else None)

    def _undoes_unread_files(self) -> bool:
        """Then the restart that was recorded for those files has lost its purpose."""
        entries = journal.in_scope(self._log.data, self._terms["undo"], self._terms["run"])
        return any(entry["about"]["invocation"] for entry in entries)

    def _static_pods_under_way(self, change: Change) -> list[PodRestart]:
        """Those whose manifest an earlier run replaced without seeing them come back."""
        earlier = self._todo.get("writes", [])
        unmade = [write for write in earlier if holds(self._root, write["path"], write["old"])]
        ahead = {health.program_of(write["path"]) for write in unmade + change.writes}
        return [pod for pod in self._todo.get("static_pods", []) if pod["program"] not in ahead]

    def _await_static_pods(self) -> list[str]:
        pods, service = self._todo["static_pods"], self._todo["service"]
        notes = [note for pod in pods for note in health.await_pod(pod, service, self._terms)]
        self._todo["static_pods"] = []
        return notes

    def _make(self, stage: str) -> None:
        for write in [write for write in self._todo["writes"] if write["stage"] == stage]:
            self._make_one(write)

    def _make_one(self, write: Write) -> None:
        path, place = write["path"], self._root.locate(write["path"])
        if digest(content_of(self._root, path)) not in (write["old"], write["new"]):
            raise edited_meanwhile(path)
        content = self._log.copy(write["new"])
        with _writing(path):
            if content is None:
                atomic_files.remove(place)
            else:
                atomic_files.make_folders(os.path.dirname(place))
                atomic_files.replace(place, content, atomic_files.attributes_of(place))
        self._todo["writes"] = [other for other in self._todo["writes"] if other != write]

    def _finish(self, verified: bool) -> Done:
        if self._todo.get("writes") or self._todo.get("restart") or self._todo.get("static_pods"):
            return {}
        for entry in journal.in_scope(self._log.data, "all"):
            atomic_files.remove(atomic_files.draft_of(self._root.locate(entry["key"])))
        if self._todo.get("undo"):
            self._remove_folders()
        journal.adopt(self._log.data, self._terms)
        journal.finish(self._log.data, verified)
        self._save()
        return {}

    def _remove_folders(self) -> None:
        entries = journal.in_scope(self._log.data, self._todo["undo"], self._todo.get("run", 0))
        for folder in sorted({folder for entry in entries for folder in entry["about"]["folders"]}, reverse=True):
            atomic_files.remove_if_empty(self._root.locate(folder))

    def _save(self, *contents: bytes | None) -> None:
        with _writing(JOURNAL):
            self._log.save(*contents)

    def _require_room(self, change: Change) -> None:
        size = sum(len(content or b"") for content in change.contents.values())
        paths = [write["path"] for write in change.writes]
        copies = [f"{COPIES}/{name}" for name in change.contents if name]
        for path in [*paths, *copies, JOURNAL] if paths or change.restart else []:
            content_of(self._root, path)  # refuses all but a regular file
            if os.path.isdir(atomic_files.draft_of(self._root.locate(path))):
                raise Stop(f"{atomic_files.draft_of(self._root.resolve(path))} is a folder; remove it")
            with _writing(path):
                atomic_files.require_writable(self._root.locate(path), size)

    def _diff(self, change: Change, write: Write) -> list[tuple[str, str]]:
        """Only the parts that the edits concern: the rest of the file may hold secrets."""
        from .edits.render import safe_diff

        entries = journal.every_entry(self._log.data) + change.entries
        edits = {entry["key"]: entry["about"]["edits"] for entry in entries}[write["path"]]
        return [safe_diff(edit, change.contents[write["old"]], change.contents[write["new"]]) for edit in edits]

    def _machine_ids(self) -> list[str]:
        paths = ("/etc/machine-id", "/proc/sys/kernel/random/boot_id") if self._root.live else ()
        return [self._root.read_text(path, limit=1024).strip() for path in filter(self._root.exists, paths)]


def _is_unit_file(write: Write) -> bool:
    return "/systemd/" in write["path"] and not write["path"].endswith(".env")
