"""Repositories through the real Kustomize and Helm. Model-labelled."""

import functools
import http.server
import json
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
import yaml

from plugins.plugin_utils import api
from plugins.plugin_utils.model.origins import Variable
from plugins.plugin_utils.model.releases import allows
from plugins.plugin_utils.model.yaml_writer import dump
from plugins.plugin_utils.reading.deploy.substitution import Substitution
from plugins.plugin_utils.report import formats
from tests.cases.fleet import Fleet

GOOD, BAD = "198.51.100.53", "127.0.0.1"
FLUX, ARGO = "kustomize.toolkit.fluxcd.io/v1", "argoproj.io/v1alpha1"


def corefile(upstream):
    return f".:53 {{\n    kubernetes cluster.local\n    forward . {upstream}\n}}\n"


def thing(version, kind, name, namespace="kube-system", **body):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **body}


def coredns(upstream):
    return thing("v1", "ConfigMap", "coredns", data={"Corefile": corefile(upstream)})


def flux(name, path, **spec):
    source = {"kind": "GitRepository", "name": "flux-system"}
    return thing(FLUX, "Kustomization", name, "flux-system", spec={"path": path, "sourceRef": source, **spec})


def argo(name, destination="in-cluster", **source):
    spec = {"source": {"repoURL": "https://git.example/repo", **source}}
    return thing(
        ARGO, "Application", name, spec=spec | {"destination": {"name": destination, "namespace": "kube-system"}}
    )


def release(chart, **spec):
    return thing("helm.toolkit.fluxcd.io/v2", "HelmRelease", "dns", spec={"chart": {"spec": chart}, **spec})


def base(upstream, folder="base"):
    return {f"{folder}/kustomization.yaml": {"resources": ["dns.yaml"]}, f"{folder}/dns.yaml": coredns(upstream)}


def overlay(folder, upstream, of="../base"):
    settings = {"resources": [of], "patches": [{"path": "patch.yaml"}]}
    return {f"{folder}/kustomization.yaml": settings, f"{folder}/patch.yaml": coredns(upstream)}


def chart(folder, name="site-dns", upstream=GOOD):
    template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: coredns}\ndata:\n  Corefile: |\n"
    template += "".join(f"    {line}\n" for line in corefile("{{ .Values.upstream }}").splitlines())
    return {
        f"{folder}/Chart.yaml": {"apiVersion": "v2", "name": name, "version": "1.2.3"},
        f"{folder}/values.yaml": {"replicas": 1, "upstream": upstream},
        f"{folder}/templates/dns.yaml": template,
    }


