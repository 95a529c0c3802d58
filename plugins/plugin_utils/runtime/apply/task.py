"""One step's view of Ansible: its host, its arguments, and the modules that it calls."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, cast

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.utils.display import Display

from ....module_utils.repair.cluster import steps
from ....module_utils.repair.protocol import ClusterRequest, LockOwner, Outcome, Terms
from ...known_variables import dry_runs, misspellings, unknown
from ...model.variables import Variables
from .. import inventory, plays
from ..adapter import AnsibleTask
from . import holder, state
from .state import Node, Run

Result = dict[str, Any]
SKIPPED: Result = {"skipped": True}


class Task:
    def __init__(self, action: Any, variables: dict[str, Any]) -> None:
        self._action, self.variables = action, variables
        self.ansible = AnsibleTask(action, variables)
        self.args: dict[str, Any] = action._task.args
        self.host = str(variables["inventory_hostname"])
        self.check_mode = bool(action._task.check_mode)
        self.diff = bool(action._task.diff)
        self.ignored: list[str] = []  # a note for each unknown variable that `settings` met
        self._lost = False

    def settings(self) -> Variables:
        """Raises InvalidInput."""
        saved = inventory.read_variables(self.ansible)
        for problem in (*dry_runs(() if self.check_mode else saved.dry_runs), *misspellings(saved.ours)):
            raise problem
        self.ignored = [finding.summary for finding in unknown(saved.ours)]
        return saved.variables

    def check_play(self) -> None:
        """Raises InvalidInput."""
        plays.check(self.ansible)

    def root(self) -> str:
        """Raises InvalidInput."""
        return inventory.root_of(self.ansible, self.settings()) or ""

    def module(self, name: str, arguments: dict[str, Any]) -> Outcome:
        """The module's result; or `stopped`, with `lost` if nobody knows how far it came."""
        try:
            result = self._action._execute_module(f"noloop.dns.{name}", arguments, task_vars=self.variables)
        except AnsibleError as error:
            self._lost = isinstance(error, AnsibleConnectionFailure)
            text = _last_line(str(error))
            return {
                "stopped": f"it can't be reached ({text}); if it stays down, name it in noloop_exclude"
                if self._lost
                else text,
                "lost": self._lost,
            }
        if result.get("failed"):
            output = _last_line(f"{result.get('module_stdout', '')}\n{result.get('module_stderr', '')}")
            return {"stopped": f"{name} failed: {output or result.get('msg')}", "lost": True}
        return dict(result.get("outcome", result))

    def on_node(self, run: Run, node: Node, step: str, **request: Any) -> Outcome:
        def call(terms: Terms) -> Outcome:
            whole = {"root": node.root, "terms": terms, "wanted": None, **request}
            return self.module("node_step", {"step": step, "request": whole})

        return _past_dead_locks(call, _terms(run))

    def on_cluster(self, run: Run, step: str, timeout: int | None = None, **request: Any) -> Outcome:
        """The task is delegated to the API host, if there is one."""

        def call(terms: Terms) -> Outcome:
            whole = {"kubeconfig": run.kubeconfig, "terms": terms, **request}
            if run.api_host:
                self._action._connection._play_context.no_log = True
                return self.module("cluster_step", {"step": step, "request": whole})
            return dict(steps.run(step, cast(ClusterRequest, whole)))

        return _past_dead_locks(call, {**_terms(run), "timeout": run.settings.timeout if timeout is None else timeout})

    def clean_up(self) -> None:
        if not self._lost:
            with contextlib.suppress(AnsibleError):
                self._action._remove_tmp_path(self._action._connection._shell.tmpdir)


def halt(where: str, outcome: Outcome) -> str:
    """Stop the run, and say so at once. Returns the reason."""
    state.stop("gate" if outcome.get("gate") else "error")
    reason = str(outcome["stopped"])
    if outcome.get("edited"):
        reason += "; set noloop_keep_edits=true to leave what was edited and restore the rest"
    show(f"stopped: [{where}] {reason}", "red")
    return reason


def show(text: str, color: str | None = None) -> None:
    """Text from nodes and objects must not reach the terminal as control codes."""
    Display().display("".join(mark if mark.isprintable() or mark == "\n" else "?" for mark in text), color=color)


def _terms(run: Run) -> Terms:
    return Terms(
        holder=holder.this_run(),
        dead=[],
        lock_seconds=run.lock_seconds,
        timeout=run.settings.timeout,
        settle=run.settings.settle_seconds,
        reconnect=run.settings.reconnect_seconds,
        since_api_restart=state.seconds_since_api_restart(),
        undo=run.undo,
        keep_edits=run.settings.keep_edits,
        cured=run.cured,
        broken_before=run.broken_before,
    )


def _past_dead_locks(call: Callable[[Terms], Outcome], terms: Terms) -> Outcome:
    outcome = call(terms)
    found: LockOwner | None = outcome.get("holder")
    return call({**terms, "dead": [found]}) if found and holder.is_dead(found) else outcome


def _last_line(text: str) -> str:
    lines = [line.strip() for line in text.splitlines()]
    telling = [line for line in lines if line and not line.startswith(("debug", "Shared connection to", "OpenSSH_"))]
    return telling[-1][:300] if telling else ""
