"""Which files of a repository make up a cluster, and what may not be left out of one. Model-labelled."""

import json
from pathlib import Path

import pytest

from plugins.plugin_utils import api
from plugins.plugin_utils.model.yaml_writer import dump
from tests.cases.test_rendering import (
    BAD,
    FROM_VARIABLES,
    GOOD,
    LOCAL,
    argo,
    base,
    chart,
    coredns,
    corefile,
    errors,
    flux,
    lay_out,
    overlay,
    release,
    said,
    thing,
)

OCCM = str(Path(__file__).parents[2] / "examples/fleet/manifests/occm.yaml")


@pytest.fixture
def audit(tmp_path):
    return lambda files: api.audit({"noloop_manifests": [lay_out(tmp_path / "repo", files)]})


def clusters(found):
    return [cluster["name"] for cluster in found.report.get("clusters", ())]


def talos(folder, net, address=""):
    cluster = {"coreDNS": {"disabled": True}, "network": {"serviceSubnets": [f"10.{net}.0.0/16"]}}
    spec = {"clusterIP": address or f"10.{net}.0.10", "selector": {"k8s-app": "kube-dns"}}
    return {
        f"talos/{folder}/cp.yaml": {"machine": {"type": "controlplane", "token": "x"}, "cluster": cluster},
        f"k8s/{folder}/service.yaml": thing("v1", "Service", "kube-dns", spec=spec),
    }


@pytest.mark.parametrize(
    ("folders", "names"),
    [
        (["eu", "us"], ["eu", "us"]),
        (["eu/dns", "us", "ap/system"], ["ap", "eu", "us"]),
        (["eu/a", "eu/b", "us/a"], ["eu/a", "eu/b", "us"]),
        (["eu/prod", "us/prod"], ["prod/eu", "prod/us"]),
        (["prod", "staging", "lab"], ["lab", "prod", "staging"]),
    ],
)
def test_plain_folders_side_by_side_are_clusters(audit, folders, names):
    files = {f"{folder}/dns.yaml": coredns(f"198.51.100.{number + 1}") for number, folder in enumerate(folders)}
    found = audit(files)
    assert (found.passed, clusters(found)) == (True, names), said(found)
    (finding,) = errors(audit(files | {f"{folders[0]}/dns.yaml": coredns(BAD)}))
    assert (finding["code"], len(finding["clusters"])) == ("forward-loop", 1)


def test_talos_files_go_with_their_cluster(audit):
    shared = {"dns.yaml": coredns(GOOD)}
    assert (found := audit(shared | talos("eu", 50) | talos("us", 60))).passed, said(found)
    (finding,) = errors(audit(talos("us", 60, "10.60.0.53")))
    assert (finding["code"], finding["clusters"]) == ("cluster-dns-mismatch", ["us"])


def test_talos_files_alone_tell_clusters_apart(audit):
    files = {name: content for name, content in (talos("eu", 50) | talos("us", 60)).items() if "talos" in name}
    assert clusters(audit(files)) == ["eu", "us"]


@pytest.mark.parametrize("other", ["eu/old.yaml", "eu/old/dns.yaml", "base/dns.yaml"])
def test_two_versions_in_one_cluster_are_still_an_error(audit, other):
    found = audit({"eu/dns.yaml": coredns(GOOD), other: coredns("198.51.100.54")})
    assert not found.passed and "differing versions" in said(found)


def test_folders_by_subject_are_one_cluster(audit):
    found = audit({"dns/dns.yaml": coredns(GOOD)} | talos("all", 60, "10.60.0.53"))
    assert ([finding["code"] for finding in errors(found)], clusters(found)) == (["cluster-dns-mismatch"], [])


def with_values(name, text):
    source = {"chart": name, "targetRevision": "1.18.0", "helm": {"valueFiles": ["$values/site/values.yaml"]}}
    return {"app.yaml": argo(name, **source), "site/values.yaml": text, "dns.yaml": coredns(GOOD)}


