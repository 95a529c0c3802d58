"""The playbook explain, beside the other outputs."""

import json

import pytest

from tests.cases.fleet import Fleet


@pytest.mark.compat
def test_it_answers_on_a_broken_cluster_and_touches_only_its_own_file(tmp_path):
    fleet = Fleet(tmp_path, {"hosts": {"cp1": {"is": ["ubuntu", "resolved", "kubeadm"]}}})
    reviewed, hosts = fleet.by_playbook("audit").outputs, fleet.contents()
    del reviewed[".noloop-outputs"]

    run = fleet.launch("explain", "-e", "noloop_name=example.com noloop_probe=true")
    assert run.passed and "Now, example.com goes round in a loop." in run.log, run.log
    assert "Not asked from cp1: the node is a folder" in run.log
    assert json.loads(run.outputs["explain.json"])["from"] == "pod"
    assert reviewed.items() <= run.outputs.items() and fleet.contents() == hosts

    run = fleet.launch("explain")
    assert not run.passed and "noloop_name is not set" in run.log
    assert "explain.json" not in run.outputs and reviewed.items() <= run.outputs.items()
