"""Every case in this process, and those that need Ansible through the real playbooks."""

import pytest

from tests.cases.fleet import CASES, Fleet
from tests.cases.trial import Trial, needs_ansible

NEED_ANSIBLE = [name for name, case in CASES.items() if needs_ansible(case)]
SAMPLE = ["core/mixed-distributions", "cluster/cluster-domain-unshadowed", "input/template-marks-in-a-host-file"]


@pytest.mark.parametrize("name", [name for name in CASES if name not in NEED_ANSIBLE])
def test_in_process(name, tmp_path):
    Trial(Fleet(tmp_path, CASES[name]), by_playbook=False).run()


@pytest.mark.parametrize("name", [*NEED_ANSIBLE, *(pytest.param(name, marks=pytest.mark.compat) for name in SAMPLE)])
def test_by_playbook(name, tmp_path):
    Trial(Fleet(tmp_path, CASES[name]), by_playbook=True).run()
