"""A sample of `make differential-faults`, proof that it can fail, and the real playbooks over ssh."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cases import product
from tests.differential.faults import cluster as c
from tests.differential.faults import faults
from tests.differential.faults.comparison import FALSE_ALARM, MISSED, WRONG_HOP, run, run_one
from tests.differential.faults.stage import Stage
from tests.lab.ansible import Ansible
from tests.lab.pods import CLUSTER_DNS, set_rules

STAGES, CLUSTERS = 3, 12


@pytest.fixture(scope="module")
def stage():
    with Stage() as stage:
        yield stage


def test_in_a_seeded_sample_each_fault_is_found_at_its_hop():
    def share(first):
        with Stage() as stage:
            return [run_one(stage, "ci", number) for number in range(first, CLUSTERS, STAGES)]

    with ThreadPoolExecutor(STAGES) as pool:
        results = [result for own in pool.map(share, range(STAGES)) for result in own]
    assert [story for counts, story in results if counts.keys() & {MISSED, FALSE_ALARM, WRONG_HOP}] == []
    assert 0 < sum(counts["healthy"] for counts, _ in results) < CLUSTERS / 2


def test_the_comparison_notices_a_fault_that_is_elsewhere_or_absent(stage):
    def elsewhere(stage, chance):
        return faults.Place("service", faults.sick_upstream(stage, chance).names)

    def absent(stage, chance):
        return faults.Place("service", {"w1"})

    assert run(stage, c.Cluster(), elsewhere, random.Random(0))[0][WRONG_HOP]
    assert run(stage, c.Cluster(), absent, random.Random(0))[0][MISSED]


def test_a_dead_upstream_changes_the_verdict_and_only_on_request_the_plan(stage):
    stage.start(c.Cluster())
    stage.rule(stage.lab.hub, "input", f"ip daddr {c.UPSTREAMS[0]} reject")
    off, auto, on = (product.audit(stage.probed(stage.inputs(noloop_probe=mode))) for mode in (False, "auto", True))
    assert [found.codes() for found in (off, auto, on)] == [[], ["probe-failed"], ["upstream-unreachable"]]
    assert [found.report["measured"]["basis"] for found in (off, auto)] == ["predicted", "measured"]
    assert auto.report["plan"] == off.report["plan"] != on.report["plan"]
    assert (auto.report["verdict"], auto.report["refused"]) == ("errors", False)


def test_an_air_gapped_site_sends_no_outside_name(stage):
    stage.start(c.Cluster())
    names = {
        found.probe.name for found in stage.probed(stage.inputs(noloop_air_gapped=True, noloop_probe=True)).measurements
    }
    assert names == {"kubernetes.default.svc.cluster.local"}


def test_a_pod_that_ends_before_its_probes_is_no_failure(stage):
    stage.start(c.Cluster())
    inputs = stage.inputs()
    stage.end_pods([*c.client_pods("w2"), c.dns_pod("w1")])
    for node in stage.cluster.nodes:
        stage.network.serve(stage.hosts[node], stage.endpoints[:1])
    report = product.audit(stage.probed(inputs)).report
    assert report["findings"] == []
    assert [entry["hosts"] for entry in report["measured"]["not_run"]] == [["w1", "w2"]]
    assert {hop["state"] for hop in report["measured"]["hops"] if (hop["node"], hop["hop"]) == ("w2", "service")} == {
        "not-run"
    }


def test_the_playbooks_over_ssh_find_a_node_without_its_service_rule(stage, tmp_path):
    stage.start(cluster := c.Cluster(expects=True))
    set_rules(stage.hosts["w2"], "proxy", {"postrouting": "masquerade"}, "nat")
    (tmp_path / "dns.yaml").write_text(cluster.manifests)
    control_plane, *workers = (stage.hosts[name] for name in cluster.nodes)
    variables = {**cluster.variables, "noloop_manifests": [str(tmp_path / "dns.yaml")]}
    ansible = Ansible(stage.lab, {"kube_control_plane": [control_plane], "kube_node": workers}, variables)

    audit = ansible.playbook("noloop.dns.audit", check=False)
    report = ansible.report()
    assert (audit.returncode, audit.changed) == (2, 0), audit.output
    assert [(found["code"], found["hosts"]) for found in report["findings"]] == [("probe-failed", ["w2"])]
    assert "The verdict was measured" in audit.output
    assert 'noloop_probe_loss_ratio{hop="service",server=""} 1\n' in (ansible.output_dir / "report.prom").read_text()
    assert "fails here" in (ansible.output_dir / "report.html").read_text()

    question = {"noloop_name": c.EXPECTED, "noloop_from": c.client_pods("w2")[1]}
    output = " ".join(ansible.playbook("noloop.dns.explain", extra_vars=question).output.split())
    explanation = json.loads((ansible.output_dir / "explain.json").read_text())
    assert [(entry["hosts"], entry["as_predicted"]) for entry in explanation["probed"]] == [(["w2"], False)]
    assert f"kube-proxy's rule for the DNS Service at {CLUSTER_DNS} on w2" in explanation["cause"]
    assert f"{explanation['cause']} ok: [cp1] PLAY RECAP" in output
    assert f"cp1 and w1: the upstream {c.UPSTREAMS[0]} answers {c.EXPECTED} with 192.0.2.81" in output
