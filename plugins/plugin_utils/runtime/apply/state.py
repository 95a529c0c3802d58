"""What the steps of one repair tell each other, through the store."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from ....module_utils.repair.protocol import Outcome
from ...model.errors import InvalidInput
from ...model.variables import Variables
from .. import store


@dataclass
class Settings:
    """The defaults serve only a run that is refused for its settings. The roles have the real ones."""

    restart_api_server: bool = False
    batch_size: int = 1
    timeout: int = 0
    settle_seconds: int = 0
    reconnect_seconds: int = 0
    lock_seconds: int = 0
    verify: bool = False
    verify_name: str = ""
    keep_edits: bool = False

    @staticmethod
    def of(variables: Variables) -> Settings:
        return Settings(
            restart_api_server=variables.boolean("noloop_restart_api_server"),
            batch_size=_number(variables, "noloop_batch_size", 1),
            timeout=_number(variables, "noloop_timeout", 1),
            settle_seconds=_number(variables, "noloop_settle_seconds", 0),
            reconnect_seconds=_number(variables, "noloop_reconnect_seconds", 0),
            lock_seconds=_number(variables, "noloop_lock_seconds", 1),
            verify=variables.boolean("noloop_verify"),
            verify_name=variables.domain("noloop_verify_name"),
            keep_edits=variables.boolean("noloop_keep_edits"),
        )


def _number(variables: Variables, name: str, least: int) -> int:
    text = variables.text(name)
    if not (text.isascii() and text.isdigit() and least <= int(text) <= 10**6):
        raise InvalidInput(f"{name} is {text!r}, which is not a whole number from {least} to 1000000.")
    return int(text)


@dataclass
class Run:
    """Written only by the steps that run once."""

    parts: list[str]  # "kubelet", "coredns", "occm" and "verify"; or "rollback"
    settings: Settings
    hosts: list[str] = field(default_factory=list)
    again: bool = False  # the pass after the API server came back
    partial: bool = False  # a rollback that leaves some nodes out
    kubeconfig: str = ""
    api_host: str = ""  # "" for the controller
    api_down: str = ""  # why the cluster can't be asked
    witness: str = ""  # the node that sends the queries
    canary: str = ""
    dns_hosts: list[str] = field(default_factory=list)  # they restart, and have all pods of a DNS Service
    may_hold: bool = False  # that Service may have a setting of ours, to be taken back
    live: bool = False  # some host is a running machine
    acts: bool = False  # it takes locks, and may write
    lock_seconds: int = 0
    undo: str = ""  # "latest" or "all"
    cured: list[str] = field(default_factory=list)
    broken_before: bool = False
    faults_before: list[str] | None = None  # the kinds of fault that DNS showed before the change
    cluster: Outcome = field(default_factory=dict)  # from its inspection
    cluster_locked: bool = False
    cluster_status: str = ""
    verified: bool = False  # no later verification may undo the change
    found_wanting: bool = False  # a verification saw a fault
    answered: bool = False  # cluster DNS was asked, and resolved the names
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    verdict: str = ""  # the state that a failure has left the cluster in
    replan: bool = False

    @property
    def rolls_back(self) -> bool:
        return "rollback" in self.parts

    @property
    def changes(self) -> bool:
        return self.parts != ["verify"]

    @property
    def asks_cluster(self) -> bool:
        return bool(self.cluster) and not self.api_down

    def save(self) -> None:
        store.save(asdict(self), "apply-run")

    @staticmethod
    def load() -> Run:
        saved = store.load("apply-run")
        return Run(**{**saved, "settings": Settings(**saved["settings"])})


@dataclass
class Node:
    host: str
    root: str = ""
    name: str = ""  # of its Node object
    control_plane: bool = False
    found: Outcome = field(default_factory=dict)  # from its inspection
    takes_part: bool = False  # in the present pass, forward or back
    locked: bool = False
    written: bool = False
    restarted: float = 0  # when, by its own clock
    awaited: bool = False  # the cluster has seen it since
    status: str = ""  # "applied", "pending", "reverted" or "unknown"; "" if it needs nothing
    failed_gate: bool = False
    lost: bool = False
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def has_restarts(self) -> bool:
        return bool(self.found.get("restart") or self.found.get("static_pods"))

    @property
    def has_steps(self) -> bool:
        return bool(self.found.get("files")) or self.has_restarts

    @property
    def goes_alone(self) -> bool:
        return self.control_plane or bool(self.found.get("takes_api"))

    def save(self) -> None:
        store.save(asdict(self), "apply-node", self.host)

    @staticmethod
    def load(host: str) -> Node:
        return Node(**(store.load("apply-node", host) or {"host": host}))


def nodes_of(run: Run) -> list[Node]:
    return [Node.load(host) for host in run.hosts]


def tell_apart(nodes: list[Node]) -> None:
    """Hosts that share a host name get names that no Node can have, until theirs are found by machine."""
    uses = Counter(node.name for node in nodes)
    for node in nodes:
        if node.name and uses[node.name] > 1:
            node.name = f"host {node.host}"


def stop(reason: str) -> None:
    """Tell every later step, and every host that still waits for its turn in this one, to do nothing.

    The reason is "gate" if the change itself did harm, "error" for any other, and "" to go on again.
    """
    if reason != "error" or not stopped():
        store.save(reason, "apply-stopped")


def stopped() -> str:
    return str(store.load("apply-stopped") or "")


def note_api_restart() -> None:
    """It outlasts the run, for the roles and plays that follow."""
    store.save(time.monotonic(), store.LASTING, "api-restart")


def seconds_since_api_restart() -> float | None:
    moment = store.load(store.LASTING, "api-restart")
    return None if moment is None else time.monotonic() - float(moment)


def work() -> dict[str, Any]:
    return dict(store.load("work") or {})
