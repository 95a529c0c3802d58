"""A variable is declared in a role's defaults, in its argument spec and in the code."""

import pytest
import yaml

from plugins.plugin_utils.known_variables import OWN
from tests.lab.ansible import REPOSITORY

SPECS = {
    role.name: yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"]["main"]
    for role in sorted(REPOSITORY.glob("roles/*"))
}
OPTIONS = {role: spec["options"] for role, spec in SPECS.items()}
DECLARED = [(name, option) for options in OPTIONS.values() for name, option in options.items()]


@pytest.mark.parametrize("role", OPTIONS)
def test_defaults_agree_with_the_argument_spec(role):
    path = REPOSITORY / "roles" / role / "defaults/main.yml"
    defaults = yaml.safe_load(path.read_text()) if path.exists() else {}
    defaults.pop("noloop_result", None)  # an output
    assert defaults == {name: option["default"] for name, option in OPTIONS[role].items() if "default" in option}


def test_roles_that_share_a_variable_agree_on_it():
    first = dict(reversed(DECLARED))
    for name, option in DECLARED:
        assert option == first[name], name


def test_the_roles_declare_the_variables_that_the_code_knows():
    assert {name for name, _ in DECLARED} == set(OWN)


@pytest.mark.parametrize("role", SPECS)
def test_the_example_uses_the_role_with_real_variables(role):
    tasks = yaml.safe_load(SPECS[role]["examples"])
    used = {task["ansible.builtin.import_role"]["name"] for task in tasks if "ansible.builtin.import_role" in task}
    assert {f"noloop.dns.{role}"} <= used <= {f"noloop.dns.{name}" for name in SPECS}
    assert {name for task in tasks for name in task.get("vars", {})} <= set(OWN)
