"""A case must fail on a crash, although a crash fails the playbook just as a refusal does."""

import pytest

from tests.cases.fleet import Fleet
from tests.cases.trial import Trial

_ACTION = """
from ansible_collections.noloop.dns.plugins.plugin_utils.runtime.adapter import StepAction

class ActionModule(StepAction):
    steps = {"in_a_step": lambda task: 1 / 0, "on_a_node": lambda task: task.run_module("crash", {}).values}

    def _execute_module(self, name, *arguments, **options):
        return super()._execute_module("crash", *arguments, **options)
"""
_MODULE = "from ansible.module_utils.basic import AnsibleModule\nAnsibleModule({})\n1 / 0\n"


@pytest.mark.parametrize(
    "task", ["{crashing: {step: in_a_step}}", "{crashing: {step: on_a_node}}", "{no_such_action: {}}"]
)
def test_a_crash_is_not_the_refusal_that_a_case_expects(tmp_path, task):
    files = {
        "action_plugins/crashing.py": _ACTION,
        "library/crash.py": _MODULE,
        "site.yml": f"- {{hosts: localhost, gather_facts: false, tasks: [{task}]}}\n",
    }
    fleet = Fleet(tmp_path, {"files": files, "steps": [{"play": "site.yml", "passes": False}]})
    with pytest.raises(AssertionError, match="the run crashed"):
        Trial(fleet, by_playbook=True).run()
