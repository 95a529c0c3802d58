"""The examples for a team's routine, run as docs/pull-requests.md and docs/check.md say."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.lab.ansible import COLLECTIONS, REPOSITORY, VENV


@pytest.fixture
def run(tmp_path):
    shutil.copytree(REPOSITORY / "examples", tmp_path, symlinks=True, dirs_exist_ok=True)
    own = {"ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS), "ANSIBLE_HOME": str(tmp_path / "home"), "LC_ALL": "C.UTF-8"}
    own["PATH"] = f"{VENV}/bin:{os.environ['PATH']}"

    def launch(*command, **more):
        env = os.environ | own | more
        return subprocess.run(command, cwd=tmp_path, env=env, input="", capture_output=True, text=True, check=False)

    return launch


def test_the_gate_fails_a_deadlock_and_tells_the_reviewer(run, tmp_path):
    (tmp_path / "fleet/manifests").rename(tmp_path / "team's gitops")
    shutil.copytree(tmp_path / "team's gitops", tmp_path / "base", ignore=shutil.ignore_patterns("occm.yaml"))
    done = run("pull-request/gate.sh", "team's gitops", "base", GITHUB_STEP_SUMMARY="summary.md")
    assert done.returncode == 1, done.stdout + done.stderr
    new, _, report = (tmp_path / "summary.md").read_text().partition("## Cluster DNS: errors")
    assert "bootstrap-deadlock" in new.partition("New findings")[2] and "bootstrap-deadlock" in report
    assert "occm.yaml" in (tmp_path / "noloop-output/report.sarif").read_text()


def test_the_nightly_job_fails_with_the_verdict_among_its_artifacts(run, tmp_path):
    options = ("--playbook", "nightly.yml", "--inventory", tmp_path / "fleet/inventory.yml", "--ident", "night")
    done = run(sys.executable, "-m", "ansible_runner", "run", "nightly", *options)
    assert done.returncode == 2, done.stdout + done.stderr
    events = [json.loads(path.read_text()) for path in tmp_path.glob("nightly/artifacts/night/job_events/*.json")]
    (last,) = (event["event_data"] for event in events if event["event"] == "playbook_on_stats")
    published = last["artifact_data"]["noloop"]
    report = json.loads((tmp_path / "nightly/reports/report.json").read_text())
    assert published["verdict"] == report["verdict"] == "errors"
    assert set(published["errors"]) >= {one["id"] for one in report["findings"] if one["severity"] == "error"}
    assert (tmp_path / "nightly/reports/report.prom").exists()
