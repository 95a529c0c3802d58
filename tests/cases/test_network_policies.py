"""Network policies as hops of the trace. tests/differential/policies compares NetworkPolicy's own rules."""

import json
import textwrap

import pytest
import yaml

from plugins.module_utils.kube import clients
from plugins.module_utils.kube.interceptors import found_in
from tests.cases import product
from tests.cases.fleet import Fleet
from tests.cases.workloads import COREFILE, app, audit, coredns, daemon, inputs, made, service, told, workload

DNS = "ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]"
SYSTEM = "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}"
TO_PODS = "toEndpoints: [{matchLabels: {'k8s:io.kubernetes.pod.namespace': kube-system, k8s-app: kube-dns}}]"
SHOP = [*coredns(), service("shop/db", "10.96.4.4"), app()]
CILIUM, FLANNEL = daemon("cilium", "quay.io/cilium/cilium:v1.18.0"), daemon("kube-flannel-ds", "flannel/flannel:v0.26")


def policy(spec, key="shop/guard"):
    return made("networking.k8s.io/v1", "NetworkPolicy", key, spec={"podSelector": {}, **yaml.safe_load(f"{{{spec}}}")})


def egress(rules="", key="shop/guard"):
    return policy(f"policyTypes: [Egress], egress: [{rules}]", key)


def cilium(spec, key="shop/guard"):
    kind = "CiliumNetworkPolicy" if "/" in key else "CiliumClusterwideNetworkPolicy"
    return made("cilium.io/v2", kind, key, spec={"endpointSelector": {}, **yaml.safe_load(f"{{{spec}}}")})


def names(*patterns):
    rules = ", ".join(f"{{matchPattern: '{pattern}'}}" for pattern in patterns)
    return cilium(f"egress: [{{{TO_PODS}, toPorts: [{{ports: [{{port: '53'}}], rules: {{dns: [{rules}]}}}}]}}]")


def settings(**values):
    return made(
        "v1", "ConfigMap", "kube-system/cilium-config", data={k.replace("_", "-"): v for k, v in values.items()}
    )


def cache(bind="169.254.20.10 10.96.0.10", **pod):
    corefile = f".:53 {{\n bind {bind}\n forward . __PILLAR__CLUSTER__DNS__ {{\n force_tcp\n }}\n}}\n"
    container = {"image": "registry.k8s.io/dns/k8s-dns-node-cache:1.23.1"}
    pod = {"hostNetwork": True, "dnsPolicy": "Default", **pod}
    return [
        made("v1", "ConfigMap", "kube-system/node-local-dns", data={"Corefile": corefile}),
        workload("kube-system/node-local-dns", {"k8s-app": "node-local-dns"}, container, "DaemonSet", **pod),
        service(
            "kube-system/kube-dns-upstream",
            "10.96.7.7",
            selector={"k8s-app": "kube-dns"},
            ports=[{"port": 53, "protocol": "UDP"}],
        ),
    ]


def redirect(label="node-local-dns"):
    frontend = {"serviceMatcher": {"serviceName": "kube-dns", "namespace": "kube-system"}}
    backend = {
        "localEndpointSelector": {"matchLabels": {"k8s-app": label}},
        "toPorts": [{"port": "53", "protocol": "UDP"}],
    }
    spec = {"redirectFrontend": frontend, "redirectBackend": backend}
    return made("cilium.io/v2", "CiliumLocalRedirectPolicy", "kube-system/to-cache", spec=spec)


