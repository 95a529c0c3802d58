"""What the differential tests can't show: pods' own settings, the cold start, and newer syntax."""

from dataclasses import replace

import pytest

from plugins.module_utils.formats.resolv_conf import ResolvConf
from plugins.plugin_utils import pipeline
from plugins.plugin_utils.trace.clients.client import NODE, POD
from plugins.plugin_utils.trace.trace import trace
from tests.cases.fleet import Fleet

API = "kubernetes.default.svc.cluster.local."
UPSTREAM = "198.51.100.53"


@pytest.fixture
def topology(tmp_path):
    def make(*lines, more="", **host):
        text = "\n".join([".:53 {", "kubernetes cluster.local", *(lines or ["forward . /etc/resolv.conf"]), "}", more])
        node = {"is": ["debian", "plain", "kubeadm"], "cluster_dns": "10.96.0.10", **host}
        case = {"hosts": {"cp1": node}, "manifests": [{"object": "coredns", "corefile": text}]}
        return pipeline.run(Fleet(tmp_path, case).inputs()).planning.found.now

    return make


def ends(*arguments, **options):
    return {path.end for path in trace(*arguments, **options)}


def pod(**settings):
    return replace(POD, workload=replace(POD.workload, **settings))


@pytest.mark.parametrize(
    ("settings", "end"),
    [
        ({}, "service"),
        ({"dns_policy": "Default"}, "upstream"),
        ({"host_network": True}, "upstream"),
        ({"host_network": True, "dns_policy": "ClusterFirstWithHostNet"}, "service"),
        ({"dns_policy": "None", "dns_config": ResolvConf(("10.96.0.10",), ("svc.cluster.local",))}, "service"),
        (
            {"dns_policy": "None", "dns_config": ResolvConf(("10.96.0.10",), ("svc.cluster.local",), ("ndots:2",))},
            "service",
        ),
    ],
)
def test_the_pods_settings_decide_whether_a_short_name_finds_its_service(topology, settings, end):
    assert ends(topology(), pod(**settings), "kubernetes.default") == {end}


def test_host_aliases_answer_only_their_own_family(topology):
    asker, cluster = pod(host_aliases=(("192.0.2.7", ("Git.Example",)),)), topology()
    assert [path.addresses for path in trace(cluster, asker, "git.example")] == [("192.0.2.7",)]
    assert ends(cluster, asker, "git.example", "AAAA") == ends(cluster, asker, "git.example", "MX") == {"upstream"}


def test_before_any_pod_runs_a_node_moves_on_from_cluster_dns(topology):
    cluster = topology(f"forward . {UPSTREAM}", dns=["10.96.0.10", "203.0.113.53"])
    assert [path.servers for path in trace(cluster, NODE, "example.org.")] == [(UPSTREAM,)]
    assert [path.servers for path in trace(cluster, NODE, "example.org.", cold=True)] == [("203.0.113.53",)]
    assert ends(cluster, POD, API, cold=True) == {"timeout"}


@pytest.mark.parametrize(("code", "wanted"), [("NXDOMAIN", {"upstream"}), ("SERVFAIL", {"nxdomain"})])
def test_next_passes_on_only_the_replies_that_it_names(topology, code, wanted):
    inner = ".:5301 {\ntemplate ANY ANY {\nrcode NXDOMAIN\n}\n}\n"
    cluster = topology(f"forward . 127.0.0.1:5301 {{\nnext {code}\n}}", f"forward . {UPSTREAM}", more=inner)
    assert ends(cluster, POD, "example.org.") == wanted


@pytest.mark.parametrize(("tail", "end"), [("", "timeout"), (" answer auto", "upstream")])
def test_a_reply_that_keeps_the_rewritten_question_is_no_answer(topology, tail, end):
    cluster = topology(f"rewrite continue name suffix .old.example .new.example{tail}", f"forward . {UPSTREAM}")
    assert ends(cluster, POD, "a.old.example.") == {end}


def test_a_plugin_that_we_cant_evaluate_is_never_a_success(topology):
    assert ends(topology("etcd lab.example", f"forward . {UPSTREAM}"), POD, "a.lab.example.") == {"unknown"}


def test_one_bad_choice_among_good_ones_is_a_path_of_its_own(topology):
    assert ends(topology(f"forward . {UPSTREAM} 127.0.0.1"), POD, "example.org.") == {"upstream", "loop"}


@pytest.mark.parametrize(("target", "end"), [(1053, "service"), (53, "timeout")])
def test_the_service_must_aim_at_a_port_that_the_corefile_serves(tmp_path, target, end):
    service = {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": "kube-dns", "namespace": "kube-system"},
        "spec": {"clusterIP": "10.96.0.10", "ports": [{"port": 53, "targetPort": target}]},
    }
    coredns = {"object": "coredns", "corefile": ".:1053 {\nkubernetes cluster.local\nforward . /etc/resolv.conf\n}\n"}
    node = {"is": ["debian", "plain", "kubeadm"], "cluster_dns": "10.96.0.10"}
    case = {"hosts": {"cp1": node}, "manifests": [coredns, service]}
    assert ends(pipeline.run(Fleet(tmp_path, case).inputs()).planning.found.now, POD, API) == {end}
