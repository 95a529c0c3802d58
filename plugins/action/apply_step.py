"""Action plugin: one step of applying, verifying or rolling back."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..plugin_utils.runtime.apply.sequence import STEPS
from ..plugin_utils.runtime.apply.task import Task


class ActionModule(ActionBase):  # type: ignore[misc]
    _VALID_ARGS = frozenset(("step", "parts", "again"))
    _requires_connection = False  # a step that needs one opens it, and outlives its loss

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        step = self._task.args.get("step")
        if step not in STEPS:
            raise AnsibleActionFail(f"step must be one of {', '.join(STEPS)}")
        task = Task(self, task_vars or {})
        try:
            return STEPS[step](task)
        finally:
            task.clean_up()