REDIRECTED = [*SHOP, CILIUM, *cache("0.0.0.0", hostNetwork=False), redirect()]
SERVER = "kube-system/guard"
# Each with what the finding says.
BLOCKED = {
    "no rule": ([*SHOP, egress()], "Deployment shop/web can't look up db"),
    "only TCP": ([*SHOP, egress("{ports: [{port: 53}]}")], "spec.egress[0] in NetworkPolicy shop/guard"),
    "the Service's address": ([*SHOP, egress("{to: [{ipBlock: {cidr: 10.96.0.10/32}}]}")], "to CoreDNS"),
    "the Service's port": ([*coredns(port=1053), *SHOP[3:], egress(f"{{{DNS}}}")], "port 1053"),
    "a label that the namespace lacks": (
        [
            *SHOP,
            made("v1", "Namespace", "kube-system"),
            egress("{to: [{namespaceSelector: {matchLabels: {name: kube-system}}}]}"),
        ],
        "shop/web",
    ),
    "pods, with a cache on the host": ([*SHOP, *cache(), egress(f"{{to: [{{{SYSTEM}}}]}}")], "host's network"),
    "its own upstream": (
        [*coredns(), app(url="https://example.org", dnsPolicy="Default"), egress(f"{{to: [{{{SYSTEM}}}]}}")],
        "198.51.100.53",
    ),
    "the server's ingress": ([*coredns(), policy("", SERVER)], "gets no query"),
    "both ends": ([*SHOP, egress(), policy("ingress: [{from: [{podSelector: {}}]}]", SERVER)], "shop/web"),
    "the cache's TCP": (
        [*SHOP, *cache(), policy("ingress: [{ports: [{port: 53, protocol: UDP}]}]", SERVER)],
        "TCP port 53",
    ),
    "the cache is no pod": (
        [*SHOP, *cache(), policy("ingress: [{from: [{namespaceSelector: {}}]}]", SERVER)],
        "host's network",
    ),
    "the upstreams": ([*SHOP, egress("{ports: [{port: 6443}]}", SERVER)], "198.51.100.53"),
    "the API's Service port": (
        [*SHOP, egress(f"{{{DNS}}}, {{ports: [{{port: 443}}]}}", SERVER)],
        "6443 to the API server",
    ),
    "no namespace": ([*coredns(), app("web", "https://example.org"), egress(key="guard")], "example.org"),
    "Cilium's empty rule": ([*SHOP, cilium("egress: [{}]")], "CiliumNetworkPolicy shop/guard"),
    "Cilium stays in the namespace": (
        [*SHOP, cilium("egress: [{toEndpoints: [{matchLabels: {k8s-app: kube-dns}}]}]")],
        "shop/web",
    ),
    "Cilium's blocks have no pods": ([*SHOP, CILIUM, egress("{to: [{ipBlock: {cidr: 0.0.0.0/0}}]}")], "shop/web"),
    "Cilium's world has no API": ([*SHOP, cilium("egress: [{toEntities: [world]}]", SERVER)], "API server"),
    "the whole cluster": ([*SHOP, cilium("egress: [{toEntities: [world, kube-apiserver]}]", "guard")], "Clusterwide"),
    "a name": ([*coredns(), app(url="https://a.b.example.org"), names("*.example.org", "**.cluster.local")], "refuse"),
    "a search candidate": (
        [*SHOP[:4], app(url="https://db.shop", image="alpine:3.20"), names("*.*.svc.cluster.local")],
        "db.shop.shop.svc",
    ),
    "Cilium isolates all": ([*SHOP, CILIUM, settings(enable_policy="always")], "enable-policy"),
    "a redirect": ([*REDIRECTED, cilium(f"egress: [{{{TO_PODS}}}]")], "to the node cache"),
    "Flannel with Calico": ([*SHOP, FLANNEL, daemon("canal", "calico/node:v3.28.0"), egress()], "shop/web"),
}
OPEN = {
    "a second policy": [*SHOP, egress(), egress(f"{{to: [{{{SYSTEM}}}], {DNS}}}", "shop/dns")],
    "a port's name": [*coredns(port=1053), *SHOP[3:], egress("{ports: [{port: dns, protocol: UDP}, {port: dns-tcp}]}")],
    "all addresses": [*SHOP, egress("{to: [{ipBlock: {cidr: 0.0.0.0/0}}]}")],
    "another namespace": [*SHOP, egress(key="lab/guard")],
    "other pods": [*SHOP, policy("podSelector: {matchLabels: {app: batch}}, policyTypes: [Egress]")],
    "rules of a type that is off": [*SHOP, policy("policyTypes: [Ingress], egress: [{ports: [{port: 80}]}]")],
    "the host's network": [*SHOP[:4], app(hostNetwork=True, dnsPolicy="ClusterFirstWithHostNet"), egress()],
    "the cache's address": [*SHOP, *cache(), egress("{to: [{ipBlock: {cidr: 10.96.0.10/32}}]}")],
    "only the known clients": [
        *SHOP,
        policy("ingress: [{from: [{namespaceSelector: {}, podSelector: {matchLabels: {app: web}}}]}]", SERVER),
    ],
    "all that CoreDNS needs": [*SHOP, egress(f"{{{DNS}}}, {{ports: [{{port: 6443}}]}}", SERVER)],
    "Flannel": [*SHOP, FLANNEL, egress()],
    "kube-router without its firewall": [
        *SHOP,
        daemon("kube-router", "kube-router:v2", "--run-firewall=false"),
        egress(),
    ],
    "Cilium only audits": [*SHOP, CILIUM, settings(policy_audit_mode="true"), egress()],
    "Cilium's ports alone": [*SHOP, cilium("egress: [{toPorts: [{ports: [{port: '53', protocol: ANY}]}]}]")],
    "Cilium's cluster": [*SHOP, cilium("egress: [{toEntities: [cluster]}]")],
    "Cilium's Service": [
        *SHOP,
        cilium("egress: [{toServices: [{k8sService: {serviceName: kube-dns, namespace: kube-system}}]}]"),
    ],
    "Cilium beside a NetworkPolicy": [*SHOP, egress(), cilium(f"egress: [{{{TO_PODS}}}]")],
    "no default deny": [
        *SHOP,
        cilium("enableDefaultDeny: {egress: false}, egressDeny: [{toCIDR: [169.254.169.254/32]}]"),
    ],
    "every name": [*SHOP, names("*")],
    "the cluster's names": [*SHOP, names("**.cluster.local")],
    "a redirect": [*REDIRECTED, cilium(f"egress: [{{{TO_PODS.replace('kube-dns', 'node-local-dns')}}}]")],
}
CALICO = made("projectcalico.org/v3", "GlobalNetworkPolicy", "dns", spec={"egress": [{"action": "Allow"}]})
DOUBTED = {
    "a namespace that was not read": (
        [egress("{to: [{namespaceSelector: {matchLabels: {name: kube-system}}}]}")],
        "not read",
    ),
    "another kind may allow it": ([egress(), CALICO], "GlobalNetworkPolicy"),
    "one with no namespace may allow it": ([egress(), egress("{}", "dns")], "may"),
    "two versions": ([egress(), egress("{}")], "shop/guard"),
    "a misspelt key": ([egress("{port: [{port: 53}]}")], "unknown key 'port'"),
    "a misspelt type": ([policy("policyTypes: [egress]")], "unknown value 'egress'"),
    "no CIDR": ([egress("{to: [{ipBlock: {cidr: 10.0.0.0/33}}]}")], "not a CIDR"),
    "no list": ([policy("egress: {to: []}")], "spec.egress"),
    "a placeholder": ([egress("{to: [{ipBlock: {cidr: '${PODS}'}}]}")], "not read"),
    "a redirect to other pods": ([redirect("other")], "another way"),
}


