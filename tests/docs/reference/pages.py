"""The reference pages, from the finding codes, the roles' argument specs and the variables that are read."""

import json
import re
from pathlib import Path
from typing import Any

import jinja2
import yaml

from plugins.plugin_utils.report import manual

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[2]
GENERATED = [REPOSITORY / "docs/findings.md", REPOSITORY / "docs/variables.md"]
_READING_ROLES = ("detect", "plan", "explain", "diff")


def render(page: Path) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(default_of=_default, meaning=_meaning)
    reading = _options(*_READING_ROLES)
    every = _options(*sorted(role.name for role in REPOSITORY.glob("roles/*")))
    return environment.get_template(f"{page.name}.j2").render(
        codes=manual.codes(),
        reading=reading,
        applying={name: option for name, option in every.items() if name not in reading},
        inventory=inventory_variables(),
    )


def inventory_variables() -> dict[str, dict[str, str]]:
    """For each section of the page: names, with commas between them, and their meaning."""
    return yaml.safe_load((HERE / "inventory_variables.yml").read_text())


def _options(*roles: str) -> dict[str, dict[str, Any]]:
    specs = [yaml.safe_load((REPOSITORY / "roles" / role / "meta/argument_specs.yml").read_text()) for role in roles]
    return {name: option for spec in specs for name, option in spec["argument_specs"]["main"]["options"].items()}


def _default(option: dict[str, Any]) -> str:
    if "default" not in option:
        return "unset"
    value = option["default"]
    return f"`{value if value and isinstance(value, str) else json.dumps(value)}`"


def _meaning(option: dict[str, Any]) -> str:
    """Ansible's markup for code, options and values becomes Markdown's."""
    return re.sub(r"\b[COV]\(([^)]*)\)", r"`\1`", " ".join(option["description"]))
