"""Action plugin: one step of detecting and planning."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..plugin_utils.runtime import gathering, planning, store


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
        }
        if step not in steps:
            raise AnsibleActionFail(f"step must be one of {', '.join(steps)}")
        return {"changed": False, **(self._earlier(step, variables) or steps[step]())}

    def _earlier(self, step: str, task_vars: dict[str, Any]) -> dict[str, Any] | None:
        """Roles that share a play share one survey, so that the report stays about the cluster as it was found."""
        # A variable, since a templated argument would make each host's worker load Jinja's filters.
        may_reuse = step in ("locate_api", "plan") or (step != "read_cluster" and task_vars.get("_noloop_reuse"))
        run = store.load("run") if may_reuse else None
        if not run or run["play"] != gathering.play_id(self):
            return None
        if step in ("begin", "read_node"):
            return {"reused": True} if store.path_of("host", task_vars["inventory_hostname"]).exists() else None
        outcome = planning.earlier_outcome(self)
        return outcome and {**outcome, "api_hosts": []}