@pytest.mark.parametrize("name", BLOCKED)
def test_a_block_is_an_error_and_the_proposed_policy_lifts_it(tmp_path, name):
    objects, says = BLOCKED[name]
    run = audit(tmp_path / "before", objects, nodes=2)
    severities, text = told(run, "dns-blocked")
    assert set(severities) == {"error"} and says in text, run.log
    assert run.codes() == ["dns-blocked"]
    proposed = [text for path, text in run.outputs.items() if path.startswith("changes/allow-dns")]
    after = audit(tmp_path / "after", [*objects, *proposed], nodes=2)
    assert proposed and after.report["verdict"] == "clean" and not told(after, "dns-blocked")[0], after.log


@pytest.mark.parametrize("name", OPEN)
def test_policies_that_let_dns_through_leave_the_verdict_clean(tmp_path, name):
    run = audit(tmp_path, OPEN[name], nodes=2)
    assert run.report["verdict"] == "clean" and not told(run, "dns-blocked")[0], run.log


@pytest.mark.parametrize("name", DOUBTED)
def test_what_can_not_be_told_is_neither_an_error_nor_clean(tmp_path, name):
    objects, says = DOUBTED[name]
    run = audit(tmp_path, [*SHOP, *objects])
    assert run.report["verdict"] == "incomplete" and says in told(run, "not-inspected")[1], run.log
    assert "not-judged" in {entry["state"] for entry in run.report["coverage"]}


def test_the_proposal_opens_dns_for_the_blocked_pods_alone(tmp_path):
    (proposed,) = yaml.safe_load_all(audit(tmp_path, [*SHOP, egress()]).outputs["changes/allow-dns-shop-guard.yaml"])
    wanted = egress(f"{{to: [{{{SYSTEM}, podSelector: {{matchLabels: {{k8s-app: kube-dns}}}}}}], {DNS}}}")["spec"]
    assert proposed["spec"] == {**wanted, "podSelector": {"matchLabels": {"app": "web"}}}


