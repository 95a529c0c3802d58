"""The state of one repair, undo or verification, which its steps hand on to each other."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from ...module_utils.repair.protocol import Checked, ClusterInspection, FileChange, NodeInspection, Reroute, Stopped
from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.variables import Variables
from .lines import line

if TYPE_CHECKING:
    from typing_extensions import TypeIs  # in the standard library only since Python 3.13

Part = Literal["kubelet", "coredns", "occm", "verify", "rollback"]
Status = Literal["", "applied", "pending", "reverted", "unknown"]  # "" for what needs nothing
StopCause = Literal["", "gate", "error"]  # "gate" if the change itself did harm
Undo = Literal["", "latest", "last", "all"]  # "latest" takes back what is not verified, after a failure
FaultKind = Literal["pods", "inside", "outside"]
NO_RUN = -1


def is_stopped(reply: object) -> TypeIs[Stopped]:
    return isinstance(reply, dict) and "stopped" in reply


@dataclass(frozen=True)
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
    patch_owned: bool = False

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
            patch_owned=variables.boolean("noloop_patch_owned"),
        )


def _number(variables: Variables, name: str, least: int) -> int:
    text = variables.text(name)
    if not (text.isascii() and text.isdigit() and least <= int(text) <= 10**6):
        raise InvalidInput(message("input.not-a-number", where=Location(name), value=text, least=least))
    return int(text)


@dataclass(frozen=True)
class Scope:
    """What is fixed at the start."""

    parts: list[Part]
    settings: Settings = field(default_factory=Settings)
    check_mode: bool = False
    again: bool = False  # the pass after the API server came back
    hosts: list[str] = field(default_factory=list)
    partial: bool = False  # a rollback that leaves some nodes out
    cured: list[str] = field(default_factory=list)
    reroutes: list[Reroute] = field(default_factory=list)

    @property
    def rolls_back(self) -> bool:
        return "rollback" in self.parts

    @property
    def changes(self) -> bool:
        return self.parts != ["verify"]


@dataclass
class Access:
    """How the cluster is reached: as the plan says, or as the inspection finds."""

    kubeconfig: str = ""
    api_host: str = ""  # "" for the controller
    api_down: str = ""  # why the cluster can't be asked
    query_host: str = ""  # the node that sends the queries
    live: bool = False  # some host is a running machine
    context: str = ""  # in the kubeconfig


@dataclass(frozen=True)
class Schedule:
    """What the inspection decides."""

    acts: bool = False  # the run takes locks, and may write
    canary: str = ""
    dns_hosts: list[str] = field(default_factory=list)  # they restart, and have all pods of a DNS Service
    extra_lock_seconds: int = 0


@dataclass
class ClusterProgress:
    found: ClusterInspection | None = None
    locked: bool = False
    recorded: bool = False  # its journal has this run
    went_first: bool = False  # the DNS servers were changed before the nodes
    stays: bool = False  # and an undo leaves them so
    may_hold: bool = False  # the DNS Service may have the repair's setting, to be taken back
    status: Status = ""


@dataclass
class Health:
    """What is known of cluster DNS."""

    broken_before: bool = False
    faults_before: list[FaultKind] | None = None  # None if it was not asked before the change
    seen: Checked = field(default_factory=lambda: Checked(differences=[], servers=[]))
    answered: bool = False  # it was asked, and resolved the names
    serves: bool = False  # it was asked, and resolved the inside name at least
    resolved_before: list[str] = field(default_factory=list)  # of the names in noloop_expect
    found_wanting: bool = False  # a verification saw a fault
    verified: bool = False  # no later verification may undo the change
    verdict: str = ""  # the state that a failure has left the cluster in


@dataclass
class HostProgress:
    """Each host's steps write only their own, since they run side by side."""

    name: str
    root: str = ""
    node_name: str = ""
    control_plane: bool = False
    found: NodeInspection | None = None
    takes_part: bool = False  # in the present pass, forward or back
    locked: bool = False
    written: bool = False
    restarted: float = 0  # when, by its own clock
    awaited: bool = False  # the cluster has seen it since
    status: Status = ""
    failed_gate: bool = False
    lost: bool = False
    refuses_move: bool = False  # a newly declared resolver has failed its queries
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def says(self, flag: Literal["begun", "restart", "takes_api", "unfinished", "was_healthy", "will_restart"]) -> bool:
        """False for a host that was not inspected."""
        return bool(self.found and self.found[flag])

    @property
    def files(self) -> list[FileChange]:
        return self.found["files"] if self.found else []

    @property
    def has_restarts(self) -> bool:
        return bool(self.found and (self.found["restart"] or self.found["static_pods"]))

    @property
    def has_steps(self) -> bool:
        return bool(self.files) or self.has_restarts

    @property
    def goes_alone(self) -> bool:
        return self.control_plane or self.says("takes_api")


@dataclass
class Repair:
    """All but the hosts' progress. Only the steps that run once change it; any step may halt it."""

    scope: Scope
    access: Access = field(default_factory=Access)
    schedule: Schedule = field(default_factory=Schedule)
    cluster: ClusterProgress = field(default_factory=ClusterProgress)
    health: Health = field(default_factory=Health)
    undo: Undo = ""
    run: int = NO_RUN  # its number in the journals; for an undo of the last run, that run's
    stop: StopCause = ""  # later steps do nothing, nor does a host that still waits for its turn in this one
    replan: bool = False  # the API server is back
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)  # to be shown when the step ends

    @property
    def reachable(self) -> ClusterInspection | None:
        """The cluster's inspection, if the cluster can still be asked."""
        return None if self.access.api_down else self.cluster.found

    @property
    def writes(self) -> bool:
        return self.scope.changes or bool(self.undo)

    @property
    def is_finished(self) -> bool:
        """Until then each journal stays open, so that the next run comes back to it."""
        return not (self.stop or self.failures or self.replan)

    def halt(self, where: str, reason: str, gate: bool = False) -> str:
        self.stop = "gate" if gate else self.stop or "error"
        self.alerts.append(line("repair.stopped", where=where, reason=reason))
        return reason

    def halt_for(self, where: str, reply: Stopped) -> str:
        reason = line("repair.edited", reason=reply["stopped"]) if reply.get("edited") else reply["stopped"]
        return self.halt(where, reason, bool(reply.get("gate")))
