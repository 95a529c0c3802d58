"""plan.id and noloop_approved. The expectations are model-labelled."""

import json
import shutil

import pytest

from plugins.module_utils.kube import scrub
from plugins.plugin_utils.model.errors import InvalidInput
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.repair import reviewed as reviewed_file
from plugins.plugin_utils.repair.approval import Approval
from plugins.plugin_utils.report import gate
from plugins.plugin_utils.report.sentences import render
from tests.cases import product
from tests.cases.fleet import Fleet
from tests.refusals import refused

HEALTHY = {"is": ["debian", "plain", "kubeadm"]}
LOOPING = {"is": ["ubuntu", "resolved", "kubeadm"]}
STUBBED = HEALTHY | {"dns": ["127.0.0.1", "198.51.100.53"]}
HOSTS = {"cp1": HEALTHY, "w1": LOOPING, "w2": STUBBED}
CONFIG = "var/lib/kubelet/config.yaml"


def plan_id(fleet, order=None):
    return product.audit(fleet.inputs(order)).report["plan"]["id"]


def given(value, folder):
    return reviewed_file.read(Variables({"noloop_approved": value}), folder / "out")


def reviewed(fleet, by="path"):
    report = fleet.in_process("audit").report
    (fleet.folder / "reviewed.json").write_text(json.dumps(report))
    return given(str(fleet.folder / "reviewed.json") if by == "path" else report["plan"]["id"], fleet.folder)


def apply(fleet, approval, hosts=None):
    return product.repair(fleet.inputs(), {name: fleet.root(name) for name in hosts or fleet.hosts}, approval)


def objection(run):
    (finding,) = [one for one in run.report["findings"] if one["code"] == "plan-changed"]
    assert not run.passed
    return finding


def test_the_id_ignores_the_folder_the_order_of_hosts_and_unrelated_changes(tmp_path):
    first = plan_id(Fleet(tmp_path / "one", {"hosts": HOSTS}))
    other = Fleet(tmp_path / "other", {"hosts": HOSTS | {"w3": HEALTHY}})
    other.write("w1", {CONFIG: (other.root("w1") / CONFIG).read_text() + "maxPods: 200\n"})
    assert plan_id(other, ["w3", "w2", "w1", "cp1"]) == first


@pytest.mark.parametrize(
    ("change", "says", "hosts"),
    [
        ({"cp1": STUBBED}, "restart kubelet on cp1", ["cp1"]),
        ({"w2": STUBBED | {"search": "lab.example"}}, "With other content: write /etc/kubernetes/noloop-", ["w2"]),
        ({"w2": HEALTHY}, "No longer planned: ", ["w2"]),
    ],
)
def test_another_plan_is_refused_with_what_differs(tmp_path, change, says, hosts):
    fleet = Fleet(tmp_path, {"hosts": HOSTS})
    by_path, by_id = reviewed(fleet), reviewed(fleet, "id")
    for name, host in change.items():
        fleet.lay_out(name, host)
    before = fleet.contents()
    finding = objection(apply(fleet, by_path))
    assert says in finding["message"] and finding["hosts"] == hosts
    assert "this is the whole plan" in objection(apply(fleet, by_id))["message"]
    assert fleet.contents() == before


def test_a_corefile_that_was_edited_since_the_review_is_another_plan(tmp_path):
    corefile = ".:53 {\n    kubernetes cluster.local\n    forward . 127.0.0.1\n}\n"
    manifests = [{"object": "coredns", "corefile": corefile}]
    fleet = Fleet(tmp_path, {"hosts": {"cp1": HEALTHY}, "manifests": manifests, "live": True})
    approval = reviewed(fleet)
    fleet.use_manifests([{"object": "coredns", "corefile": corefile.replace("}", "    cache\n}")}])
    assert "other content: patch ConfigMap kube-system/coredns" in objection(apply(fleet, approval))["message"]


