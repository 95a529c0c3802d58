"""A finding's id is a hash of its wording, and an output that operators rely on."""

import pytest
import yaml

from tests.cases.fleet import CASES, HERE, Fleet

RELEASED = yaml.safe_load((HERE / "released_ids.yml").read_text())


@pytest.mark.parametrize("name", RELEASED["ids"])
def test_a_case_keeps_its_ids(name, tmp_path):
    findings = Fleet(tmp_path, CASES[name]).in_process("audit").report["findings"]
    found = {each for one in findings for each in (one["id"], *one["same_as"])}
    assert set(RELEASED["ids"][name].split()) <= found
    assert found.isdisjoint(RELEASED["corrected"].get(name, {}))