def test_workloads_under_one_policy_share_a_finding_and_are_accepted_singly(tmp_path):
    objects = [*SHOP, app("shop/api"), app("shop/quiet", ""), egress()]
    run = audit(tmp_path / "all", objects)
    assert told(run, "dns-blocked")[0] == ["error", "warning"]
    assert run.outputs["changes/allow-dns-shop-guard.yaml"].count("kind: NetworkPolicy") == 3
    run = audit(tmp_path / "some", objects, noloop_accept=[{"code": "dns-blocked", "subject": "shop/api"}])
    assert not run.passed and "allow-dns-api" not in run.outputs["changes/allow-dns-shop-guard.yaml"]


@pytest.mark.parametrize(
    ("image", "severities"), [("alpine:3.20", ["error"]), ("web:1", ["warning"]), ("debian:12", [])]
)
def test_a_refused_search_candidate_stops_only_musl(tmp_path, image, severities):
    run = audit(tmp_path, [*coredns(), app(url="https://api.example.org", image=image), names("*.example.org")])
    assert [finding["severity"] for finding in run.report["findings"]] == severities, run.log
    assert ("musl" in told(run, "dns-blocked")[1]) == (image == "web:1")


@pytest.mark.parametrize(
    ("files", "severities"),
    [
        ({}, ["error"]),
        ({"/etc/rancher/k3s/config.yaml": "disable-network-policy: true\n"}, []),
        ({"/etc/systemd/system/k3s.service": "[Service]\nExecStart=/bin/k3s server --disable-network-policy\n"}, []),
    ],
)
def test_k3s_enforces_policies_itself_unless_that_is_switched_off(tmp_path, files, severities):
    manifests = [{"text": yaml.safe_dump_all([app(url="https://example.org"), egress()])}]
    fleet = Fleet(
        tmp_path, {"hosts": {"cp1": {"is": ["debian", "plain", "k3s"], "files": files}}, "manifests": manifests}
    )
    assert told(product.audit(fleet.inputs()), "dns-blocked")[0] == severities


def test_an_api_server_elsewhere_is_not_taken_for_the_clusters(tmp_path):
    elsewhere = coredns(COREFILE.replace("local", "local {\n endpoint http://192.0.2.9:80\n }"))
    run = audit(tmp_path, [*elsewhere, egress(f"{{{DNS}}}", SERVER)])
    assert run.passed and "where that traffic arrives" in told(run, "not-inspected")[1]


UDP = "{ports: [{port: 53, protocol: UDP}]}"
TO_API = "{ports: [{port: 6443}]}"
TWO_UPSTREAMS = [*coredns(COREFILE.replace("/etc/resolv.conf", "198.51.100.53 203.0.113.53")), *SHOP[3:]]


@pytest.mark.parametrize(
    ("objects", "says"),
    [
        ([*SHOP, app("shop/api", image="alpine:3.20"), egress(UDP)], "none allows TCP"),
        ([*SHOP, policy(f"ingress: [{UDP}]", SERVER)], "none allows TCP"),
        ([*SHOP, egress(f"{TO_API}, {UDP}", SERVER)], "none allows TCP"),
        ([*SHOP, egress(UDP), egress("{ports: [{port: 53}]}", "shop/tcp")], None),
        ([*SHOP, egress(UDP), CALICO], None),
        ([*TWO_UPSTREAMS, egress(TO_API + ", {to: [{ipBlock: {cidr: 198.51.100.0/24}}]}", SERVER)], "203.0.113.53"),
        ([*TWO_UPSTREAMS, egress(f"{TO_API}, {{{DNS}}}", SERVER)], None),
    ],
)
def test_a_block_of_tcp_or_of_one_upstream_is_one_warning(tmp_path, objects, says):
    run = audit(tmp_path, objects, nodes=2)
    severities, text = told(run, "dns-blocked")
    assert severities == (["warning"] if says else []) and (says or "") in text, run.log


def test_a_denying_rule_gets_no_proposal(tmp_path):
    run = audit(tmp_path, [*SHOP, cilium("egress: [{toEntities: [all]}], egressDeny: [{toEntities: [cluster]}]")])
    assert "spec.egressDeny[0]" in told(run, "dns-blocked")[1] and not any("changes/" in path for path in run.outputs)


