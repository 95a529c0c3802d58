"""What every step does: load the repair's state, call modules, and save."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

from ....module_utils.repair.cluster import steps
from ....module_utils.repair.protocol import ClusterRequest, NodeRequest, NodeWanted, Stopped, Terms
from ...known_variables import dry_runs, misspellings, unknown
from ...model.variables import Variables
from ...repair import cluster
from ...repair.lines import line
from ...repair.orders import Orders
from ...repair.state import HostProgress, Repair, StopCause, is_stopped
from ...report.sentences import render
from .. import inventory, slots
from ..adapter import AnsibleTask, show
from ..store import Lifetime, PerHost, Slot
from . import lock_owner

Reply = TypeVar("Reply")
TaskResult = Mapping[str, object]
SKIPPED: TaskResult = {"skipped": True}

REPAIR = Slot[Repair]("repair", Lifetime.SURVEY)
HOSTS = PerHost[HostProgress]("host progress", Lifetime.SURVEY)
STOP = Slot[StopCause]("stop", Lifetime.SURVEY)  # apart from the repair, since hosts write it side by side
DONE_HOSTS = Slot[set[str]]("done hosts", Lifetime.SURVEY)
API_RESTART = Slot[float]("API restart", Lifetime.PROCESS)  # by the monotonic clock


@dataclass
class Step:
    task: AnsibleTask
    repair: Repair

    @cached_property
    def hosts(self) -> list[HostProgress]:
        return [HOSTS[name].require() for name in self.repair.scope.hosts]

    @cached_property
    def orders(self) -> Orders | None:
        return slots.ORDERS.get()

    def node_request(self, host: HostProgress, wanted: NodeWanted | None = None) -> NodeRequest:
        return NodeRequest(root=host.root, terms=self._terms(None), wanted=wanted)

    def cluster_request(self, timeout: int | None = None) -> ClusterRequest:
        wanted, access = cluster.wanted(self.repair, self.hosts, self.orders), self.repair.access
        terms = self._terms(timeout)
        return ClusterRequest(kubeconfig=access.kubeconfig, context=access.context, terms=terms, wanted=wanted)

    def on_node(self, name: str, _: type[Reply], request: NodeRequest) -> Reply | Stopped:
        def call(sent: Any) -> object:
            return self._remotely("node", name, sent)

        return cast("Reply | Stopped", _past_dead_locks(call, request))

    def on_cluster(self, name: str, _: type[Reply], request: ClusterRequest | None = None) -> Reply | Stopped:
        def call(sent: Any) -> object:
            if self.repair.access.api_host:  # the task is delegated to it
                return self._remotely("cluster", name, sent)
            return steps.run(name, sent)

        return cast("Reply | Stopped", _past_dead_locks(call, request or self.cluster_request()))

    def _remotely(self, place: Literal["node", "cluster"], name: str, request: object) -> object:
        """What the step returns, or a Stopped."""
        if self.task.check_mode and name not in steps.READING_STEPS:
            raise RuntimeError(f"the step {name} can't run in check mode")
        reply = self.task.call(f"repair.{place}.steps.run", name, request, secret=place == "cluster")
        values = reply.values
        if reply.unreachable:
            return Stopped(stopped=line("repair.unreachable", reason=_last_line(values["msg"])), lost=True)
        if not reply.ran:
            return Stopped(stopped=_last_line(values["msg"]), lost=False)
        if values.get("failed"):
            output = _last_line(f"{values.get('module_stdout', '')}\n{values.get('module_stderr', '')}")
            reason = output or str(values.get("msg"))
            return Stopped(stopped=line("repair.module-failed", module=f"the step {name}", reason=reason), lost=True)
        return values["outcome"]

    def _terms(self, timeout: int | None) -> Terms:
        repair, settings = self.repair, self.repair.scope.settings
        return Terms(
            holder=lock_owner.this_run(),
            dead=[],
            lock_seconds=settings.lock_seconds + repair.schedule.extra_lock_seconds,
            timeout=settings.timeout if timeout is None else timeout,
            settle=settings.settle_seconds,
            reconnect=settings.reconnect_seconds,
            since_api_restart=seconds_since_api_restart(),
            undo=repair.undo,
            run=repair.run,
            keep_edits=settings.keep_edits,
            patch_owned=settings.patch_owned,
            cured=repair.scope.cured,
            reroutes=repair.scope.reroutes,
            broken_before=repair.health.broken_before,
        )


def once(function: Callable[[Step], TaskResult]) -> Callable[[AnsibleTask], TaskResult]:
    """A step that runs once may change all of the state."""

    def run(task: AnsibleTask) -> TaskResult:
        with _loaded(task) as step:
            result = function(step)
        save(step.repair, step.hosts)
        return result

    return run


def per_host(function: Callable[[Step, HostProgress], TaskResult]) -> Callable[[AnsibleTask], TaskResult]:
    """A step that runs on each host, or is delegated to one, may change that host's progress, and halt the repair."""

    def run(task: AnsibleTask) -> TaskResult:
        with _loaded(task) as step:
            if (name := task.delegate or task.host) not in step.repair.scope.hosts:
                return SKIPPED
            result = function(step, host := HOSTS[name].require())
        _save_host(host)
        return result

    return run


@contextmanager
def _loaded(task: AnsibleTask) -> Iterator[Step]:
    repair = REPAIR.require()
    repair.stop = before = STOP.require()
    yield Step(task, repair)
    if repair.stop != before and not (repair.stop == "error" and STOP.require()):  # another host's "gate" must stay
        STOP.put(repair.stop)
    while repair.alerts:
        show(repair.alerts.pop(0), "red")


def save(repair: Repair, hosts: list[HostProgress]) -> None:
    REPAIR.put(repair)
    for host in hosts:
        _save_host(host)


def _save_host(host: HostProgress) -> None:
    if host != HOSTS[host.name].get():  # most steps change few hosts, and a write costs far more than a read
        HOSTS[host.name].put(host)


def _past_dead_locks(call: Callable[[Any], object], request: NodeRequest | ClusterRequest) -> object:
    reply = call(request)
    if is_stopped(reply) and (owner := reply.get("holder")) and lock_owner.is_dead(owner):
        return call({**request, "terms": {**request["terms"], "dead": [owner]}})
    return reply


def _last_line(text: str) -> str:
    noise = ("debug", "Shared connection to", "OpenSSH_")
    own = [row for row in map(str.strip, text.splitlines()) if row and not row.startswith(noise)]
    return own[-1][:300] if own else ""


def seconds_since_api_restart() -> float | None:
    restarted = API_RESTART.get()
    return None if restarted is None else time.monotonic() - restarted


def read_settings(task: AnsibleTask) -> tuple[Variables, list[str]]:
    """The host's variables, and a note for each unknown one. Raises InvalidInput."""
    read = inventory.read_variables(task)
    for problem in (
        *dry_runs(() if task.check_mode or inventory.only_verifies(task) else read.dry_runs),
        *misspellings(read.prefixed),
    ):
        raise problem
    return read.variables, [render(finding.summary) for finding in unknown(read.prefixed)]
