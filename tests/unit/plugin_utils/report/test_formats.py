"""The reports for pipelines, each read by a parser of its format."""

import json

import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from prometheus_client.parser import text_string_to_metric_families
from sarif_pydantic import Sarif

from plugins.plugin_utils.report import formats, html, junit, report_json, sarif
from tests.cases.fleet import CASES, Fleet

LOOP = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: coredns, namespace: kube-system}
data:
  Corefile: |
    .:53 {
        kubernetes cluster.local
        forward . 127.0.0.1
    }
"""
TEXTS = [
    "<img src=x> <!-- &amp; ]]> \"q\" 'r'",
    "[a](b) ![c](d) *e* _f_ `g` ~~h~~ \\ | $i$",
    "# j",
    "1. k",
    "- l",
    "@team #12 https://example.org/a_b `m@n`",
]
APPLIED = {"hosts": {}, "cluster": None, "notes": [], "check_mode": False, "verified": True, "failures": []}


def audit(folder, **variables):
    case = {"hosts": {"cp1": {"is": ["debian", "plain", "kubeadm"]}}, "files": {"my repo/dns.yaml": LOOP}}
    return Fleet(folder, case | {"vars": {"noloop_manifests": ["my repo"], **variables}}).in_process("audit").report


@pytest.fixture
def looping(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return audit(tmp_path)


def parsed(files):
    (suite,) = JUnitXml.fromstring(files["report.junit.xml"].encode())
    Sarif.model_validate_json(files["report.sarif"])
    families = text_string_to_metric_families(files["report.prom"])
    gauges = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(files["report.md"])
    return suite, json.loads(files["report.sarif"])["runs"][0], gauges, tokens


def outcomes(suite):
    return {case.name: [type(one).__name__ for one in case.result] for case in suite}


def test_an_error_is_in_each(looping):
    files, (finding,) = formats.files(looping), looping["findings"]
    suite, run, gauges, _ = parsed(files)
    assert outcomes(suite)[finding["id"]] == outcomes(suite)["cluster DNS"] == ["Failure"]
    assert (suite.failures, suite.errors, suite.tests) == (2, 0, len(list(suite)))
    (result,) = run["results"]
    place = {"artifactLocation": {"uri": "my%20repo/dns.yaml"}, "region": {"startLine": 8}}
    assert (result["level"], result["locations"][0]["physicalLocation"]) == ("error", place)
    assert "Symptom" in run["tool"]["driver"]["rules"][result["ruleIndex"]]["help"]["text"]
    assert gauges["noloop_last_run_timestamp_seconds",] == 946684800
    assert gauges["noloop_verdict", "errors"] == gauges["noloop_findings", "forward-loop", "error"] == 1
    assert gauges["noloop_verdict", "clean"] == gauges["noloop_findings", "dns-down", "error"] == 0
    assert "my repo/dns.yaml:8" in files["report.md"]


def test_an_accepted_error_fails_nothing(tmp_path):
    content = audit(tmp_path, noloop_accept=[{"code": "forward-loop", "reason": "known"}])
    suite, run, gauges, _ = parsed(formats.files(content))
    assert (suite.failures, outcomes(suite)[content["findings"][0]["id"]]) == (0, ["Skipped"])
    assert run["results"] == []
    assert gauges["noloop_findings", "forward-loop", "accepted"] == 1


@pytest.mark.parametrize(("left", "failures"), [(False, []), (True, []), (False, ["cp1: no kubelet"])])
def test_only_a_fixed_error_passes(looping, left, failures):
    remaining = {} if left else {"remaining": [], "remaining_findings": []}
    applied = APPLIED | {"failures": failures, "cured": looping["remaining"]}
    suite, run, _, _ = parsed(formats.files(looping | remaining | {"apply": applied}))
    is_fixed = not (left or failures)
    assert (suite.failures == 0, run["results"][0]["level"] == "note") == (is_fixed, is_fixed)
    assert suite.errors == len(failures)


def test_a_run_that_died_passes_nowhere():
    suite, run, gauges, _ = parsed(formats.files(report_json.unfinished("2000-01-01T00:00:00Z")))
    assert (suite.errors, gauges["noloop_verdict", "incomplete"]) == (1, 1)
    assert run["invocations"][0]["executionSuccessful"] is False


@pytest.mark.parametrize("text", TEXTS)
def test_users_text_stays_text(looping, text):
    said = f"{text}\n\x1b\x00\ud800{{0}}"
    looping["findings"][0] |= {"summary": said, "message": said, "fix": said, "hosts": [said]}
    suite, run, _, tokens = parsed(formats.files(looping))
    shown = f"{text}\n\\x1b\\x00\\ud800{{0}}"
    assert any(one.text.startswith(shown) for case in suite for one in case.result)
    message = run["results"][0]["message"]["text"]
    assert "{{0}}" in message and "[a](b)" not in message
    inline = [token.children for token in tokens if token.type == "inline"]
    kinds = {part.type for parts in inline for part in parts}
    assert kinds <= {"text", "code_inline", "strong_open", "strong_close"}
    assert shown.replace("\n", " ") in ["".join(part.content for part in parts) for parts in inline]
    assert not any("@" in part.content for parts in inline for part in parts if part.type == "text")


def test_a_playbook_writes_each_again_after_its_repair(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = Fleet(tmp_path, CASES["core/mixed-distributions"]).by_playbook("cluster")
    assert run.report["apply"]
    assert {name: run.outputs[name] for name in formats.NAMES} == formats.files(run.report)
    assert parsed(run.outputs)[2]["noloop_remaining_errors",] == 0


def test_entries_that_share_an_id_get_distinct_names(looping):
    first = looping["findings"][0]
    report = looping | {"findings": [first, first | {"severity": "warning"}]}
    second = f"{first['id']}-2"
    assert f'name="{second}"' in junit.render(report) and f'"noloopId/v1": "{second}"' in sarif.render(report)
    assert f'id="{second}"' in html.render(report)


def test_each_names_the_cluster(looping):
    name = 'context a\\b "c"\nd'
    suite, run, gauges, _ = parsed(formats.files(looping | {"cluster": looping["cluster"] | {"name": name}}))
    assert name in next(iter(suite)).result[0].text
    assert (run["properties"]["cluster"], gauges["noloop_cluster_info", name]) == (name, 1)
