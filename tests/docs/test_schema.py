"""docs/report.schema.json against real reports."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from plugins.plugin_utils.report import html, report_json
from tests.cases.fleet import CASES, Fleet

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/report.schema.json").read_text())


def closed(schema):
    """The published schema allows new fields. This one demands that each is described."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return inner | {"additionalProperties": False} if "required" in schema else inner


VALIDATOR = Draft202012Validator(closed(SCHEMA))


def test_it_is_a_schema():
    Draft202012Validator.check_schema(SCHEMA)
    assert not VALIDATOR.is_valid({**report_json.unfinished("2000-01-01T00:00:00Z"), "verdict": "fine"})


def test_the_report_of_an_unfinished_run():
    VALIDATOR.validate(report_json.unfinished("2000-01-01T00:00:00Z"))


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith(("core/", "cluster/", "kubespray/"))])
def test_the_report_of_each_case_is_valid_and_can_be_shown(name, tmp_path):
    content = Fleet(tmp_path, CASES[name]).in_process("audit").report
    VALIDATOR.validate(content)
    page = html.render(content)
    assert all(f'id="{finding["id"]}"' in page for finding in content["findings"])


def test_the_report_of_a_repair(tmp_path):
    run = Fleet(tmp_path, CASES["core/mixed-distributions"]).by_playbook("cluster")
    VALIDATOR.validate(run.report)
    assert run.report["apply"]["hosts"]["w1"]["status"] == "applied"
    assert run.outputs["report.html"] == html.render(run.report)
