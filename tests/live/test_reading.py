"""An audit with the role that we ship, and what the API server relays from a kubelet."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from plugins.module_utils.kube import reading
from plugins.module_utils.kube.objects import ref
from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.inputs import Inputs, LiveInput
from plugins.plugin_utils.report.sentences import render
from tests.cases import product, workloads
from tests.cases.fleet import Fleet
from tests.lab.process import wait_for
from tests.live import objects
from tests.live.kubelet_pages import kubelet_pages

ROLE = Path(__file__).parents[2] / "deploy/audit-role.yaml"
SETTINGS = {"resolvConf": "/run/resolv.conf", "clusterDNS": ["10.96.0.10"], "clusterDomain": "cluster.local"}


@pytest.fixture
def kubelet(world, tmp_path):
    """A double for the pages of every Node's kubelet. Only a container's previous run has a log."""

    def page(path):
        if path == "/configz":
            return json.dumps({"kubeletconfig": {**SETTINGS, "staticPodURLHeader": {"a": ["SECRET-"]}}})
        return world.doubles.previous_log() if "previous=true" in path else ""

    with kubelet_pages(world, tmp_path, page):
        yield


@pytest.fixture
def kubeconfig(world, tmp_path):
    """The administrator's, with the further context "audit", whose token comes from an exec plugin."""
    for item in yaml.safe_load_all(ROLE.read_text()):
        world.plane.put(item)
    token = world.plane.post(ref("v1", "ServiceAccount", "kube-system", "noloop-dns-audit"), "/token", {"spec": {}})
    config = yaml.safe_load(world.plane.kubeconfig_text())
    config["users"].append({"name": "audit", "user": {"exec": {"command": "echo", "args": [json.dumps(token)]}}})
    config["contexts"].append({"name": "audit", "context": {"cluster": "lab", "user": "audit"}})
    (tmp_path / "config").write_text(json.dumps(config))
    return str(tmp_path / "config")


@pytest.fixture
def create(world):
    """The world sweeps only kube-system, and a policy that stayed would block the pods of later tests."""
    made = []

    def created(target, fields):
        made.append(target)
        world.plane.client.create(target, fields)

    yield created
    for target in made:
        world.plane.client.delete(target)


def of_kind(facts, kind):
    return [item for item in facts["objects"] if item["kind"] == kind]


def test_the_shipped_role_is_enough_to_say_why_dns_is_down(world, kubelet, kubeconfig, tmp_path):
    world.install_dns(objects.COREFILE.replace("loop", "lop"), replicas=1, ready=False)
    world.plane.put(objects.occm())
    world.plane.put(objects.cloud_config("keystone.lab.test"))
    (pod,) = world.pods().values()
    about = {"kind": "Pod", **{key: pod["metadata"][key] for key in ("name", "namespace", "uid")}}
    warning = {"type": "Warning", "reason": "Unhealthy", "message": "Liveness probe failed: SECRET-"}
    world.plane.put(objects.item(ref("v1", "Event", "kube-system", "probe"), involvedObject=about, **warning))
    wait_for(lambda: not reading.read(kubeconfig, "audit")["forbidden"], "the role to take effect", 5)

    facts = reading.read(kubeconfig, "audit")
    assert facts["error"] == ""
    assert [one["request"] for one in of_kind(facts, "NotRead")] == ["get Secret kube-system/cloud-config"]
    assert [one["message"] for one in of_kind(facts, "Event")] == ["Liveness probe failed"]
    assert [one["error"] for one in of_kind(facts, "RunningKubelet")] == ["the kubeconfig may not get nodes/proxy"]
    assert "SECRET-" not in json.dumps([item for item in facts["objects"] if "Corefile" not in item.get("data", {})])

    hosts = {host.name: {"is": ["debian", "plain", "kubeadm"]} for host in world.hosts}
    inputs = replace(Fleet(tmp_path / "fleet", {"hosts": hosts}).inputs(), live=LiveInput(facts["objects"]))
    found = {one.code: one for one in pipeline.run(inputs).findings}
    assert "Unknown directive 'lop'" in render(found["dns-down"].summary)
    assert f"The cause is {found['corefile-broken'].id}" in render(found["dns-down"].summary)
    assert "may not get Secret" in render(found["not-inspected"].summary) and not found["not-inspected"].fatal


