"""From plain settings to the documents and the files, with no Ansible."""

import json
import subprocess
import sys

import pytest

from plugins.plugin_utils import api
from plugins.plugin_utils.model.inputs import LiveInput
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.report import formats
from tests.cases.fleet import Fleet
from tests.refusals import refused

LOOP = {"object": "coredns", "corefile": ".:53 {\n    kubernetes cluster.local\n    forward . 127.0.0.1\n}\n"}
SAFE = {"object": "coredns", "corefile": LOOP["corefile"].replace("127.0.0.1", "198.51.100.53")}


def settings(folder, *manifests, **more):
    Fleet(folder, {"manifests": manifests})
    return {"noloop_manifests": [str(folder / "manifests")], "noloop_output_dir": str(folder / "out"), **more}


def test_it_imports_no_ansible():
    code = "import sys, plugins.plugin_utils.api; sys.exit('ansible' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_audit_gives_the_playbooks_report_and_files(tmp_path):
    given = settings(tmp_path / "api", LOOP, upstream_dns_servers=["198.51.100.53"])
    found = api.audit(given)
    run = Fleet(tmp_path / "playbook", {"vars": given | {"noloop_output_dir": "out"}}).by_playbook("audit")
    written = {path.name: path for path in (tmp_path / "api/out").rglob("*") if path.is_file()}
    assert not found.passed and not run.passed and run.codes() == ["forward-loop"]
    assert json.loads(written["report.json"].read_text()) == found.report == run.report | {"time": found.report["time"]}
    assert set(written) == {name.rpartition("/")[2] for name in run.outputs}
    assert written["Corefile"].read_text() == run.outputs["Corefile"]


def test_noloop_fail_on_decides_whether_it_passes(tmp_path):
    assert api.audit(settings(tmp_path, SAFE)).passed
    assert not api.audit(settings(tmp_path, SAFE, noloop_fail_on="incomplete")).passed


@pytest.mark.parametrize(
    ("more", "says"),
    [
        *(({name: "x"}, "Did you mean noloop_approved") for name in ("no_loop_approved", "nolop_approved")),
        *(({name: "x"}, "Did you mean noloop_root") for name in ("NoLoop_root", "noloop_dns_root")),
        *(({"noloop_accept": [{"code": "split-dns", key: " "}]}, f"empty {key}") for key in ("subject", "id")),
        ({"noloop_repair": [{"code": None, "subject": "a/b"}]}, "empty code"),
        ({"noloop_kubeconfig": "no-such-file"}, "noloop_kubeconfig"),
        ({"noloop_kubeconfig": __file__, "noloop_kube_context": ""}, "noloop_kube_context is empty"),
    ],
)
def test_a_bad_setting_is_a_finding(tmp_path, more, says):
    found = api.audit(settings(tmp_path, SAFE, **more))
    (error,) = [finding for finding in found.report["findings"] if finding["severity"] == "error"]
    assert error["code"] == "invalid-input" and says in error["message"] and not found.passed


def test_other_peoples_variables_are_left_alone(tmp_path):
    found = api.audit(settings(tmp_path, SAFE, loop_name="a", noop_timeout=1, no_log=True, node_pool_name="b"))
    assert found.passed and "setting-ignored" not in str(found.report["findings"])


def test_an_audit_that_read_no_object_does_not_pass(tmp_path):
    assert not api.audit(settings(tmp_path, {"text": "replicas: 3\n"})).passed


def test_explain_writes_its_answer_and_takes_the_last_one_away(tmp_path):
    answer = api.explain(settings(tmp_path, SAFE, noloop_name="example.com"))
    assert {server for path in answer["paths"] for server in path["servers"]} == {"198.51.100.53"}
    assert json.loads((tmp_path / "out/explain.json").read_text()) == json.loads(json.dumps(answer))
    with refused("noloop_name"):
        api.explain(settings(tmp_path, SAFE))
    assert not (tmp_path / "out/explain.json").exists()


def test_each_report_for_people_names_the_cluster(tmp_path):
    live = LiveInput(error="it is down", server="https://192.0.2.1:6443", context="staging")
    texts = formats.files(api.check(api.gather(Variables({}), live=live)).report)
    assert all("context staging" in texts[name] for name in ("report.json", "report.html", "report.md"))
