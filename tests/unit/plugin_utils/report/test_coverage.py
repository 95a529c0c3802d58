import pytest

from plugins.plugin_utils.report import wording
from tests.cases.fleet import Fleet

INSTALLED = {"is": ["debian", "plain", "kubeadm"]}
STOCK = {"object": "coredns", "corefile": ".:53 {\n    kubernetes cluster.local\n    forward . /etc/resolv.conf\n}\n"}


def audit(folder, **case):
    return Fleet(folder, {"hosts": {"cp1": INSTALLED}, **case}).in_process("audit")


def states(run):
    return {one["subject"].rpartition("manifests/")[2]: one["state"] for one in run.report["coverage"]}


@pytest.mark.parametrize(
    ("case", "verdict", "state"),
    [
        ({"manifests": [STOCK]}, "clean", "judged"),
        ({"manifests": [STOCK], "live": True}, "clean", "judged"),
        ({}, "incomplete", "assumed"),
        ({"hosts": {"cp1": {"is": ["debian", "plain"]}}, "vars": {"noloop_installer": "kubeadm"}}, "clean", "assumed"),
    ],
)
def test_only_an_installed_cluster_needs_its_corefile_read(tmp_path, case, verdict, state):
    run = audit(tmp_path, **case)
    assert run.passed
    assert (run.report["verdict"], run.report["complete"]) == (verdict, verdict == "clean")
    assert states(run)["kube-system/coredns"] == state


def test_each_node_and_file_has_a_state(tmp_path):
    hosts = {"cp1": INSTALLED, "w1": INSTALLED}
    found = states(audit(tmp_path, hosts=hosts, vars={"noloop_exclude": ["w1"]}, manifests=[STOCK, {"text": ""}]))
    wanted = {"cp1": "judged", "w1": "not-read", "0.yaml": "judged", "1.yaml": "not-read", "corp.example": "assumed"}
    assert {subject: found[subject] for subject in wanted} == wanted


def test_nothing_is_called_judged_in_a_run_that_stopped(tmp_path):
    assert set(states(audit(tmp_path, manifests=[STOCK, {"text": "Corefile: ["}])).values()) == {"not-read"}


def test_a_passing_run_names_what_it_judged(tmp_path):
    run = audit(tmp_path, manifests=[STOCK])
    judged, rest = wording.covered(run.report)
    assert judged == "Checked: node cp1 and the Corefile of kube-system/coredns. Read 1 input file."
    assert rest.startswith("Assumed: ") and "search domain corp.example" in rest
    assert judged[:60] in run.log


def test_files_with_no_corefile_do_not_pass_for_a_checked_cluster(tmp_path):
    other = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}
    run = Fleet(tmp_path, {"manifests": [other, other]}).in_process("audit")
    assert wording.covered(run.report)[0] == "Checked: no node and no Corefile. Read 2 input files."