def test_policies_are_listed_where_the_api_has_their_kind(world, kubeconfig, create):
    world.install_dns(objects.COREFILE, replicas=1)
    client = world.plane.client
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    definition = {
        "group": "crd.antrea.io",
        "scope": "Cluster",
        "names": {"kind": "ClusterNetworkPolicy", "plural": "clusternetworkpolicies"},
        "versions": [{"name": "v1beta1", "served": True, "storage": True, "schema": schema}],
    }
    crd = ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "clusternetworkpolicies.crd.antrea.io")
    client.create(crd, {"spec": definition})
    antrea = {**ref("crd.antrea.io/v1beta1", "ClusterNetworkPolicy", "", "drop"), "resource": "clusternetworkpolicies"}
    wait_for(lambda: "crd.antrea.io" in str(client.document("/apis")), "the new kind to be served", 10)
    client.create(antrea, {"spec": {"egress": [{"action": "Drop"}]}})
    for name, direction in (("no-egress", "Egress"), ("no-ingress", "Ingress")):
        policy = {**ref("networking.k8s.io/v1", "NetworkPolicy", "default", name), "resource": "networkpolicies"}
        create(policy, {"spec": {"podSelector": {}, "policyTypes": [direction]}})

    def policies():
        facts = reading.read(kubeconfig, "audit")
        assert facts["error"] == ""
        report = product.audit(Inputs([], live=LiveInput(facts["objects"]))).report
        states = {entry["subject"]: entry["state"] for entry in report["coverage"] if entry["kind"] == "policy"}
        return {} if facts["forbidden"] else states

    found = {"drop": "not-judged", "default/no-egress": "judged", "default/no-ingress": "judged"}
    wait_for(lambda: policies() == found, "the role to take effect", 5)
    role = ref("rbac.authorization.k8s.io/v1", "ClusterRole", "", "noloop-dns-audit")
    world.plane.edit(role, {"rules": [rule for rule in client.get(role)["rules"] if "antrea" not in str(rule)]})
    del found["drop"]
    found["clusternetworkpolicies.crd.antrea.io"] = "not-judged"
    wait_for(lambda: policies() == found, "the right to be gone", 5)


def test_every_kind_of_workload_is_traced_and_the_api_takes_the_proposed_policies(world, kubeconfig, create):
    world.install_dns(objects.COREFILE, replicas=1)
    client, url = world.plane.client, "postgres://web:SECRET-db@db.example.org/shop"
    world.plane.put(workloads.made("v1", "Namespace", "guarded"))
    world.plane.put(workloads.made("v1", "ServiceAccount", "guarded/default"))
    pod = workloads.app(url=url, restartPolicy="Never", automountServiceAccountToken=False)["spec"]["template"]
    job = {"spec": {"template": pod}}
    create(ref("apps/v1", "Deployment", "guarded", "deployment"), {"spec": workloads.app(url=url)["spec"]})
    create(ref("v1", "Pod", "guarded", "pod"), pod)
    create(ref("batch/v1", "Job", "guarded", "job"), job)
    create(ref("batch/v1", "CronJob", "guarded", "cron"), {"spec": {"schedule": "0 0 1 1 *", "jobTemplate": job}})

    def add_policy(name, spec):
        policy = {**ref("networking.k8s.io/v1", "NetworkPolicy", "guarded", name), "resource": "networkpolicies"}
        create(policy, {"spec": spec})

    def audit():
        facts = reading.read(kubeconfig, "audit")
        assert facts["error"] == "" and "SECRET-db" not in json.dumps(facts)
        return product.audit(Inputs([], live=LiveInput.of(facts)))

    to_system = [{"namespaceSelector": {"matchLabels": {"name": "kube-system"}}}]  # a label that it doesn't have
    add_policy("guard", {"podSelector": {}, "egress": [{"to": to_system}]})
    wait_for(lambda: not reading.read(kubeconfig, "audit")["forbidden"], "the role to take effect", 5)
    proposed = list(yaml.safe_load_all(audit().outputs["changes/allow-dns-guarded-guard.yaml"]))
    assert [one["metadata"]["name"].split("-")[2] for one in proposed] == ["cron", "deployment", "job", "pod"]
    for one in proposed:
        add_policy(one["metadata"]["name"], one["spec"])
    assert "dns-blocked" not in audit().codes()

    role = ref("rbac.authorization.k8s.io/v1", "ClusterRole", "", "noloop-dns-audit")
    world.plane.edit(role, {"rules": [rule for rule in client.get(role)["rules"] if "batch" not in rule["apiGroups"]]})
    wait_for(lambda: "may not list cronjobs" in workloads.told(audit(), "not-inspected")[1], "the right to be gone", 5)


def test_one_kubelet_of_each_kind_tells_its_settings(world, kubelet, kubeconfig):
    world.plane.edit(ref("v1", "Node", "", "cp"), {"metadata": {"labels": {"node-role.kubernetes.io/master": ""}}})
    told = of_kind(reading.read(kubeconfig), "RunningKubelet")
    assert [(one["nodes"], one["readFrom"], one["config"]) for one in told] == [
        (["w1", "w2"], "w1", SETTINGS),
        (["cp"], "cp", SETTINGS),
    ]
    (told,) = of_kind(reading.read(kubeconfig, known_nodes=["cp", "w1"]), "RunningKubelet")
    assert told["readFrom"] == "w2"
    assert "no context 'prod', only lab, audit" in reading.read(kubeconfig, "prod")["error"]
