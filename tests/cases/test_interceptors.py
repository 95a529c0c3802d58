"""Whatever can touch DNS is evaluated or named as not-judged, and nothing else disturbs a clean verdict."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from plugins.module_utils.dns.interceptors import KINDS
from plugins.module_utils.kube.interceptors import found_in
from plugins.plugin_utils.model.inputs import LiveInput
from tests.cases import product
from tests.cases.fleet import Fleet

HEALTHY = {"cp1": {"is": ["debian", "plain", "kubeadm"]}}
COREFILE = ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"
PODS = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: coredns, namespace: kube-system}
spec:
  template:
    metadata: {labels: {k8s-app: kube-dns}}
    spec: {dnsPolicy: Default, containers: [{name: coredns, image: "coredns/coredns:1.11.3"}]}
"""
CLUSTER = [{"object": "coredns", "corefile": COREFILE}, {"text": PODS}]
K8S, CILIUM = "networking.k8s.io/v1 NetworkPolicy", "cilium.io/v2 CiliumNetworkPolicy"
CLUSTERWIDE, ADMIN = "cilium.io/v2 CiliumClusterwideNetworkPolicy", "policy.networking.k8s.io/v1 AdminNetworkPolicy"
CALICO, ANTREA = "projectcalico.org/v3 GlobalNetworkPolicy", "crd.antrea.io/v1beta1 ClusterNetworkPolicy"
KYVERNO, FLUX = "kyverno.io/v1 ClusterPolicy", "kustomize.toolkit.fluxcd.io/v1 Kustomization"
IN_SHOP = "{matchLabels: {kubernetes.io/metadata.name: shop}}"
CAN_TOUCH = [
    (K8S, "x", "{podSelector: {matchExpressions: [{key: k8s-app, operator: Exists}]}}"),
    (CLUSTERWIDE, "x", "{nodeSelector: {}, ingress: [{}]}"),
    (ADMIN, "x", "{subject: {namespaces: {matchLabels: {team: a}}}, ingress: [{action: Deny}]}"),
    (CALICO, "x", "{selector: \"app == 'web'\", types: [Egress]}"),
    (CALICO, "x", "{selector: \"app == 'web' || has(k8s-app)\", types: [Ingress]}"),
    (ANTREA, "x", "{appliedTo: [{namespaceSelector: {}}], egress: [{action: Drop}]}"),
    ("k8s.ovn.org/v1 EgressFirewall", "shop/x", "{egress: [{type: Deny}]}"),
    ("kubeovn.io/v1 Subnet", "x", "{acls: [{action: drop}]}"),
    ("cilium.io/v2 CiliumLocalRedirectPolicy", "shop/x", "{redirectBackend: {toPorts: [{port: '53'}]}}"),
    ("networking.istio.io/v1beta1 ProxyConfig", "shop/x", "{environmentVariables: {ISTIO_META_DNS_CAPTURE: 'true'}}"),
    ("operator.openshift.io/v1 DNS", "x", "{servers: [{zones: [lab.example], forwardPlugin: {}}]}"),
    ("kuma.io/v1alpha1 Mesh", "x", "{}"),
    (KYVERNO, "x", "{rules: [{mutate: {patchStrategicMerge: {spec: {dnsConfig: {searches: [SECRET-a]}}}}}]}"),
    ("mutations.gatekeeper.sh/v1 Assign", "x", "{location: spec.dnsPolicy}"),
    (FLUX, "flux-system/x", "{patches: [{target: {name: coredns}, patch: '[{op: remove, path: /data}]'}]}"),
]
CAN_NOT = [
    (CILIUM, "shop/x", "{endpointSelector: {}, ingress: [{toPorts: [{rules: {http: [{headers: [SECRET-a]}]}}]}]}"),
    (CLUSTERWIDE, "x", "{endpointSelector: {matchLabels: {io.kubernetes.pod.namespace: shop}}, ingress: [{}]}"),
    (ADMIN, "x", f"{{subject: {{namespaces: {IN_SHOP}}}, ingress: [{{action: Deny}}]}}"),
    (CALICO, "x", "{selector: \"app == 'web'\", types: [Ingress]}"),
    (ANTREA, "x", f"{{appliedTo: [{{namespaceSelector: {IN_SHOP}}}], ingress: [{{action: Drop}}]}}"),
    ("kubeovn.io/v1 Subnet", "x", "{cidrBlock: 10.16.0.0/16, private: false}"),
    ("cilium.io/v2 CiliumLocalRedirectPolicy", "shop/x", "{redirectBackend: {toPorts: [{port: '8053'}]}}"),
    ("networking.istio.io/v1beta1 ProxyConfig", "shop/x", "{environmentVariables: {ISTIO_META_DNS_CAPTURE: 'false'}}"),
    (KYVERNO, "x", "{rules: [{validate: {pattern: {spec: {dnsPolicy: ClusterFirst}}}}]}"),
    (FLUX, "flux-system/x", "{path: apps/coredns, patches: [{target: {name: web}}]}"),
    ("operator.openshift.io/v1 DNS", "x", "{upstreamResolvers: {upstreams: [{type: SystemResolvConf}]}}"),
    ("compute.example.com/v1 NetworkPolicy", "x", "{egress: [{}]}"),
]


