"""A fix for a release sets only values that its version of the chart has, and keeps what the chart rendered."""

import pytest
import yaml

from plugins.plugin_utils.model.values import merged
from tests.cases.fleet import Fleet

OCCM = "openstack-cloud-controller-manager"
API_BY_NAME = {"kubernetesServiceEndpoint": {"host": "api.corp.example"}}
ZONE = {"nodelocaldns_external_zones": [{"zones": ["lab.example"], "nameservers": ["203.0.113.53"]}]}
UPSTREAM = {"upstream_dns_servers": ["203.0.113.53"]}
KEYSTONE = {"object": "service", "name": "keystone", "namespace": "openstack", "cluster_ip": "10.96.0.50"}
IN_CLUSTER = {"cloudConfig": {"global": {"auth-url": "https://keystone.openstack.svc.cluster.local"}}}


def release(chart, version, values, **more):
    spec = {"chart": {"spec": {"chart": chart, "version": version}}, "values": values, **more}
    metadata = {"name": chart, "namespace": "kube-system"}
    return {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": metadata, "spec": spec}


def audit(folder, *objects, **variables):
    hosts = {"cp1": {"is": ["debian", "plain", "kubeadm"]}} if "upstream_dns_servers" in variables else {}
    return Fleet(folder, {"hosts": hosts, "manifests": list(objects), "vars": variables}).in_process("audit")


def new_values(run):
    patches = [yaml.safe_load(text) for name, text in run.outputs.items() if name.startswith("changes/helmrelease")]
    return patches[0]["spec"]["values"] if patches else {}


def with_code(run, code):
    return [finding for finding in run.report["findings"] if finding["code"] == code]


@pytest.mark.parametrize("version", ["v3.32.0", "", "3.x", "^3.30.0", ">=3.30.0", "<3.32.1", "3.30.x || 3.32.x"])
def test_a_version_with_the_value_gets_it(tmp_path, version):
    assert new_values(audit(tmp_path, release("tigera-operator", version, API_BY_NAME))) == {"dnsPolicy": "Default"}


@pytest.mark.parametrize("version", ["v3.31.3", "3.31.x", "~3.31.0", ">=3.30.0 <3.32.0", "<=3.31", "3.29 - 3.31.9"])
def test_an_older_one_is_told_to_upgrade(tmp_path, version):
    run = audit(tmp_path, release("tigera-operator", version, API_BY_NAME))
    assert new_values(run) == run.report["plan"]["workloads"] == {}
    assert [finding["fixed_by_plan"] for finding in with_code(run, "bootstrap-deadlock")] == [False]
    assert "Upgrade the chart to 3.32.0" in with_code(run, "change-blocked")[0]["fix"]


@pytest.mark.parametrize(("version", "values"), [("2.28.5", []), ("2.29.0", ["hostAliases"])])
def test_host_aliases_need_their_version(tmp_path, version, values):
    run = audit(tmp_path, release(OCCM, version, IN_CLUSTER), KEYSTONE)
    assert "needs-cluster-dns" in run.codes()
    assert (list(new_values(run)), run.report["refused"]) == (values, not values)


@pytest.mark.parametrize(
    ("chart", "version", "values", "errors"),
    [
        (
            "tigera-operator",
            "v3.31.3",
            {**API_BY_NAME, "dnsPolicy": "Default"},
            ["bootstrap-deadlock", "change-blocked"],
        ),
        ("coredns", "1.45.0", {"deployment": {"dnsPolicy": "ClusterFirst"}}, []),
        ("node-local-dns", "2.5.0", {"config": {"upstreamServers": "169.254.20.25"}}, []),
    ],
)
def test_a_value_that_the_version_lacks_has_no_effect(tmp_path, chart, version, values, errors):
    run = audit(tmp_path, release(chart, version, values))
    assert run.codes() == errors
    assert version in with_code(run, "setting-ignored")[0]["summary"]


@pytest.mark.parametrize(
    ("version", "variables", "keys"),
    [
        ("2.9.2", ZONE, ["extraServerBlocks"]),
        ("2.9.2", ZONE | UPSTREAM, ["extraServerBlocks", "upstreamServers"]),
        ("2.3.0", ZONE | UPSTREAM, ["customConfig"]),
        ("2.1.1", ZONE, ["customConfig"]),
    ],
)
def test_the_caches_fix_keeps_the_charts_own_lines(tmp_path, version, variables, keys):
    given = {"config": {"dnsServer": "10.96.0.10", "healthPort": 8081, "prefetch": {"enabled": True}}}
    values = new_values(audit(tmp_path / "first", release("node-local-dns", version, given), **variables))
    assert sorted(values["config"]) == keys
    again = audit(tmp_path / "again", release("node-local-dns", version, merged(given, values)), **variables)
    assert (again.codes(), new_values(again)) == ([], {})
    for line in ("health :8081", "prometheus :9253", "force_tcp", "prefetch 3 30s 20%", "denial 9984 5", "lab.example"):
        assert line in again.outputs["Corefile.nodelocal"]


def test_a_cache_whose_corefile_no_value_changes_is_told_to_upgrade(tmp_path):
    run = audit(tmp_path, release("node-local-dns", "1.1.4", {}), **ZONE)
    assert new_values(run) == {}
    assert "Upgrade the chart to 2.2.10" in with_code(run, "change-blocked")[0]["fix"]


@pytest.mark.parametrize(("inline", "errors"), [({}, ["bootstrap-deadlock"]), ({"dnsPolicy": "Default"}, [])])
def test_fluxs_inline_value_beats_a_target_path(tmp_path, inline, errors):
    metadata = {"name": "dns", "namespace": "kube-system"}
    stored = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"a": '"ClusterFirstWithHostNet"'}}
    source = {"kind": "ConfigMap", "name": "dns", "valuesKey": "a", "targetPath": "dnsPolicy"}
    assert audit(tmp_path, release(OCCM, "2.31.0", inline, valuesFrom=[source]), stored).codes() == errors


