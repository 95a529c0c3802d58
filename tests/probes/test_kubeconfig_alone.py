"""Probes of a cluster with no ssh, under the rights that deploy/ gives."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from plugins.module_utils.kube.client import Client
from plugins.module_utils.kube.objects import ref
from plugins.plugin_utils import api
from plugins.plugin_utils.probes.remote import jobs
from plugins.plugin_utils.probes.remote.settings import PodSettings
from tests.differential.faults import cluster as c
from tests.differential.faults.stage import MANNERS, Stage
from tests.lab.ansible import REPOSITORY, Ansible
from tests.lab.inside import inside
from tests.lab.process import wait_for
from tests.lab.tools import tool
from tests.probes.api_cluster import MISSING_IMAGE, NAMESPACE, ApiCluster

PODS = {"noloop_probe_pods": True, "noloop_probe_namespace": NAMESPACE}


def test_with_only_a_kubeconfig(tmp_path, monkeypatch, subtests):
    """One test, so that only one worker starts an API server."""
    with contextlib.ExitStack() as cleanup:
        stage = cleanup.enter_context(Stage())
        cleanup.enter_context(inside(stage.lab.hub))
        cluster = ApiCluster(stage, tmp_path, cleanup)
        for step in STEPS:
            cluster.reset()
            with subtests.test(step.__name__), monkeypatch.context() as patch:
                double = cluster.kubectl_double()
                patch.setenv("PATH", double["PATH"], prepend=os.pathsep)
                patch.setenv("POD_NETWORKS", double["POD_NETWORKS"])
                step(cluster, patch)


def audit(cluster, **settings):
    return api.audit({"noloop_kubeconfig": cluster.auditor, **settings}).report


def errors(report):
    return [(found["code"], found["hosts"]) for found in report["findings"] if found["severity"] == "error"]


def why_not_run(report):
    return " ".join(entry["why"] for entry in report["measured"]["not_run"])


def fail_upstreams(cluster):
    rules = (
        f"ip daddr {server} meta l4proto {{ udp, tcp }} th dport 53 dnat to :{MANNERS['servfail']}"
        for server in c.UPSTREAMS
    )
    cluster.stage.rule(cluster.stage.lab.hub, "prerouting", "\n".join(rules), "nat")


def what_cannot_be_sent_is_no_failure(cluster, patch):
    """With the real kubectl, whose request gets as far as the kubelet."""
    patch.setenv("HOME", str(cluster.folder))
    patch.setenv("PATH", str(tool("kubectl").parent))
    denied = audit(cluster, noloop_probe_pods=True)
    assert "may not port-forward" in why_not_run(denied)
    assert any("cannot create resource" in found["summary"] for found in denied["findings"])
    cluster.apply("probe-role.yaml")
    broken = audit(cluster)
    assert "may be the tunnel's fault" in why_not_run(broken)
    patch.setenv("PATH", "/none")
    lacking = audit(cluster, **PODS, noloop_probe_image=MISSING_IMAGE)
    assert "kubectl was not found" in why_not_run(lacking)
    assert any("ImagePullBackOff" in found["summary"] for found in lacking["findings"])
    for report in (denied, broken, lacking):
        assert (report["verdict"], report["measured"]["basis"]) == ("incomplete", "predicted"), report["findings"]


def tunnels_find_failing_upstreams_and_create_nothing(cluster, patch):
    healthy = audit(cluster)
    assert [(hop["node"], hop["state"]) for hop in healthy["measured"]["hops"]] == [("cp1", "ok"), ("w1", "ok")]
    cluster.reset()  # the pods have cached the answer
    fail_upstreams(cluster)
    failing = audit(cluster)
    assert (errors(healthy), errors(failing)) == ([], [("probe-failed", ["cp1", "w1"])])
    assert failing["plan"] == healthy["plan"] and not (failing["refused"] or cluster.seen)
    assert audit(cluster, noloop_probe=False)["measured"]["hops"] == []
    told = api.explain({"noloop_kubeconfig": cluster.auditor, "noloop_name": c.EXPECTED})
    assert told["cause"].startswith("The measured cause is the DNS pod") and "SERVFAIL" in told["cause"]


def a_tunnel_ends_with_a_killed_run(cluster, patch):
    script = f"""from plugins.plugin_utils.probes.remote import tunnels
with tunnels._tunnel(["kubectl"], "{c.dns_pod("w1")}", 53) as entrance: print(entrance.port, flush=True); input()"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=REPOSITORY
    ) as run:
        listener = f":{int(run.stdout.readline()):04X} 00000000:0000 0A"
        assert listener in Path("/proc/thread-self/net/tcp").read_text()
        run.kill()
    wait_for(lambda: listener not in Path("/proc/thread-self/net/tcp").read_text(), "the tunnel to close", 20)


