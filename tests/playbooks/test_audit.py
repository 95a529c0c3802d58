"""What an operator, or a nightly job, sees of the real playbooks."""

import json
import re

import pytest

from tests.cases.fleet import Fleet

LOOPING = {"is": ["ubuntu", "resolved", "kubeadm"]}
HEALTHY = {"is": ["debian", "plain", "kubeadm"]}


@pytest.mark.compat
def test_equal_findings_are_one_readable_paragraph_and_reach_set_stats(tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_SHOW_CUSTOM_STATS", "true")
    run = Fleet(tmp_path, {"hosts": {"cp1": LOOPING, "w1": LOOPING}}).by_playbook("audit", "--tags", "other")
    (finding,) = run.report["findings"]
    assert not run.passed
    assert run.log.count("ERROR forward-loop on cp1 and w1") == 1
    assert re.search(r"(?m)^    -> CoreDNS forwards it to 127\.0\.0\.53", run.log)
    statistics = json.loads(run.log.partition("CUSTOM STATS")[2].partition("RUN:")[2].splitlines()[0])["noloop"]
    assert (statistics["verdict"], statistics["errors"]) == ("errors", [finding["id"]])


def test_a_findings_id_does_not_depend_on_which_hosts_have_it(tmp_path):
    fleets = [{"cp1": LOOPING}, {"cp1": HEALTHY, "w1": LOOPING, "w2": LOOPING}]
    runs = [Fleet(tmp_path / str(len(hosts)), {"hosts": hosts}).in_process("audit") for hosts in fleets]
    assert len({finding["id"] for run in runs for finding in run.report["findings"]}) == 1


def test_a_run_that_dies_leaves_no_clean_report(tmp_path):
    stock = {"object": "coredns", "corefile": ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"}
    fleet = Fleet(tmp_path, {"hosts": {"cp1": HEALTHY, "w1": HEALTHY | {"vars": {}}}, "manifests": [stock]})
    assert fleet.by_playbook("audit").report["verdict"] == "clean"
    (tmp_path / "out/Corefile").unlink()
    (tmp_path / "out/Corefile").mkdir()
    run = fleet.by_playbook("audit")
    assert not run.passed
    assert run.report["verdict"] == "incomplete"


def test_bad_variables_are_named_and_nothing_is_written(tmp_path):
    variables = {"noloop_airgap": True, "noloop_manifests": [str(tmp_path / "gone")], "unused": "{{ nowhere }}"}
    hosts = {"cp1": LOOPING, "w1": LOOPING | {"vars": {"noloop_root": str(tmp_path / "none")}}}
    fleet = Fleet(tmp_path, {"hosts": hosts, "vars": variables})
    before, run = fleet.contents(), fleet.by_playbook("cluster")
    messages = " ".join(one["message"] for one in run.report["findings"] if one["code"] == "invalid-input")
    assert not run.passed
    assert fleet.contents() == before
    for words in ("Did you mean noloop_air_gapped?", "gone' (from noloop_manifests) does not exist", "(noloop_root)"):
        assert words in messages


@pytest.mark.compat
def test_check_mode_shows_the_diff_of_the_real_run_and_writes_nothing(tmp_path):
    fleet = Fleet(tmp_path, {"hosts": {"cp1": {"is": ["debian", "dnsmasq", "kubeadm"]}}})
    before, dry = fleet.contents(), fleet.by_playbook("cluster", "--check", "--diff")
    assert dry.passed
    assert fleet.contents() == before
    real = fleet.by_playbook("cluster", "--diff")
    shown = [re.findall(r"(?m)^[-+].*", run.log) for run in (dry, real)]
    assert "+nameserver 198.51.100.53" in shown[0]
    assert shown[0] == shown[1]