def lay_out(top, files):
    for name, content in files.items():
        (path := top / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, (str, bytes)) else dump(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return str(top)


@pytest.fixture
def audit(tmp_path):
    def run(files, **settings):
        (tmp_path / "repo/.git").mkdir(parents=True, exist_ok=True)
        given = {f"noloop_{name}": value for name, value in settings.items()}
        return api.audit({"noloop_manifests": [lay_out(tmp_path / "repo", files)], **given})

    return run


def errors(found):
    return [finding for finding in found.report["findings"] if finding["severity"] == "error"]


def said(found):
    return " ".join(f"{finding['message']} {finding['fix']}" for finding in found.report["findings"])


def marked(finding):
    place = finding["locations"][0]
    text = Path(place["path"]).read_bytes()
    return place["path"], text.decode(json.detect_encoding(text)).splitlines()[place["line"] - 1]


LOCAL = {"chart": "./chart", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
PATCH = {"patch": yaml.safe_dump(coredns(BAD))}
SERVERS = [
    {
        "port": 53,
        "plugins": [
            {"name": "health"},
            {"name": "ready"},
            {"name": "kubernetes", "parameters": "cluster.local"},
            {"name": "forward", "parameters": f". {BAD}"},
        ],
    }
]
FROM_VARIABLES = {"postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "site"}]}}
SET = {
    "generators": [{"git": {"directories": [{"path": "apps/*"}]}}],
    "template": argo("{{path.basename}}", path="{{path}}"),
}
LOOPS = {
    "overlay": ("prod/patch.yaml", base(GOOD) | overlay("prod", BAD)),
    "utf-16": (
        "prod/patch.yaml",
        base(GOOD)
        | overlay("prod", BAD)
        | {"prod/patch.yaml": dump(coredns(BAD)).replace("\n", "\r\n").encode("utf-16")},
    ),
    "base": (
        "base/dns.yaml",
        base(BAD) | {"prod/kustomization.yaml": {"resources": ["../base"], "namespace": "kube-system"}},
    ),
    "component": (
        "part/patch.yaml",
        base(GOOD)
        | {
            "prod/kustomization.yaml": {"resources": ["../base"], "components": ["../part"]},
            "part/kustomization.yaml": {
                "kind": "Component",
                "apiVersion": "kustomize.config.k8s.io/v1alpha1",
                "patches": [{"path": "patch.yaml"}],
            },
            "part/patch.yaml": coredns(BAD),
        },
    ),
    "generator": (
        "Corefile",
        {
            "kustomization.yaml": {
                "namespace": "kube-system",
                "configMapGenerator": [{"name": "coredns", "files": ["Corefile"]}],
            },
            "Corefile": corefile(BAD),
        },
    ),
    "own transformer": (
        "patch.yaml",
        base(GOOD)
        | {
            "kustomization.yaml": {"resources": ["base"], "transformers": ["change.yaml"]},
            "patch.yaml": coredns(BAD),
            "change.yaml": thing("builtin", "PatchTransformer", "dns", path="patch.yaml"),
        },
    ),
    "flux patch": ("flux/dns.yaml", base(GOOD) | {"flux/dns.yaml": flux("dns", "./base", patches=[PATCH])}),
    "flux variable from a later build": (
        "vars/site.yaml",
        base("${UP}")
        | {
            "flux/a.yaml": flux("dns", "./base", **FROM_VARIABLES),
            "flux/b.yaml": flux("vars", "./vars"),
            "vars/site.yaml": thing("v1", "ConfigMap", "site", "flux-system", data={"OTHER": "x", "UP": BAD}),
        },
    ),
    "flux parent patches its child": (
        "flux/top.yaml",
        base("${UP}")
        | {
            "flux/top.yaml": flux(
                "top",
                "./apps",
                patches=[{"patch": yaml.safe_dump(flux("dns", "./base", postBuild={"substitute": {"UP": BAD}}))}],
            ),
            "apps/dns.yaml": flux("dns", "./base"),
        },
    ),
    "argo kustomize": ("app.yaml", base(GOOD) | {"app.yaml": argo("dns", path="base", kustomize={"patches": [PATCH]})}),
    "argo chart": (
        "chart/prod.yaml",
        chart("chart")
        | {
            "app.yaml": argo("dns", path="chart", helm={"valueFiles": ["prod.yaml"]}),
            "chart/prod.yaml": {"upstream": BAD},
        },
    ),
    "argo set": (
        "apps/dns/values.yaml",
        chart("apps/dns", upstream=BAD) | {"set.yaml": thing(ARGO, "ApplicationSet", "all", spec=SET)},
    ),
    "flux chart": ("dns.yaml", chart("chart") | {"dns.yaml": release(LOCAL, values={"upstream": BAD})}),
    "post-renderer": (
        "dns.yaml",
        chart("chart") | {"dns.yaml": release(LOCAL, postRenderers=[{"kustomize": {"patches": [PATCH]}}])},
    ),
    "helmCharts": (
        "kustomization.yaml",
        chart("charts/site-dns")
        | {"kustomization.yaml": {"helmCharts": [{"name": "site-dns", "valuesInline": {"upstream": BAD}}]}},
    ),
    "patch of helmCharts": (
        "patch.yaml",
        chart("charts/site-dns")
        | {
            "kustomization.yaml": {
                "helmCharts": [{"name": "site-dns"}],
                "patches": [{"path": "patch.yaml", "target": {"name": "coredns"}}],
            },
            "patch.yaml": coredns(BAD),
        },
    ),
    "wrapper": (
        "dns/values.yaml",
        {
            "dns/Chart.yaml": {
                "name": "dns",
                "version": "1.0.0",
                "dependencies": [{"name": "coredns", "version": "1.46.2"}],
            },
            "dns/values.yaml": {"coredns": {"servers": SERVERS}},
        },
    ),
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_is_found_at_the_line_that_makes_it(audit, name):
    source, files = LOOPS[name]
    (finding,) = errors(found := audit(files))
    path, line = marked(finding)
    assert (finding["code"], path.endswith(f"repo/{source}"), BAD in line) == ("forward-loop", True, True), said(found)
    assert "not applied" not in said(found)


def test_a_base_that_its_overlay_fixes_is_no_error(audit):
    assert audit(base(BAD) | overlay("prod", GOOD)).passed


def test_a_file_that_its_kustomization_leaves_out_is_named_and_not_checked(audit):
    found = audit(base(GOOD) | {"base/old.yaml": coredns(BAD)})
    assert found.passed and "old.yaml (from noloop_manifests) is not named by" in said(found)


def test_a_release_that_installs_no_agent_hides_none(audit):
    values = {"a": {"k8sServiceHost": "kubernetes.default.svc.cluster.local"}, "b": {"preflight": {"enabled": True}}}
    files = {f"{name}.yaml": argo(name, chart="cilium", helm={"valuesObject": own}) for name, own in values.items()}
    assert "needs-cluster-dns" in [finding["code"] for finding in errors(audit(files))]


def test_a_release_for_bootstrapping_gives_way_to_the_one_of_flux(audit):
    servers = json.loads(json.dumps(SERVERS).replace(BAD, GOOD))
    wanted = release({"chart": "coredns"}, releaseName="coredns", values={"servers": servers})
    first = {"helmCharts": [{"name": "coredns", "namespace": "kube-system", "valuesInline": {"servers": SERVERS}}]}
    found = audit({"flux.yaml": flux("dns", "./dns"), "dns/a.yaml": wanted, "first/kustomization.yaml": first})
    assert found.passed and "differing versions" in said(found)


def test_an_old_rendering_does_not_hide_what_the_release_says_now(audit):
    cilium = release(
        {"chart": "cilium", "version": "1.18.0"}, values={"k8sServiceHost": "kubernetes.default.svc.cluster.local"}
    )
    pod = {"hostNetwork": True, "containers": [{"name": "agent", "image": "cilium"}]}
    copy = thing("apps/v1", "DaemonSet", "cilium", spec={"template": {"spec": pod}})
    found = audit({"cni/kustomization.yaml": {"resources": ["a.yaml"]}, "cni/a.yaml": cilium, "first/cni.yaml": copy})
    assert "k8sServiceHost" in marked(errors(found)[0])[1] and "other DNS settings than its release" in said(found)


@pytest.mark.parametrize(
    "settings",
    [
        {"resources": [None, 3, {"a": 1}, "", "a\0b", "."], "patches": "x", "openapi": 4},
        {"resources": ["base"], "configMapGenerator": [{"files": 5}, "x", {"name": [1], "files": [None]}]},
        {"resources": ["base"], "transformers": ["a: [", "x\ny"], "helmCharts": [{"name": "a\0", "valuesFile": 1}]},
        {"resources": ["base"], "patches": [{"patch": "[", "target": 3}], "namespace": {"a": 1}, "helmGlobals": 2},
        "a: [",
        "- a\n",
    ],
)
def test_a_damaged_kustomization_is_named(audit, settings):
    assert "repo/kustomization.yaml" in said(audit(base(GOOD) | {"kustomization.yaml": settings}))


@pytest.mark.parametrize(
    "spec",
    [
        None,
        "x",
        {"path": ["a"], "postBuild": 3, "source": [1], "sources": {"a": 1}},
        {"path": "base", "patches": 3, "images": "x", "components": [1], "source": {"path": "base\0", "kustomize": 2}},
    ],
)
def test_a_damaged_entry_point_gives_a_report(audit, spec):
    kinds = ((FLUX, "Kustomization"), (ARGO, "Application"), (ARGO, "ApplicationSet"))
    files = {f"{kind}.yaml": thing(version, kind, "a", spec=spec) for version, kind in kinds}
    assert not audit(base(BAD) | files).passed


TWO = {
    "trees": base(BAD, "k8s/east/dns") | base(GOOD, "k8s/west/dns"),
    "overlays": (base(GOOD) | overlay("east", BAD) | overlay("west", GOOD)),
    "flux": base("${UP}")
    | {
        f"clusters/{name}/dns.yaml": flux("dns", "./base", postBuild={"substitute": {"UP": up}})
        for name, up in (("east", BAD), ("west", GOOD))
    },
    "argo": chart("chart")
    | {
        f"{name}.yaml": argo("dns", name, path="chart", helm={"valuesObject": {"upstream": up}})
        for name, up in (("east", BAD), ("west", GOOD))
    },
    "files": {"clusters/east/dns.yaml": coredns(BAD), "clusters/west/dns.yaml": coredns(GOOD)},
}


@pytest.mark.parametrize("name", TWO)
def test_each_cluster_is_checked_separately(audit, name):
    (finding,) = errors(found := audit(TWO[name]))
    assert (finding["code"], finding["clusters"]) == ("forward-loop", ["east"])
    assert [(one["name"], one["verdict"]) for one in found.report["clusters"]] == [
        ("east", "errors"),
        ("west", "incomplete"),
    ]
    assert GOOD in found.files["clusters/west/Corefile"]
    assert audit(TWO[name], cluster="west").passed


def test_the_cluster_of_argo_cd_itself_is_one_of_them(audit):
    apps = {"hub.yaml": argo("hub", path="a"), "edge.yaml": argo("edge", "edge", path="b")}
    (finding,) = errors(audit(base(BAD, "a") | base(GOOD, "b") | apps))
    assert finding["clusters"] == ["in-cluster"]


def test_the_rule_of_a_built_policy_has_its_line(audit):
    pod = {
        "metadata": {"labels": {"app": "web"}},
        "spec": {
            "containers": [
                {"name": "web", "image": "web", "env": [{"name": "URL", "value": "https://api.corp.example"}]}
            ]
        },
    }
    rules = {"podSelector": {}, "policyTypes": ["Egress"], "egress": [{"ports": [{"port": 443}]}]}
    objects = [
        thing("apps/v1", "Deployment", "web", spec={"template": pod}),
        thing("networking.k8s.io/v1", "NetworkPolicy", "deny", spec=rules),
    ]
    files = {
        "kustomization.yaml": {"namespace": "shop", "resources": ["shop.yaml"]},
        "shop.yaml": "---\n".join(map(dump, objects)),
    }
    (finding,) = [one for one in audit(files).report["findings"] if one["code"] == "dns-blocked"]
    lines = files["shop.yaml"].split("\n")
    assert "  egress:" in [lines[place["line"] - 1] for place in finding["locations"]]


def test_a_policy_is_no_error_for_a_port_that_only_a_stray_corefile_has(audit):
    virtual = thing("v1", "ConfigMap", "coredns", data={"Corefile": corefile(GOOD).replace(":53", ":1053")})
    rules = {"podSelector": {}, "ingress": [{"ports": [{"port": 53, "protocol": kind} for kind in ("UDP", "TCP")]}]}
    files = {"dns.yaml": virtual, "policy.yaml": thing("networking.k8s.io/v1", "NetworkPolicy", "dns", spec=rules)}
    assert (found := audit(files)).passed and "port 1053" in said(found)
    ports = [{"port": 53, "targetPort": 1053, "protocol": kind} for kind in ("UDP", "TCP")]
    service = thing("v1", "Service", "kube-dns", spec={"selector": {"k8s-app": "kube-dns"}, "ports": ports})
    assert "dns-blocked" in [finding["code"] for finding in errors(audit(files | {"service.yaml": service}))]


def test_one_cluster_must_be_named_rightly(audit, tmp_path):
    assert "Choose east or west" in said(audit(TWO["files"], cluster="north"))
    with pytest.raises(api.InvalidInput, match="choose-cluster"):
        api.explain({"noloop_manifests": [str(tmp_path / "repo")], "noloop_name": "example.com"})


def test_a_diff_pairs_the_clusters(tmp_path):
    before = lay_out(tmp_path / "a", {"clusters/east/dns.yaml": coredns(GOOD), "clusters/west/dns.yaml": coredns(GOOD)})
    after = lay_out(tmp_path / "b", TWO["files"] | {"clusters/north/dns.yaml": coredns(GOOD)})
    found = api.diff({"noloop_base": [before], "noloop_manifests": [after]})
    assert {entry["cluster"] for entry in found["reroutes"]} == {"east"}
    assert [one["clusters"] for one in found["new_findings"] if one["severity"] == "error"] == [["east"]]


def test_the_playbook_reports_the_clusters_as_the_api_does(audit, tmp_path):
    expected = audit(TWO["flux"]).report
    run = Fleet(tmp_path, {"vars": {"noloop_manifests": ["repo"]}}).by_playbook("audit")
    assert not run.passed and "clusters/east/Corefile" in run.outputs
    assert [run.report[key] for key in ("clusters", "findings")] == [expected[key] for key in ("clusters", "findings")]


@pytest.mark.parametrize(
    ("name", "program"), [("overlay", "kustomize"), ("flux patch", "kustomize"), ("flux chart", "helm")]
)
def test_a_missing_program_fails_the_audit(audit, monkeypatch, name, program):
    monkeypatch.setenv("PATH", "")
    (finding,) = errors(audit(LOOPS[name][1]))
    assert finding["code"] == "not-inspected" and f"Install {program}" in finding["fix"]


def test_a_mere_list_of_files_needs_no_program(audit, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert [finding["code"] for finding in errors(audit(base(BAD)))] == ["forward-loop"]


def test_a_patch_for_a_chart_that_is_not_at_hand_fails_the_audit(audit):
    patch = thing("apps/v1", "DaemonSet", "cilium", spec={"template": {"spec": {"dnsPolicy": "None"}}})
    settings = {"helmCharts": [{"name": "cilium", "version": "1.18.0"}], "patches": [{"patch": yaml.safe_dump(patch)}]}
    (finding,) = errors(audit({"kustomization.yaml": settings}))
    assert "DaemonSet cilium" in finding["message"] and "noloop_charts" in finding["fix"]


def test_no_plugin_is_run(audit, tmp_path):
    function = {"config.kubernetes.io/function": f"exec: {{path: {shutil.which('touch')}, args: [{tmp_path}/ran]}}"}
    plugin = {"apiVersion": "example.com/v1", "kind": "Mine", "metadata": {"name": "a", "annotations": function}}
    files = base(GOOD) | {"kustomization.yaml": {"resources": ["base"], "transformers": ["a.yaml"]}, "a.yaml": plugin}
    (finding,) = errors(audit(files))
    assert "the plugin Mine" in finding["message"] and not (tmp_path / "ran").exists()


def test_no_file_outside_the_checkout_is_read(audit, tmp_path):
    (tmp_path / "private").write_text("SECRET-1 {\n")
    generator = {"name": "coredns", "namespace": "kube-system", "files": ["Corefile=../private"]}
    found = audit({"kustomization.yaml": {"configMapGenerator": [generator]}})
    assert not found.passed and "outside the repository" in said(found) and "SECRET-" not in json.dumps(found.report)


def test_an_error_of_helm_shows_no_value(audit):
    files = chart("chart") | {"chart/templates/stop.yaml": "{{ fail .Values.password }}"}
    found = audit(files | {"dns.yaml": release(LOCAL, values={"password": "SECRET-1"})})
    assert not found.passed and "helm fails" in said(found) and "SECRET-" not in json.dumps(found.report)


def test_an_error_of_kustomize_shows_no_literal(audit):
    generator = {"name": "db", "literals": ["password=SECRET-1", "token:SECRET-2"]}
    found = audit(base(GOOD) | {"kustomization.yaml": {"resources": ["base"], "secretGenerator": [generator]}})
    assert "literal sources" in said(found) and "SECRET-" not in json.dumps(found.report)


def test_a_render_has_a_deadline(audit):
    endless = "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}"
    files = chart("chart") | {"chart/templates/slow.yaml": endless, "dns.yaml": release(LOCAL)}
    found = audit(files, render_seconds=0.3)
    assert not found.passed and "did not end within 0.3 seconds" in said(found)


@pytest.fixture
def server(tmp_path):
    """Serves a base and a chart repository on loopback, and notes each request."""
    folder, asked = tmp_path / "served", []
    lay_out(folder, {"dns.yaml": coredns(BAD)} | chart("source", "site-coredns", BAD))

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as running:
        subprocess.run(["helm", "package", "source"], cwd=folder, check=True, capture_output=True)
        subprocess.run(["helm", "repo", "index", "."], cwd=folder, check=True, capture_output=True)
        threading.Thread(target=running.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


@pytest.mark.parametrize("kind", ["base", "chart"])
def test_nothing_is_downloaded_unless_that_is_allowed(audit, server, kind):
    url, asked = server
    files = {"kustomization.yaml": {"Resources": [f"{url}/dns.yaml"]}, "a/shop.yaml": thing("v1", "Secret", "shop")}
    if kind == "chart":
        files = {"app.yaml": argo("dns", repoURL=url, chart="site-coredns", targetRevision="1.2.3")}
    assert not errors(audit(files)) and not asked
    assert [finding["code"] for finding in errors(audit(files, download=True))] == ["forward-loop"]


@pytest.mark.parametrize(("version", "is_used"), [("1.2.3", True), ("^1.0", True), ("1.2.4", False)])
def test_a_chart_comes_from_a_named_folder_if_its_version_fits(audit, tmp_path, version, is_used):
    folder = lay_out(tmp_path / "charts", chart("dns", upstream=BAD))
    found = audit({"dns.yaml": release({"chart": "site-dns", "version": version})}, charts=[folder])
    assert bool(errors(found)) == is_used


def test_a_repository_with_nothing_about_dns_says_so(audit):
    assert "holds nothing about DNS" in said(audit({"shop.yaml": thing("v1", "ServiceAccount", "shop")}))
    assert "nothing about DNS" not in said(audit(base(GOOD)))


@pytest.mark.parametrize(
    ("text", "is_whole", "result"),
    [
        ("${A} $A $${A} ${A^^} ${A:1:1}", True, "abc $A ${A} ABC b"),
        ("${B} ${B:=x} ${B:-${A}} ${HIDDEN:=x}", True, " x abc ${HIDDEN:=x}"),
        ("${B} ${B:=x}", False, "${B} ${B:=x}"),
    ],
)
def test_variables_are_put_in_as_flux_does(text, is_whole, result):
    assert Substitution({"A": Variable("abc", ()), "HIDDEN": Variable(None, ())}, is_whole).applied(text) == result


@pytest.mark.parametrize(
    ("constraint", "fits"),
    [("", True), ("1.x", True), (">=1.2 <2", True), (">1.2.3", False), ("~1.1", False), ("2.x", False)],
)
def test_a_range_allows_the_versions_in_it(constraint, fits):
    assert allows(constraint, "1.2.3") == fits


def test_a_finding_on_a_node_has_a_line(tmp_path):
    report = Fleet(tmp_path, {"hosts": {"cp1": {"is": ["ubuntu", "resolved", "kubeadm"]}}}).in_process("audit").report
    (finding,) = [one for one in report["findings"] if one["code"] == "forward-loop"]
    place = finding["locations"][0]
    assert (
        "127.0.0.53"
        in Path(tmp_path, "hosts/cp1/run/systemd/resolve/stub-resolv.conf").read_text().split("\n")[place["line"] - 1]
    )
    finding["locations"] = [place | {"copy": ""}]  # as for a node that is read over ssh
    files = formats.files(report)
    result = json.loads(files["report.sarif"])["runs"][0]["results"][report["findings"].index(finding)]
    line = result["locations"][0]["physicalLocation"]["region"]["startLine"]
    assert finding["id"] in files["report.json"].split("\n")[line]
