"""What an installer's next run would drop, or could not use. The expectations are model-labelled."""

import pytest
import yaml

from plugins.module_utils.paths import KUBEADM_PATCHES
from tests.cases.fleet import Fleet

KUBESPRAY = {"cp1": {"is": ["debian", "plain", "kubespray"]}}
ZONE = {"zones": ["lab.example"], "nameservers": ["203.0.113.7"]}
TLS = "forward . tls://203.0.113.9 {\n  tls_servername dns.corp.example\n }"
STOCK = "forward . /etc/resolv.conf"
LAB = "lab.example:53 {\n forward . 203.0.113.7\n}\n"
DEX = "dex.auth.svc.cluster.local"


def findings(run, code):
    return [finding for finding in run.report["findings"] if finding["code"] == code]


def dropped(folder, lines, blocks="", **variables):
    corefile = f".:53 {{\n kubernetes cluster.local\n {lines}\n}}\n{blocks}"
    manifests = [{"object": "coredns", "corefile": corefile}]
    case = {"hosts": KUBESPRAY, "vars": {"enable_nodelocaldns": False, **variables}, "manifests": manifests}
    run = Fleet(folder, case).in_process("audit")
    assert not findings(run, "invalid-input")
    return [f"{finding['message']} {finding['fix']}" for finding in findings(run, "lost-at-next-run")]


@pytest.mark.parametrize(
    ("lines", "blocks", "variables", "words"),
    [
        (TLS, "", {}, ["203.0.113.9", "plain DNS", "line 3"]),
        (TLS, "", {"upstream_dns_servers": ["203.0.113.9"]}, ["plain DNS"]),
        ("forward . 127.0.0.1:5353", "", {}, ["127.0.0.1:5353", "no variable for that"]),
        ("forward . 203.0.113.9", "", {"resolvconf_mode": "none"}, ["203.0.113.9", "/etc/resolv.conf"]),
        (STOCK, LAB, {}, ["lab.example", "coredns_external_zones"]),
        (f"{STOCK}\n rewrite name a.example b.example", "", {}, ["rewrite", "coredns_rewrite_block"]),
        (f"{STOCK}\n hosts {{\n 203.0.113.5 a.example\n fallthrough\n }}", "", {}, ["hosts", "dns_etchosts"]),
    ],
)
def test_routing_that_kubespray_would_drop_is_named(tmp_path, lines, blocks, variables, words):
    (text,) = dropped(tmp_path, lines, blocks, **variables)
    assert [word for word in words if word not in text] == []


@pytest.mark.parametrize(
    ("lines", "blocks", "variables"),
    [
        (STOCK, "", {}),
        ("forward . 203.0.113.9", "", {}),  # the plan carries it over
        ("forward . 203.0.113.9", "", {"upstream_dns_servers": ["203.0.113.10"]}),
        (TLS, "", {"upstream_dns_servers": ["tls://203.0.113.9"]}),
        (STOCK, LAB, {"coredns_external_zones": [ZONE]}),
        (
            f"{STOCK}\n rewrite name a.example b.example",
            "",
            {"coredns_rewrite_block": "rewrite name a.example b.example"},
        ),
    ],
)
def test_routing_that_the_variables_declare_is_not(tmp_path, lines, blocks, variables):
    assert dropped(tmp_path, lines, blocks, **variables) == []


