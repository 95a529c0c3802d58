"""Cluster API's objects, with no machine. Each patch is applied, and its result audited."""

import base64
from copy import deepcopy

import pytest
import yaml

from tests.cases import expectations
from tests.cases.fleet import Fleet

STUB, OWN, GOOD = "/run/systemd/resolve/stub-resolv.conf", "/etc/pods.conf", "198.51.100.53"
SECRET = {"path": "/etc/cloud.conf", "content": "password=SECRET-cloud"}
OIDC = {"apiServer": {"extraArgs": {"oidc-issuer-url": "https://dex.auth.svc.cluster.local"}}}
DEX = {"object": "service", "name": "dex", "namespace": "auth", "cluster_ip": "10.96.0.50"}


def cluster(flags=None, files=(), servers=(GOOD,), version="v1beta1", name="dev", pods="192.168.0.0/16", **more):
    def made(group, kind, spec):
        metadata = {"name": name, "namespace": "tenants"}
        return {"apiVersion": f"{group}cluster.x-k8s.io/{version}", "kind": kind, "metadata": metadata, "spec": spec}

    def section():
        given = {"cloud-provider": "external", **(flags or {})}
        listed = [{"name": key, "value": value} for key, value in given.items()]
        registration = {"kubeletExtraArgs": given if version == "v1beta1" else listed}
        return {"nodeRegistration": registration, "patches": {"directory": "/etc/patches"}}

    def reference(kind):
        return {"kind": kind, "name": name}

    worker = {"files": [SECRET, *files], "joinConfiguration": section()}
    own = {"controlPlaneRef": reference("KubeadmControlPlane"), "infrastructureRef": reference("OpenStackCluster")}
    machines = {"spec": {"bootstrap": {"configRef": reference("KubeadmConfigTemplate")}}}
    control_plane = {**deepcopy(worker), "initConfiguration": section(), **more}
    return [
        made("", "Cluster", {"clusterNetwork": {"pods": {"cidrBlocks": [pods]}}, **own}),
        made("", "MachineDeployment", {"clusterName": name, "template": machines}),
        made("controlplane.", "KubeadmControlPlane", {"kubeadmConfigSpec": control_plane}),
        made("bootstrap.", "KubeadmConfigTemplate", {"template": {"spec": worker}}),
        made("infrastructure.", "OpenStackCluster", {"managedSubnets": [{"dnsNameservers": list(servers)}]}),
    ]


def audit(folder, objects, **variables):
    run = Fleet(folder, {"manifests": objects, "vars": variables}).in_process("audit")
    expectations.no_secret(run)
    assert run.report["installer"] == "cluster-api", run.log
    return run


def patched(objects, run):
    objects = deepcopy(objects)
    for found in (one for one in objects if "kind" in one):
        name = f"changes/{found['kind']}.tenants.{found['metadata']['name']}.yaml".lower()
        for operation in yaml.safe_load(run.outputs.get(name, "[]")):
            *parents, last = (int(key) if key.isdigit() else key for key in operation["path"].split("/")[1:])
            holder = found
            for key in parents:
                holder = holder[key]
            if operation["op"] == "test":
                assert holder[last] == operation["value"]
            elif operation["op"] == "remove":
                del holder[last]
            elif last == "-":
                holder.append(operation["value"])
            else:
                holder[last] = operation["value"]
    return objects


def shipped(content, path=OWN, **more):
    return [{"path": path, "content": content, **more}]


LOOPBACK = "nameserver 127.0.0.1\n"
ENCODED = shipped(base64.b64encode(LOOPBACK.encode()).decode(), encoding="base64")
PATCH = shipped(f"resolvConf: {STUB}\n", "/etc/patches/kubeletconfiguration0+strategic.yaml")
FAULTS = {
    "stub": (cluster({"resolv-conf": STUB}), "forward-loop"),
    "stub in v1beta2": (cluster({"resolv-conf": STUB}, version="v1beta2", servers=()), "forward-loop"),
    "stub by a patch": (cluster(files=PATCH), "forward-loop"),
    "shipped loopback": (cluster({"resolv-conf": OWN}, shipped(LOOPBACK)), "forward-loop"),
    "encoded loopback": (cluster({"resolv-conf": OWN}, ENCODED), "forward-loop"),
    "empty": (cluster({"resolv-conf": ""}, servers=()), "resolv-conf-unusable"),
    "server among the pods": (cluster(servers=("192.168.0.53", GOOD)), "upstream-unreachable"),
    "server is cluster DNS": (cluster(servers=("10.96.0.10", GOOD)), "forward-loop"),
    "issuer in the cluster": ([*cluster(clusterConfiguration=OIDC), DEX], "needs-cluster-dns"),
}
HEALTHY = {
    "stock": cluster(),
    "variables": cluster(servers=("${DNS}",), pods="${POD_CIDR}"),
    "own file": cluster({"resolv-conf": OWN}, shipped(f"nameserver {GOOD}\n")),
    "the image's file": cluster({"resolv-conf": OWN}),
    "a flag beats a patch": cluster({"resolv-conf": "/run/systemd/resolve/resolv.conf"}, PATCH),
    "from a Secret": cluster({"resolv-conf": OWN}, shipped("", contentFrom={"secret": {"name": "dns"}})),
    "broken patch": cluster(files=shipped("a: [SECRET-x\n", PATCH[0]["path"])),
    "a replaced template": [*cluster(), cluster({"resolv-conf": STUB}, name="old")[3]],
}


