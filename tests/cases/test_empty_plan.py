"""A plan with no steps still belongs to one cluster. The expectations are model-labelled."""

import json

import pytest

from plugins.plugin_utils.model.errors import InvalidInput
from tests.cases.fleet import Fleet
from tests.cases.test_approval import HEALTHY, HOSTS, apply, given, objection, reviewed


@pytest.mark.parametrize("by", ["path", "id"])
def test_it_is_approved_only_where_it_was_reviewed(tmp_path, by):
    staging = Fleet(tmp_path / "staging", {"hosts": {"cp1": HEALTHY}})
    production = Fleet(tmp_path / "production", {"hosts": {"cp1": HEALTHY | {"files": {"/etc/machine-id": "f" * 32}}}})
    approval = reviewed(staging, by)
    assert apply(staging, approval).passed
    objection(apply(production, approval))


def test_a_plan_that_has_lost_its_steps_and_its_checksum_is_not_one(tmp_path):
    report = Fleet(tmp_path, {"hosts": HOSTS}).in_process("audit").report
    (tmp_path / "edited.json").write_text(json.dumps({"plan": {"id": report["plan"]["id"], "steps": []}}))
    assert isinstance(given(str(tmp_path / "edited.json"), tmp_path), InvalidInput)