def made(kind, key, spec):
    (version, kind), (namespace, _, name) = kind.split(), key.rpartition("/")
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, "spec": yaml.safe_load(spec)}


def audit(folder, *objects, hosts=HEALTHY, live=None, **variables):
    inputs = Fleet(folder, {"hosts": hosts, "manifests": [*CLUSTER, *objects], "vars": variables}).inputs()
    return product.audit(replace(inputs, live=None if live is None else LiveInput(live))).report


def unchecked(report):
    return [Path(entry["subject"]).name for entry in report["coverage"] if entry["state"] == "not-judged"]


@pytest.mark.parametrize("row", CAN_TOUCH + CAN_NOT)
def test_an_object_counts_only_if_it_can_touch_dns(tmp_path, row):
    report = audit(tmp_path / "files", made(*row))
    assert (report["verdict"], unchecked(report)) == (
        ("incomplete", ["x", "2.yaml"]) if row in CAN_TOUCH else ("clean", [])
    )
    live = audit(tmp_path / "live", live=(served := list(found_in(made(*row)))))
    assert unchecked(live) == unchecked(report)[:1]
    assert "SECRET-" not in json.dumps(served)


def test_the_operator_accepts_one_by_its_id_or_all_of_a_kind(tmp_path):
    policies = [made("projectcalico.org/v3 NetworkPolicy", key, "{types: [Egress]}") for key in ("a/x", "b/x")]
    first, _ = audit(tmp_path / "a", *policies)["findings"]
    assert first["locations"]
    assert audit(tmp_path / "b", *policies, noloop_accept=[first["id"]])["verdict"] == "incomplete"
    report = audit(tmp_path / "c", *policies, noloop_accept=[{"code": "not-inspected", "subject": "NetworkPolicy"}])
    assert (report["verdict"], unchecked(report)[:2]) == ("clean", ["x", "x"])


def test_a_harmless_namesake_hides_no_policy(tmp_path):
    policies = made(K8S, "x", "{policyTypes: [Egress]}"), made(K8S, "x", "{ingress: [{}], egress: [{}]}")
    assert audit(tmp_path, *policies)["verdict"] == "incomplete"


@pytest.mark.parametrize(
    ("layers", "servers", "files", "named"),
    [
        (["plain"], ["100.100.100.100"], [], ["100.100.100.100"]),
        (["plain"], ["100.92.255.254"], ["/run/netbird.sock"], ["100.92.255.254"]),
        (["dnsmasq"], ["/consul/127.0.0.1#8600", "198.51.100.53"], [], ["127.0.0.1:8600"]),
        (["plain"], ["127.0.2.1"], [], ["127.0.2.1:53"]),
        (["dnsmasq"], ["127.0.2.2"], [], ["127.0.2.2"]),
        (["plain"], ["100.100.2.136"], [], []),  # a cloud's resolver in the same range as the VPNs
        (["plain"], ["198.51.100.53"], ["/run/netbird.sock"], []),
    ],
)
def test_a_daemon_on_a_node_counts_if_it_is_asked(tmp_path, layers, servers, files, named):
    host = {"is": ["debian", *layers, "kubeadm"], "dns": servers, "files": dict.fromkeys(files, "")}
    assert unchecked(audit(tmp_path, hosts={"cp1": host})) == named


@pytest.mark.parametrize(
    ("spec", "verdict"),
    [
        ("{replicas: 3}", "clean"),
        ("{template: {spec: {containers: [{name: coredns, resources: {limits: {memory: 1Gi}}}]}}}", "clean"),
        ("{template: {spec: {containers: [{name: coredns, image: 'coredns/coredns:1.12.0'}]}}}", "incomplete"),
        ("{template: {spec: {dnsPolicy: ClusterFirst}}}", "incomplete"),
        ("{replicas: 0}", "incomplete"),
    ],
)
@pytest.mark.parametrize("name", ["coredns", "node-local-dns", "openstack-cloud-controller-manager", "calico-node"])
def test_a_part_of_a_workload_gives_no_error(tmp_path, name, spec, verdict):
    assert audit(tmp_path, made("apps/v1 Deployment", f"kube-system/{name}", spec))["verdict"] == verdict


def test_the_shipped_role_may_list_each_kind():
    documents = yaml.safe_load_all((Path(__file__).parents[2] / "deploy/audit-role.yaml").read_text())
    rules = next(document["rules"] for document in documents if document["kind"] == "ClusterRole")
    rules = [rule for rule in rules if "list" in rule["verbs"]]
    allowed = {(group, resource) for rule in rules for group in rule["apiGroups"] for resource in rule["resources"]}
    assert {(group, row.resource) for row in KINDS if row.resource for group in row.groups} - allowed == set()