@pytest.mark.parametrize("name", FAULTS)
def test_the_patches_cure_a_fault(tmp_path, name):
    objects, code = FAULTS[name]
    run = audit(tmp_path, objects)
    assert code in run.codes() and not run.report["refused"], run.log
    assert all("roll" in text for name, text in run.outputs.items() if name.startswith("changes/"))
    assert audit(tmp_path, patched(objects, run)).codes() == []


@pytest.mark.parametrize("name", HEALTHY)
def test_no_false_alarm(tmp_path, name):
    report = audit(tmp_path, HEALTHY[name]).report
    assert ({one["code"] for one in report["findings"]}, report["verdict"]) == ({"not-inspected"}, "incomplete")
    assert {one["state"] for one in report["coverage"] if "Kubeadm" in one["subject"]} == {"assumed"}


def test_no_resolver_is_invented(tmp_path):
    objects = cluster(servers=("10.96.0.53",))
    assert "no-upstream" in audit(tmp_path, objects).codes()
    run = audit(tmp_path, objects, upstream_dns_servers=[GOOD])
    assert patched(objects, run)[-1]["spec"]["managedSubnets"] == [{"dnsNameservers": [GOOD]}]


def empty_parts(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return (value in ({}, [])) + sum(map(empty_parts, inner))


@pytest.mark.parametrize("keep_files", [True, False])
def test_a_removed_flag_leaves_nothing_empty_in_v1beta2(tmp_path, keep_files):
    objects = cluster(version="v1beta2", servers=())[:4]
    for spec in (objects[2]["spec"]["kubeadmConfigSpec"], objects[3]["spec"]["template"]["spec"]):
        for section in spec.keys() - {"files"}:
            spec[section] = {"nodeRegistration": {"kubeletExtraArgs": [{"name": "resolv-conf", "value": ""}]}}
        if not keep_files:
            del spec["files"]
    after = patched(objects, audit(tmp_path, objects))
    assert "resolv-conf" not in str(after) and not empty_parts(after)


@pytest.mark.parametrize(("version", "is_patched"), [("v0.12.5", False), ("v0.12.6", True)])
def test_the_subnet_is_patched_only_where_the_provider_allows_it(tmp_path, version, is_patched):
    metadata = {"name": "infrastructure-openstack"}
    provider = {"apiVersion": "clusterctl.cluster.x-k8s.io/v1alpha3", "kind": "Provider", "metadata": metadata}
    objects = [*cluster(servers=("10.96.0.10",)), {**provider, "version": version}]
    run = audit(tmp_path, objects, upstream_dns_servers=[GOOD])
    assert ("changes/openstackcluster.tenants.dev.yaml" in run.outputs) == is_patched
    assert any("Upgrade the provider" in finding["fix"] for finding in run.report["findings"]) != is_patched


def test_a_fault_of_the_pods_alone_needs_no_change_to_the_subnet(tmp_path):
    run = audit(tmp_path, cluster(servers=("192.168.0.53", GOOD)))
    assert [name for name in run.outputs if name.startswith("changes/") and "kubeadm" not in name] == []


def test_several_clusters_are_told_apart(tmp_path):
    run = audit(
        tmp_path, cluster(servers=("172.16.0.53",)) + cluster({"resolv-conf": STUB}, name="prod", pods="172.16.0.0/16")
    )
    hosts = {host for one in run.report["findings"] for host in one["hosts"]}
    assert hosts == {"KubeadmConfigTemplate/tenants/prod", "KubeadmControlPlane/tenants/prod"}, run.log
    assert any("several clusters" in one["message"] for one in run.report["findings"])


def test_azimuths_cure_is_values(tmp_path):
    objects = cluster({"resolv-conf": STUB})
    for found in objects:
        found["metadata"]["labels"] = {"capi.stackhpc.com/cluster": "dev"}
    changes = {name: text for name, text in audit(tmp_path, objects).outputs.items() if name.startswith("changes/")}
    assert list(changes) == ["changes/values.tenants.dev.yaml"]
    assert list(yaml.safe_load(*changes.values())) == ["controlPlane", "nodeGroupDefaults"]


def test_pools_beside_an_inventory_are_not_dropped_in_silence(tmp_path):
    case = {"hosts": {"cp1": {"is": ["debian", "plain", "kubeadm"]}}, "manifests": cluster({"resolv-conf": STUB})}
    run = Fleet(tmp_path, case).in_process("audit")
    assert run.codes() == [] and any("pools are not checked" in one["message"] for one in run.report["findings"])


def test_a_shipped_file_that_kubeadm_may_pick_is_not_taken_for_sound(tmp_path):
    run = audit(tmp_path, cluster(files=shipped(LOOPBACK, "/etc/resolv.conf")))
    assert any("ships /etc/resolv.conf" in one["summary"] for one in run.report["findings"])


@pytest.mark.parametrize("flags", [{"cluster-dns": "8.8.8.8"}, {"cluster-dns": "127.0.0.1"}])
def test_a_wrong_cluster_dns_names_the_objects_to_change(tmp_path, flags):
    findings = audit(tmp_path, cluster(flags)).report["findings"]
    (fix,) = (one["fix"] for one in findings if one["code"] == "cluster-dns-mismatch")
    expectations.words(
        ["KubeadmControlPlane/tenants/dev", "KubeadmConfigTemplate/tenants/dev", "kubeletExtraArgs"], fix
    )
    assert "restart the kubelet" not in fix
