"""A variable is declared in a role's defaults, in its argument spec, in the code and in the manual."""

import re

import pytest
import yaml

from plugins.plugin_utils.known_variables import OWN
from tests.lab.ansible import REPOSITORY

OPTIONS = {
    role.name: yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"]["main"]["options"]
    for role in sorted(REPOSITORY.glob("roles/*"))
}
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
        assert (option["type"], option.get("default")) == (first[name]["type"], first[name].get("default")), name


def test_the_roles_declare_the_variables_that_the_code_knows():
    assert {name for name, _ in DECLARED} == set(OWN)


def test_the_manual_gives_each_variable_with_its_default():
    rows = re.findall(
        r"^\| `(noloop_\w+)` \| `?(.*?)`? \|", (REPOSITORY / "docs/variables.md").read_text(), re.MULTILINE
    )
    documented = {name: None if default == "unset" else yaml.safe_load(default) for name, default in rows}
    assert documented == {name: option.get("default") for name, option in DECLARED}
