"""Action plugin: one step of detecting and planning."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..plugin_utils.runtime import gathering, planning


class ActionModule(ActionBase):  # type: ignore[misc]
    _VALID_ARGS = frozenset(("step",))
    _requires_connection = False  # a step that needs one opens it, and outlives its loss

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        variables, step = task_vars or {}, self._task.args.get("step")
        steps = {
            "begin": lambda: gathering.begin(self, variables),
            "read_node": lambda: gathering.read_node(self, variables),
            "locate_api": lambda: gathering.locate_api(variables),
            "read_cluster": lambda: gathering.read_cluster(self, variables),
            "plan": lambda: planning.plan(self, variables),
            "close": lambda: planning.close(variables),
        }
        if step not in steps:
            raise AnsibleActionFail(f"step must be one of {', '.join(steps)}")
        return {"changed": False, **steps[step]()}
