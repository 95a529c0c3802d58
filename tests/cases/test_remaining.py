"""`remaining` is what the next audit finds, and the end of a run says how to cure it."""

import shutil

import pytest

from plugins.plugin_utils.report import html, terminal, wording
from plugins.plugin_utils.report.commands import Command
from plugins.plugin_utils.runtime.inventory import command_like
from tests.cases.fleet import CASES, Fleet
from tests.lab.ansible import REPOSITORY

COMMAND = Command("ansible-playbook -i inventory")
LOOPING = {"object": "coredns", "corefile": ".:53 {\n    kubernetes cluster.local\n    forward . 10.96.0.10\n}\n"}
HEALTHY = {"cp1": {"is": ["debian", "plain", "kubeadm"]}}
CHANGING = [
    name
    for name, case in CASES.items()
    if case.get("outcome") == "fixed"
    and "hosts" in case
    and not case.keys() & {"live", "group_vars", "groups", "steps"}
]


def holding_now(report):
    return [one["id"] for one in report["findings"] if one["severity"] == "error" and "now" in one["moments"]]


@pytest.mark.parametrize("name", CHANGING)
def test_the_next_audit_finds_what_was_said_to_remain(name, tmp_path):
    fleet = Fleet(tmp_path, CASES[name])
    told, after = fleet.in_process("cluster").report, fleet.in_process("audit").report
    assert told["remaining"] == holding_now(after)
    errors = {finding["id"] for finding in after["findings"] if finding["severity"] == "error"}
    assert errors.isdisjoint(told["plan"]["cures"])


def test_a_corefile_from_a_manifest_is_left_with_its_command(tmp_path):
    report = Fleet(tmp_path, {"hosts": HEALTHY, "manifests": [LOOPING]}).in_process("cluster").report
    assert report["remaining"] == holding_now(report) != []
    assert "yours to commit" in terminal.verdict(report) and "cures every" not in terminal.verdict(report)
    text = terminal.closing(report, COMMAND, "my out")
    assert report["remaining"][0] in text
    assert text.endswith(
        "kubectl -n kube-system patch configmap coredns --type merge --patch-file "
        "'my out/changes/configmap.kube-system.coredns.yaml'"
    )


@pytest.mark.parametrize("installer", ["kubeadm", "rke2"])
def test_a_live_corefile_leaves_nothing(installer, tmp_path):
    host = {"is": ["debian", "plain", "kubeadm"]}
    if installer == "rke2":
        host = {"is": ["debian", "plain"], "files": {"/etc/rancher/rke2/config.yaml": "cluster-dns: 10.96.0.10\n"}}
    report = Fleet(tmp_path, {"hosts": {"cp1": host}, "manifests": [LOOPING], "live": True}).in_process("audit").report
    assert holding_now(report) and not report["refused"] and report["remaining"] == []
    unapplied = report | {"remaining": holding_now(report)}
    assert terminal.verdict(unapplied).endswith("The plan fixes every error.")
    assert terminal.closing(report, COMMAND).endswith("No error holds now.\nReport: noloop-output/report.html")


def test_variables_are_left_to_kubespray_with_its_command(tmp_path):
    report = Fleet(tmp_path, {"hosts": {"cp1": {"is": ["debian", "plain"]}}}).in_process("cluster").report
    assert "Kubespray's to install" in terminal.verdict(report)
    assert terminal.closing(report, COMMAND).endswith(f"{COMMAND.start} noloop.dns.cluster cluster.yml")


def test_the_page_of_a_run_shows_what_is_left(tmp_path):
    report = Fleet(tmp_path, {"hosts": HEALTHY, "manifests": [LOOPING]}).in_process("cluster").report
    applied = {"hosts": {}, "cluster": None, "notes": [], "failures": [], "check_mode": False, "verified": False}
    assert "Not fixed yet: forward-loop" in html.render(report | {"apply": applied})


def test_a_refused_plan_leaves_every_error(tmp_path):
    hosts = {"cp1": {"is": ["ubuntu", "resolved", "kubeadm"]}, "w1": {"is": ["debian", "unbound", "kubeadm"]}}
    report = Fleet(tmp_path, {"hosts": hosts}).in_process("cluster").report
    assert report["refused"] and report["remaining"] == holding_now(report) != []


def test_a_run_is_credited_with_its_cures_at_any_moment_and_with_no_others(tmp_path):
    shutil.copytree(REPOSITORY / "examples/fleet", tmp_path / "fleet", symlinks=True)
    run = Fleet(tmp_path, {}).by_playbook("cluster", "-i", "fleet/inventory.yml")
    errors = [one for one in run.report["findings"] if one["severity"] == "error"]
    cured = [(one["code"], one["hosts"]) for one in errors if wording.is_fixed(run.report, one)]
    assert cured == [("forward-loop", ["w2"]), ("bootstrap-deadlock", ["cp1"]), ("resolv-conf-unusable", ["w1"])]
    journal = (tmp_path / "fleet/hosts/w2/var/lib/noloop-dns/journal.json").read_text()
    assert "forward-loop" in journal and "domain-shadowed" not in journal, "a rollback names only what will return"


def test_a_refused_check_run_is_to_be_repeated_as_one(tmp_path):
    report = Fleet(tmp_path, {"hosts": {"cp1": {"is": ["debian", "unbound", "kubeadm"]}}}).in_process("audit").report
    text = terminal.closing(report, command_like({"check": True}, [], {}))
    assert "The run was refused for:" in text and text.endswith("  ansible-playbook noloop.dns.cluster --check")


def test_a_check_run_under_kubespray_offers_only_the_approved_command(tmp_path):
    report = Fleet(tmp_path, {"hosts": {"cp1": {"is": ["debian", "plain"]}}}).in_process("audit").report
    checked = {"hosts": {}, "cluster": None, "failures": [], "check_mode": True}
    text = terminal.closing(report | {"apply": checked}, COMMAND)
    assert text.count(COMMAND.start) == 1 and text.endswith(f"={report['plan']['id']} noloop.dns.cluster cluster.yml")