def test_a_node_cache_that_sends_all_names_to_coredns_gets_no_advice_that_loops(tmp_path):
    corefile = "".join(
        f"{zone}:53 {{\n bind 169.254.25.10\n forward . 10.233.0.3\n}}\n" for zone in ("cluster.local", ".")
    )
    metadata = {"name": "nodelocaldns", "namespace": "kube-system"}
    cache = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"Corefile": corefile}}
    run = Fleet(tmp_path, {"hosts": KUBESPRAY, "manifests": [cache]}).in_process("audit")
    (finding,) = findings(run, "lost-at-next-run")
    assert "10.233.0.3" in finding["message"] and "10.233.0.3" not in finding["fix"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("upstream_dns_servers", "198.51.100.53,198.51.100.54"),
        ("upstream_dns_servers", "198.51.100.53"),
        ("upstream_dns_servers", "[198.51.100.53]"),
        ("upstream_dns_servers", ["198.51.100.53,198.51.100.54"]),
        ("nameservers", "198.51.100.53 198.51.100.54"),
        ("searchdomains", "corp.example"),
        ("kubelet_custom_flags", "--v=2"),
        ("dns_upstream_forward_extra_opts", "{policy: sequential}"),
        ("coredns_external_zones", ZONE),
        ("coredns_external_zones", [{**ZONE, "zones": "lab.example"}]),
        ("nodelocaldns_external_zones", [{**ZONE, "nameservers": "203.0.113.7"}]),
    ],
)
def test_a_value_that_kubesprays_templates_would_garble_is_refused(tmp_path, name, value):
    run = Fleet(tmp_path, {"hosts": KUBESPRAY, "vars": {name: value}}).in_process("audit")
    (finding,) = findings(run, "invalid-input")
    assert name in finding["message"] and "Kubespray" in finding["message"]
    assert run.report["refused"]


def test_one_nameserver_may_stand_alone(tmp_path):
    run = Fleet(tmp_path, {"hosts": KUBESPRAY, "vars": {"nameservers": "198.51.100.53"}}).in_process("audit")
    assert not run.report["refused"]


@pytest.mark.parametrize(("setting", "loops"), [("", True), ("dns=none", False), ("rc-manager=unmanaged", False)])
def test_kubespray_reaches_the_host_file_only_if_network_manager_writes_it(tmp_path, setting, loops):
    host = {"is": ["rocky", "nm"], "files": {"/etc/NetworkManager/conf.d/90-dns.conf": f"[main]\n{setting}\n"}}
    run = Fleet(tmp_path, {"hosts": {"cp1": host}}).in_process("audit")
    assert bool(findings(run, "forward-loop")) == bool(run.report["plan"]["kubespray"]) == loops


def with_webhook(folder, files=None, **spec):
    command = ["kube-apiserver", f"--oidc-issuer-url=https://{DEX}"]
    spec |= {"hostNetwork": True, "containers": [{"name": "kube-apiserver", "command": command}]}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "kube-apiserver", "namespace": "kube-system"}}
    files = {"/etc/kubernetes/manifests/kube-apiserver.yaml": yaml.safe_dump({**pod, "spec": spec}), **(files or {})}
    service = {"object": "service", "name": "dex", "namespace": "auth", "cluster_ip": "10.96.0.100"}
    host = {"is": ["debian", "plain", "kubeadm"], "cluster_dns": "10.96.0.10", "files": files}
    return Fleet(folder, {"hosts": {"cp1": host}, "manifests": [service]})


def test_every_audit_says_that_a_plain_upgrade_drops_the_alias(tmp_path):
    fleet = with_webhook(tmp_path)
    for playbook in ("audit", "cluster", "audit"):
        run = fleet.in_process(playbook)
        (finding,) = findings(run, "lost-at-next-run")
        assert DEX in finding["message"] and f"--patches {KUBEADM_PATCHES}" in finding["fix"]
    assert run.passed

    fleet.write("cp1", {"/etc/hosts": f"192.0.2.11 cp1\n10.96.0.100 {DEX}\n"})
    assert not findings(fleet.in_process("audit"), "lost-at-next-run")


def test_the_patch_comes_after_the_operators_own(tmp_path):
    fleet = with_webhook(tmp_path, {f"{KUBEADM_PATCHES}/kube-apiserver1+merge.yaml": "spec: {hostAliases: []}\n"})
    assert fleet.in_process("cluster").passed
    names = sorted(path.name for path in (fleet.root("cp1") / KUBEADM_PATCHES[1:]).iterdir())
    assert names == ["kube-apiserver1+merge.yaml", "kube-apiserver1z-noloop+strategic.yaml"]
    assert fleet.in_process("audit").report["changes"] == []