@pytest.mark.parametrize("by", ["path", "id"])
def test_an_interrupted_run_is_finished_with_the_same_approval_and_nothing_more(tmp_path, by):
    fleet = Fleet(tmp_path, {"hosts": HOSTS})
    approval = reviewed(fleet, by)
    assert apply(fleet, approval, ["w1"]).passed
    fleet.write("w1", {"var/lib/noloop-dns/unfinished": ""})
    assert plan_id(fleet) != approval.id

    fleet.lay_out("cp1", STUBBED)
    assert "cp1" in objection(apply(fleet, approval))["hosts"]
    fleet.lay_out("cp1", HEALTHY)
    assert apply(fleet, approval).passed and fleet.in_process("audit").passed
    assert apply(fleet, approval).passed, "nothing is left of it"
    objection(apply(fleet, Approval("0" * 64)))

    assert fleet.in_process("rollback").passed
    assert plan_id(fleet) == approval.id


def test_what_another_plan_left_unfinished_needs_approval(tmp_path):
    fleet = Fleet(tmp_path, {"hosts": HOSTS})
    approval = reviewed(fleet)
    fleet.write("cp1", {"var/lib/noloop-dns/unfinished": ""})
    assert "New: finish the steps of an earlier run on cp1" in objection(apply(fleet, approval))["message"]


@pytest.mark.parametrize(
    ("content", "says"),
    [(None, "can't be read"), ("<html>", "is not JSON"), ("[]", "has no plan.id"), ('{"plan": {}}', "has no plan.id")],
)
def test_a_file_that_approves_nothing_is_named(tmp_path, content, says):
    if content:
        (tmp_path / "report.json").write_text(content)
    assert says in render(given(str(tmp_path / "report.json"), tmp_path).summary)


def test_an_empty_approval_is_no_licence(tmp_path):
    assert all(isinstance(given(value, tmp_path), InvalidInput) for value in ("", " ", None, False))
    assert reviewed_file.read(Variables({}), tmp_path) is None


def test_an_id_may_have_blanks_and_capitals_but_must_be_whole(tmp_path):
    fleet = Fleet(tmp_path, {"hosts": HOSTS})
    whole = plan_id(fleet)
    assert "incomplete: it has 12 digits" in objection(apply(fleet, given(whole[:12], tmp_path)))["message"]
    assert "id is incomplete" in objection(apply(fleet, given(123456789, tmp_path)))["message"]
    assert apply(fleet, given(f" {whole.upper()}\n", tmp_path)).passed


def test_an_approval_on_one_worker_holds_for_the_run(tmp_path):
    fleet = Fleet(tmp_path, {"hosts": {"cp1": HEALTHY, "w1": LOOPING | {"vars": {"noloop_approved": "0" * 64}}}})
    run = fleet.by_playbook("cluster", "--limit", "cp1,w1")
    objection(run)
    ending = run.log.rpartition("Verdict, as found")[2]
    assert "refused for:\n  - plan-changed" in ending and "this is the whole plan" in " ".join(ending.split())
    assert f"--limit cp1,w1 -e noloop_approved={run.report['plan']['id']} noloop.dns.cluster" in ending


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_that_an_editor_saved_still_approves(tmp_path, encoding):
    approval, path = reviewed(Fleet(tmp_path, {"hosts": HOSTS})), tmp_path / "reviewed.json"
    path.write_text(path.read_text(), encoding)
    assert given(str(path), tmp_path) == approval and approval.steps


