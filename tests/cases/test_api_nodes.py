"""Nodes that are known only from the API."""

from dataclasses import replace

import pytest

from plugins.module_utils.kube.objects import RUNNING_KUBELET, note
from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.inputs import LiveInput
from tests.cases import product
from tests.cases.fleet import Fleet

STUB = "/run/systemd/resolve/stub-resolv.conf"
HEALTHY = {"resolvConf": "/etc/resolv.conf", "clusterDNS": ["10.96.0.10"], "clusterDomain": "cluster.local"}
COREFILE = ".:53 {\n  kubernetes cluster.local\n  forward . /etc/resolv.conf\n}\n"


def made(kind, name, labels=None, **body):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "labels": labels or {}}, **body}


def served(labels=None, version="v1.34.3", corefile=COREFILE, marks=None, **config):
    return [
        made("Node", "n1", labels, status={"nodeInfo": {"kubeletVersion": version}}),
        made("Service", "kube-dns", spec={"clusterIP": "10.96.0.10"}),
        made("ConfigMap", "coredns", marks, data={"Corefile": corefile}),
        note(RUNNING_KUBELET, "n1", nodes=["n1"], readFrom="n1", config=HEALTHY | config, error=""),
    ]


def audit(objects):
    return product.audit(product.gather([], {}, objects))


@pytest.mark.parametrize(
    ("objects", "installer"),
    [
        (served(), ""),
        (served(version="v1.34.3+k3s1"), "k3s"),
        (served(version="v1.34.3+rke2r1"), "rke2"),
        (served(version="v1.34.3+k0s"), "k0s"),
        (served(version="v1.34.3-eks-1a2b3c"), "eks"),
        (served(version="v1.34.3-gke.100", clusterDNS=["169.254.169.254"])[::3], "gke"),
        (served({"kubernetes.azure.com/cluster": "x"}, clusterDNS=["169.254.10.11"]), "aks"),
        (served({"microk8s.io/cluster": "true"}), "microk8s"),
        (served({"kubernetes.io/os": "windows"}, resolvConf=""), ""),
        ([*served(), made("ConfigMap", "kubeadm-config")], "kubeadm"),
        (
            [
                *served(),
                made("ConfigMap", "kubeadm-config"),
                made("Service", "coredns"),
                made("Deployment", "dns-autoscaler"),
            ],
            "kubespray",
        ),
    ],
)
def test_a_healthy_cluster_is_named_and_left_alone(objects, installer):
    run = audit(objects)
    assert (run.report["installer"], run.report["verdict"], run.report["changes"]) == (installer, "incomplete", []), (
        run.log
    )


@pytest.mark.parametrize(
    ("config", "code"),
    [
        ({"resolvConf": STUB}, "forward-loop"),
        ({"resolvConf": ""}, "resolv-conf-unusable"),
        ({"clusterDNS": ["10.96.0.11"]}, "cluster-dns-mismatch"),
        ({"clusterDomain": "other.test"}, "cluster-dns-mismatch"),
    ],
)
@pytest.mark.parametrize("installer", ["", "kubeadm", "kubespray"])
def test_a_kubelets_running_fault_is_found(tmp_path, config, code, installer):
    """Alone, and beside an inventory that lacks the Node."""
    case = {"hosts": {"cp1": {"is": ["debian", "plain", installer]}} if installer else {}}
    run = product.audit(replace(Fleet(tmp_path, case).inputs(), live=LiveInput(served(**config))))
    found = [one for one in run.report["findings"] if one["code"] == code and one["hosts"] == ["n1"]]
    assert found and all(("only from the API" in one["fix"]) != one["fixed_by_plan"] for one in found), run.log
    assert [one["state"] for one in run.report["coverage"] if one["subject"] == "n1"] == ["assumed"]


def test_advice_holds_no_cure_up_but_fails_a_run_with_nothing_to_do():
    looping = COREFILE.replace("/etc/resolv.conf", "127.0.0.1 198.51.100.53")
    result = pipeline.run(product.gather([], {}, served(corefile=looping, clusterDNS=["10.96.0.11"])))
    assert not result.refused and [one.kind for one in result.planning.delivery.objects] == ["ConfigMap"]
    assert [one.code for one in result.remaining] == ["cluster-dns-mismatch"]
    assert pipeline.run(product.gather([], {}, served(clusterDNS=["10.96.0.11"]))).refused


def test_a_managed_clusters_own_corefile_is_not_patched():
    looping = COREFILE.replace("/etc/resolv.conf", "127.0.0.1")
    marks = {"addonmanager.kubernetes.io/mode": "Reconcile"}
    run = audit(served({"kubernetes.azure.com/cluster": "x"}, corefile=looping, marks=marks))
    assert run.report["refused"] and "belongs to AKS" in run.log