def stored(text):
    values = thing("v1", "ConfigMap", "values", data={"values.yaml": text})
    return {"a.yaml": release(LOCAL, valuesFrom=[{"kind": "ConfigMap", "name": "values"}]), "b.yaml": values}


@pytest.mark.parametrize(
    ("files", "passes"),
    [
        (with_values("cilium", "a: [\n"), False),
        (with_values("cilium", "- a\n"), False),
        (with_values("cilium", "a: ${A}\n b: [\n"), False),
        (with_values("cilium", "a: 1\na: 2\nb: !!str 3\nc: =\n"), True),
        (with_values("cilium", "a: !secret b\n"), True),
        (with_values("cilium", "a: 1\n${MORE}\nb: 2\n"), True),
        (with_values("shop", "a: [\n"), True),
        (chart("chart") | stored("a: [\n"), False),
    ],
)
def test_broken_values_fail_a_release_that_bears_on_dns(audit, files, passes):
    found = audit(files)
    assert (found.passed, "Correct the YAML there" in said(found)) == (passes, not passes), said(found)


SERVERS = [{"port": 53, "plugins": [{"name": "forward", "parameters": f". {GOOD}", "configBlock": "${MORE}"}]}]
OPEN = {
    "object": {**coredns(GOOD), "data": {"Corefile": corefile(GOOD) + "${MORE}\n"}},
    "release": release({"chart": "coredns", "version": "1.46.2"}, values={"servers": SERVERS}),
}
HIDDEN = {
    "sops": thing("v1", "Secret", "site", "flux-system", stringData={"MORE": "ENC[AES256_GCM,data:x]"}, sops={}),
    "external": thing("external-secrets.io/v1", "ExternalSecret", "site", "flux-system"),
}


@pytest.mark.parametrize("name", OPEN)
def test_a_variable_for_whole_lines_must_be_given(audit, name):
    (finding,) = errors(audit({"flux/dns.yaml": flux("dns", "./apps", **FROM_VARIABLES), "apps/a.yaml": OPEN[name]}))
    assert "the variable MORE" in finding["message"] and "substituteFrom" in finding["fix"]


@pytest.mark.parametrize(("name", "secret"), [("object", "sops"), ("object", "external"), ("release", "sops")])
def test_a_secret_variable_for_whole_lines_is_no_error(audit, name, secret):
    entry = flux("dns", "./apps", postBuild={"substituteFrom": [{"kind": "Secret", "name": "site"}]})
    found = audit({"flux/dns.yaml": entry, "flux/site.yaml": HIDDEN[secret], "apps/a.yaml": OPEN[name]})
    assert (found.passed, found.report["verdict"]) == (True, "incomplete"), said(found)


def stages(upstream):
    return base(upstream, "staging") | overlay("prod", GOOD, "../staging")


def bootstrapped(upstream):
    """Each folder holds the object that deploys it, and prod turns that of staging to itself."""
    patches = [{"path": "patch.yaml"}, {"patch": dump(flux("flux-system", "./prod"))}]
    return stages(upstream) | {
        "staging/kustomization.yaml": {"resources": ["dns.yaml", "sync.yaml"]},
        "staging/sync.yaml": flux("flux-system", "./staging"),
        "prod/kustomization.yaml": {"resources": ["../staging"], "patches": patches},
    }


STAGES = {
    "flux for both": lambda to: stages(to) | {f"flux/{name}.yaml": flux(name, name) for name in ("staging", "prod")},
    "flux for one": lambda to: stages(to) | {"flux/a.yaml": flux("staging", "staging")},
    "argo": lambda to: stages(to) | {f"argo/{name}.yaml": argo(name, path=name) for name in ("staging", "prod")},
    "argo for one": lambda to: stages(to) | {"argo/a.yaml": argo("staging", path="staging")},
    "bootstrapped": bootstrapped,
}


@pytest.mark.parametrize("name", STAGES)
def test_an_included_overlay_that_is_deployed_too_is_checked_alone(audit, name):
    assert (found := audit(STAGES[name](GOOD))).passed, said(found)
    (finding,) = errors(audit(STAGES[name](BAD)))
    assert finding["code"] == "forward-loop" and "staging" in finding["clusters"][0]