def test_the_runs_own_report_never_comes_to_approve_the_plan_that_it_refused(tmp_path):
    fleet = Fleet(tmp_path, {"hosts": HOSTS})
    old = fleet.by_playbook("audit").report["plan"]["id"]
    fleet.lay_out("cp1", STUBBED)
    before = fleet.contents()
    run = fleet.by_playbook("cluster", "-e", "noloop_approved=out/report.json")
    assert objection(run)["hosts"] == ["cp1"] and fleet.contents() == before
    assert given(str(tmp_path / "out/report.json"), tmp_path).id == old
    assert given(old, tmp_path).steps, "the last report tells an id's steps"

    shutil.copy(tmp_path / "out/report.json", tmp_path / "reviewed.json")
    assert fleet.by_playbook("cluster", "-e", "noloop_approved=reviewed.json").passed
    assert apply(fleet, Approval(run.report["plan"]["id"])).passed, "the journals know the plan"


@pytest.mark.parametrize(
    ("findings", "complete", "failing"),
    [
        ([], True, []),
        ([("warning", True)], True, []),
        ([("warning", False)], True, ["warning"]),
        ([], False, ["incomplete", "warning"]),
        ([("error", False)], True, ["error", "incomplete", "warning"]),
    ],
)
def test_each_level_of_noloop_fail_on_includes_those_before_it(findings, complete, failing):
    report = {"complete": complete, "findings": [{"severity": one, "accepted": ok} for one, ok in findings]}
    assert [level for level in ("error", "incomplete", "warning") if gate.fails(report, level)] == failing


def test_a_misspelt_level_is_named():
    with refused("Did you mean warning"):
        gate.level(Variables({"noloop_fail_on": "warnings"}))


@pytest.mark.parametrize("other", [{"files": {"/etc/machine-id": "f" * 32}}, {"vars": {"ip": "192.0.2.99"}}])
def test_a_plan_for_another_cluster_with_the_same_names_is_refused(tmp_path, other):
    approval = reviewed(Fleet(tmp_path / "staging", {"hosts": HOSTS}))
    production = Fleet(tmp_path / "production", {"hosts": {name: host | other for name, host in HOSTS.items()}})
    before = production.contents()
    objection(apply(production, approval))
    assert production.contents() == before


def test_the_same_patch_in_another_cluster_is_another_plan(tmp_path):
    def fleet(uid):
        metadata = {"name": "kubernetes", "namespace": "default", "uid": uid}
        service = scrub.service({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {}})
        corefile = ".:53 {\n    kubernetes cluster.local\n    forward . 127.0.0.1 198.51.100.53\n}\n"
        return Fleet(tmp_path, {"manifests": [service, {"object": "coredns", "corefile": corefile}], "live": True})

    assert plan_id(fleet("staging")) == plan_id(fleet("staging")) != plan_id(fleet("production"))


@pytest.mark.parametrize(
    ("shared", "own"),
    [
        ({"dns_etchosts": "192.0.2.9 db"}, {}),
        ({"nameservers": ["203.0.113.9"]}, {}),
        ({}, {"searchdomains": ["a.example"]}),
    ],
)
def test_the_id_covers_what_kubespray_renders_from_the_inventory(tmp_path, shared, own):
    def planned(variables, on_worker):
        fresh = {"is": ["debian", "plain"]}
        return plan_id(Fleet(tmp_path, {"vars": variables, "hosts": {"cp1": fresh, "w1": fresh | {"vars": on_worker}}}))

    assert planned({}, {}) == planned({"noloop_batch_size": 2}, {}) != planned(shared, own)


@pytest.mark.parametrize(
    "edit",
    [
        lambda report: report["plan"]["steps"].pop(),
        lambda report: report["plan"].pop("steps"),
        lambda report: report["plan"]["steps"][0].update(host="cp1"),
        lambda report: report["plan"]["hosts"]["w1"].update(restart=False),
        lambda report: report["changes"].pop(),
    ],
)
def test_a_reviewed_file_whose_plan_was_edited_is_refused(tmp_path, edit):
    reviewed(Fleet(tmp_path, {"hosts": HOSTS}))
    report = json.loads((path := tmp_path / "reviewed.json").read_text())
    edit(report)
    path.write_text(json.dumps(report))
    assert "has been edited" in render(given(str(path), tmp_path).summary)