def probe_pods_show_a_healthy_cluster_clean(cluster, patch):
    """Their namespace enforces `restricted`. That pods can't reach an upstream harms nobody while DNS pods can."""
    stage = cluster.stage
    stage.rule(stage.sandboxes[c.client_pods("w1")[0]], "output", f"ip daddr {c.UPSTREAMS[0]} reject")
    report = audit(cluster, **PODS, noloop_expect=[c.EXPECTED])
    assert (report["findings"], report["verdict"], report["measured"]["basis"]) == ([], "clean", "measured")
    assert {entry["subject"]: entry["state"] for entry in report["coverage"] if entry["kind"] == "node"} == {
        "cp1": "judged",
        "w1": "judged",
    }
    working = {hop["hop"] for hop in report["measured"]["hops"] if (hop["node"], hop["state"]) == ("cp1", "ok")}
    assert working == {"lookup", "service", "dns-pod", "upstream"}
    assert len(cluster.seen) == 6
    wait_for(lambda: not cluster.left_over(), "the probe pods to go", 30)


def a_policy_that_stops_only_probe_pods_is_no_fault(cluster, patch):
    target = ref("networking.k8s.io/v1", "NetworkPolicy", NAMESPACE, "deny") | {"resource": "networkpolicies"}
    cluster.plane.client.create(target, {"spec": {"podSelector": {}, "policyTypes": ["Egress"]}})
    for node in cluster.cluster.nodes:
        cluster.stage.rule(cluster.stage.sandboxes[c.client_pods(node)[0]], "output", "ip daddr 10.0.0.0/8 reject")
    report = audit(cluster, **PODS)
    cluster.plane.client.delete(target)
    assert (errors(report), report["measured"]["basis"]) == ([], "predicted")
    assert "under network policies" in why_not_run(report)


def probe_pods_name_the_hop(cluster, patch):
    fail_upstreams(cluster)
    cluster.stage.rule(
        cluster.stage.hosts["w1"], "prerouting", "ip daddr 10.96.0.10 tcp dport 53 dnat to 10.244.0.2:54", "nat"
    )
    causes = audit(cluster, **PODS)["measured"]["causes"]
    assert sorted((cause["kind"], cause["hop"]) for cause in causes) == [
        ("kube-proxy", "service"),
        ("server", "upstream"),
    ]


def the_playbook_finds_a_looping_file_by_probe_pods(cluster, patch):
    cluster.files["w1"] = "nameserver 127.0.0.53\n"
    ansible = Ansible(cluster.stage.lab, {})
    ansible.inventory.unlink()
    settings = {"noloop_kubeconfig": cluster.auditor, "noloop_output_dir": str(ansible.output_dir), **PODS}
    run = ansible.playbook("noloop.dns.audit", extra_vars=settings, check=False, env={"PATH": "/usr/sbin:/usr/bin"})
    assert run.returncode and errors(ansible.report()) == [("forward-loop", ["w1"])], run.output
    assert ansible.report()["measured"]["basis"] == "measured"


def the_cluster_removes_what_a_killed_run_leaves(cluster, patch):
    patch.setattr(jobs, "KEPT_SECONDS", 1)
    run = jobs._Run(Client(cluster.auditor), PodSettings("python", NAMESPACE), [jobs.Task("w1", "Default", ["pass"])])
    run._start(*run._tasks)
    wait_for(lambda: cluster.seen, "the pod to start", 30)
    wait_for(lambda: not cluster.left_over(), "the Job and its pod to go", 30)


STEPS = (
    what_cannot_be_sent_is_no_failure,
    tunnels_find_failing_upstreams_and_create_nothing,
    a_tunnel_ends_with_a_killed_run,
    probe_pods_show_a_healthy_cluster_clean,
    a_policy_that_stops_only_probe_pods_is_no_fault,
    probe_pods_name_the_hop,
    the_playbook_finds_a_looping_file_by_probe_pods,
    the_cluster_removes_what_a_killed_run_leaves,
)


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({}, "setting-ignored"),
        ({"noloop_probe_pods": "maybe"}, "invalid-input"),
        ({"noloop_probe_image": "https://images.lab.test/python"}, "invalid-input"),
        ({"noloop_probe_namespace": "a/b"}, "invalid-input"),
    ],
)
def test_settings_that_cannot_be_honoured_are_named(settings, code):
    found = api.audit({"noloop_probe_pods": True, **settings}, [("dns.yaml", c.Cluster().manifests.encode())])
    (finding,) = (finding for finding in found.report["findings"] if finding["code"] == code)
    assert next(iter(settings), "noloop_probe_pods") in finding["summary"]