@pytest.mark.parametrize(
    "objects",
    [[*coredns(), egress()], [*SHOP, *cache(), policy("ingress: [{from: [{namespaceSelector: {}}]}]", SERVER)]],
    ids=["no workload is given", "the cache on the only node"],
)
def test_a_block_that_strikes_nobody_yet_is_a_warning(tmp_path, objects):
    assert told(audit(tmp_path, objects), "dns-blocked")[0] == ["warning"]


@pytest.mark.parametrize("is_built", [False, True])
def test_the_finding_points_at_the_rule(tmp_path, is_built):
    text = """\
        apiVersion: networking.k8s.io/v1
        kind: NetworkPolicy
        metadata: {name: guard, namespace: shop}
        spec:
          podSelector: {}
          egress:
            - ports: [{port: 443}]
            - to: [{podSelector: {}}]
              ports: [{port: 53, protocol: UDP}]
        """
    kustomization = {"manifests/kustomization.yaml": "resources: [0.yaml, 1.yaml]\n"} if is_built else {}
    manifests = [{"text": textwrap.dedent(text)}, {"text": yaml.safe_dump_all(SHOP)}]
    fleet = Fleet(tmp_path, {"manifests": manifests, "files": kustomization})
    report = product.audit(product.gather([], {"noloop_manifests": [str(fleet.folder / "manifests")]})).report
    (finding,) = (finding for finding in report["findings"] if finding["code"] == "dns-blocked")
    assert finding["locations"][0]["line"] == 8


def test_a_policy_hides_no_loop_and_holds_up_no_repair(tmp_path):
    looping = coredns(COREFILE.replace("/etc/resolv.conf", "127.0.0.1 198.51.100.53"))
    run = audit(tmp_path, [], live=[*looping, *SHOP[3:], egress(), egress(key="default/guard")])
    assert run.codes() == ["dns-blocked", "forward-loop"] and not run.report["refused"]
    assert "NetworkPolicy" not in json.dumps(run.report["plan"])


@pytest.mark.parametrize(("client", "end"), [("shop/web", "timeout"), ("shop/", "timeout"), ("pod", "service")])
def test_explain_shows_the_policy_as_a_hop(tmp_path, client, end):
    found = inputs(tmp_path, [*SHOP, egress(), egress(f"{{{DNS}}}", "default/guard")])
    paths = json.loads(product.explain(found, "db.shop.svc.cluster.local.", client).outputs["explain.json"])["paths"]
    now = [path for path in paths if path["moment"] == "now"]
    assert [path["end"] for path in now] == [end] and "/guard" in json.dumps(now[0]["steps"])


def test_what_a_live_read_keeps_is_enough_and_holds_no_secret(tmp_path):
    web = app(url="postgres://web:SECRET-db@db:5432/shop?token=SECRET-token")
    served = [
        *SHOP[:4],
        clients.client(web),
        *found_in(policy("podSelector: {matchLabels: {app: web}}, policyTypes: [Egress]")),
    ]
    assert "SECRET-" not in json.dumps(served)
    assert told(audit(tmp_path, [], live=served), "dns-blocked")[0] == ["error"]


@pytest.mark.parametrize("nodes", [0, 1])
@pytest.mark.parametrize(
    ("host", "more", "severities"),
    [
        ("db", [], ["error"]),
        ("db", ["db.shop.svc.cluster.local"], []),
        ("db.shop", ["db.shop.svc.cluster.local"], ["error"]),
        ("db.shop", ["**.cluster.local"], []),
    ],
)
def test_a_rule_for_a_short_name_does_not_allow_what_the_search_list_makes_of_it(
    tmp_path, host, more, severities, nodes
):
    run = audit(tmp_path, [*SHOP[:4], app(url=f"https://{host}"), names(host, *more)], nodes)
    found, text = told(run, "dns-blocked")
    assert found == severities and ("changes/" in text) == bool(severities), run.log


def test_a_workload_needs_the_names_that_are_expected_from_it(tmp_path):
    expected = [{"name": "db.shop", "from": "shop/web"}]
    run = audit(tmp_path, [*SHOP[:4], app(url=""), names("*.example.org")], noloop_expect=expected)
    severities, text = told(run, "dns-blocked")
    assert severities == ["error"] and "noloop_expect" in text and "changes/" in text, run.log