def test_a_policy_that_only_the_outer_overlay_opens_is_found(audit):
    def policy(name, **rules):
        spec = {"podSelector": {}, "policyTypes": ["Egress"], **rules}
        return thing("networking.k8s.io/v1", "NetworkPolicy", name, "shop", spec=spec)

    container = {"name": "web", "image": "web", "env": [{"name": "URL", "value": "https://api.corp.example"}]}
    web = thing("apps/v1", "Deployment", "web", "shop", spec={"template": {"spec": {"containers": [container]}}})
    files = {f"flux/{name}.yaml": flux(name, name) for name in ("inner", "outer")} | {
        "inner/kustomization.yaml": {"resources": ["web.yaml", "deny.yaml"]},
        "inner/web.yaml": web,
        "inner/deny.yaml": policy("deny", egress=[{"ports": [{"port": 443}]}]),
        "outer/kustomization.yaml": {"resources": ["../inner", "allow.yaml"]},
        "outer/allow.yaml": policy("allow", egress=[{}]),
    }
    (finding,) = [finding for finding in audit(files).report["findings"] if finding["code"] == "dns-blocked"]
    assert finding["clusters"] == ["inner"]


def generator(name):
    record = {"name": "coredns", "namespace": "kube-system", "files": [f"Corefile={name}"]}
    return {"kustomization.yaml": {"configMapGenerator": [record]}}


def printing(action):
    template = chart("chart")["chart/templates/dns.yaml"].replace(".Values.upstream", action)
    return chart("chart") | {"chart/templates/dns.yaml": template}


VALUES = printing(".Values.site") | {"app.yaml": argo("dns", path="chart", helm={"valueFiles": ["in/private.yaml"]})}
WAYS_OUT = {
    "generator": (generator("../out/private.yaml"), {}),
    "generator in another overlay's folder": (generator("../other/private.yaml"), {}),
    "generator by a link": (generator("link.yaml"), {"link.yaml": "out/private.yaml"}),
    "resource": (base(GOOD) | {"kustomization.yaml": {"resources": ["base", "../out/private.yaml"]}}, {}),
    "patch": (base(GOOD) | {"kustomization.yaml": {"resources": ["base"], "patches": ["../out/private.yaml"]}}, {}),
    "file of a chart": (
        printing('.Files.Get "a" | trim') | {"dns.yaml": release(LOCAL)},
        {"chart/a": "out/private.yaml"},
    ),
    "values by a link": (VALUES, {"chart/in/private.yaml": "out/private.yaml"}),
    "values in a linked folder": (VALUES, {"chart/in": "out"}),
}


@pytest.mark.parametrize("name", WAYS_OUT)
def test_without_git_nothing_of_a_file_outside_is_shown(audit, tmp_path, name):
    files, links = WAYS_OUT[name]
    private = {f"{folder}/private.yaml": "site: SECRET-1\n" for folder in ("out", "other")}
    lay_out(tmp_path, private | {"other/kustomization.yaml": {"namespace": "a"}})
    for link, target in links.items():
        (path := tmp_path / "repo" / link).parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(tmp_path / target)
    found = audit(files)
    assert "secret-1" not in json.dumps([found.report, found.files], default=str).lower()


def test_without_git_a_base_beside_the_folder_keeps_its_corefile(audit, tmp_path):
    lay_out(tmp_path / "base", generator("Corefile") | {"Corefile": corefile(BAD)})
    (finding,) = errors(audit({"kustomization.yaml": {"resources": ["../base"]}}))
    assert finding["code"] == "forward-loop"


def test_a_pod_that_leaves_cluster_dns_is_said_to_ask_the_nodes_resolvers():
    ways = [entry["after"] for entry in api.audit({"noloop_manifests": [OCCM]}).report["reroutes"]]
    assert ways and all(way.get("to_node_upstreams") for after in ways for way in after)