@pytest.mark.parametrize(("more", "errors"), [({}, ["bootstrap-deadlock"]), ({"valuesObject": {}}, [])])
def test_argo_cd_reads_a_chart_from_an_image(tmp_path, more, errors):
    helm = {"values": "dnsPolicy: ClusterFirstWithHostNet", **more}
    source = {"repoURL": f"oci://charts.corp.example/{OCCM}", "path": ".", "targetRevision": "2.31.0", "helm": helm}
    application = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "occm"}}
    assert audit(tmp_path, {**application, "spec": {"source": source}}).codes() == errors


@pytest.mark.parametrize(
    ("names", "errors"),
    [
        (["envs/*.yaml"], ["bootstrap-deadlock"]),
        (["envs/**/*.yaml"], []),  # a folder's own files come before those below it
        (["envs/a.yaml", "envs/[az].yaml"], ["bootstrap-deadlock"]),
        (["envs/z.yaml", "envs/*.yaml"], []),  # a file that is named keeps its place
    ],
)
def test_argo_cds_value_files_may_be_globs(tmp_path, names, errors):
    helm = {"valueFiles": [f"$values/{name}" for name in names]}
    source = {"chart": OCCM, "targetRevision": "2.31.0", "helm": helm}
    application = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "occm"}}
    policies = {"a": "Default", "z": "ClusterFirstWithHostNet", "nested/c": "Default"}
    files = {f"site/envs/{name}.yaml": f"dnsPolicy: {policy}\n" for name, policy in policies.items()}
    files["site/apps/occm.yaml"] = yaml.safe_dump({**application, "spec": {"sources": [source]}})
    run = Fleet(tmp_path, {"files": files, "vars": {"noloop_manifests": ["site"]}}).in_process("audit")
    assert run.codes() == errors
    assert "without some of its values" not in run.log


UNPROBED = [{"name": "kubernetes", "parameters": "cluster.local"}, {"name": "forward", "parameters": ". 192.0.2.53"}]
NO_PROBES = {probe: {"enabled": False} for probe in ("livenessProbe", "readinessProbe")}
CUSTOM = ".:53 {\n bind 169.254.20.25\n forward . 172.20.0.11\n%s}\n"


@pytest.mark.parametrize(
    ("chart", "version", "values", "is_broken"),
    [
        ("coredns", "1.46.2", {"servers": [{"port": 53, "plugins": UNPROBED}]}, True),
        ("coredns", "1.46.2", {"servers": [{"port": 53, "plugins": UNPROBED}], **NO_PROBES}, False),
        ("node-local-dns", "2.9.2", {"config": {"customConfig": CUSTOM % ""}}, True),
        ("node-local-dns", "2.9.2", {"config": {"customConfig": CUSTOM % "health :8080\n"}}, False),
        ("node-local-dns", "2.9.2", {"config": {"customConfig": CUSTOM % "health :8080\n", "healthPort": 81}}, True),
    ],
)
def test_a_corefile_must_answer_the_charts_probes(tmp_path, chart, version, values, is_broken):
    broken = with_code(audit(tmp_path, release(chart, version, values)), "corefile-broken")
    assert any("health" in finding["message"] for finding in broken) == is_broken


def test_an_import_is_found_in_an_extra_volume(tmp_path):
    values = {
        "extraConfig": {"import": {"parameters": "/etc/custom/*.server"}},
        "extraVolumes": [{"name": "custom", "configMap": {"name": "custom"}}],
        "extraVolumeMounts": [{"name": "custom", "mountPath": "/etc/custom"}],
    }
    data = {"lab.server": "lab.example:53 {\n forward . 127.0.0.1\n}\n"}
    custom = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "custom"}, "data": data}
    assert audit(tmp_path, release("coredns", "1.46.2", values), custom).codes() == ["forward-loop"]


def test_a_forward_to_the_pods_own_file_gets_a_policy_that_suits_it(tmp_path):
    plugins = [UNPROBED[0], {"name": "forward", "parameters": ". 127.0.0.1"}]
    given = {"servers": [{"port": 53, "plugins": plugins}], "deployment": {"dnsPolicy": "ClusterFirst"}, **NO_PROBES}
    values = new_values(audit(tmp_path / "first", release("coredns", "1.46.2", given)))
    assert audit(tmp_path / "again", release("coredns", "1.46.2", merged(given, values))).codes() == []
