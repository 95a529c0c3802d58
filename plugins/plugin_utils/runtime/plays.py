"""Which plays the roles can work in, and when a role takes up the survey of an earlier one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..model.errors import InvalidInput
from . import store


def play_id(action: Any) -> str:
    return str(action._task.get_play()._uuid)


def check(action: Any, task_vars: Mapping[str, Any], allow_serial: bool = False) -> None:
    """Raises InvalidInput unless all hosts of the play take each step together."""
    play = action._task.get_play()
    if str(play.strategy).endswith(("free", "host_pinned")) and len(task_vars["ansible_play_hosts_all"]) > 1:
        raise InvalidInput(
            f"The play has strategy: {play.strategy}, but all nodes must be read before any is judged or changed.",
            "Give this play strategy: linear.",
        )
    if play.serial and not allow_serial and set(task_vars["ansible_play_hosts"]) - set(task_vars["ansible_play_batch"]):
        raise InvalidInput(
            "The play has serial, so one batch would be changed before the next is judged.",
            "Take serial off this play. The roles restart nodes in turns of their own: see noloop_batch_size.",
        )


def survey_of_play(action: Any) -> dict[str, Any] | None:
    run = store.load("run")
    return run if run and run["play"] == play_id(action) else None


def may_reuse(run: Mapping[str, Any], role: str) -> bool:
    """A survey serves each role that applies it once. Whoever asks for a judgement gets one of the present."""
    if role in ("detect", "verify"):
        return False
    return not (run["roles"] if role == "plan" else role in run["roles"])
