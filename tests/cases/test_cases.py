"""Every case in this process, and those that need Ansible through the real playbooks."""

import pytest

from tests.cases.expectations import hold
from tests.cases.fleet import CASES, Fleet

NEED_ANSIBLE = [
    name
    for name, case in CASES.items()
    if "group_vars" in case or "groups" in case or "ansible_host" in str(case["hosts"])
]
SAMPLE = ["core/mixed-distributions", "cluster/cluster-domain-unshadowed", "input/template-marks-in-a-host-file"]


@pytest.mark.parametrize("name", [name for name in CASES if name not in NEED_ANSIBLE])
def test_in_process(name, tmp_path):
    fleet = Fleet(tmp_path, CASES[name])
    hold(fleet, fleet.in_process)


@pytest.mark.parametrize("name", [*NEED_ANSIBLE, *(pytest.param(name, marks=pytest.mark.compat) for name in SAMPLE)])
def test_by_playbook(name, tmp_path):
    fleet = Fleet(tmp_path, CASES[name])
    hold(fleet, fleet.by_playbook)
