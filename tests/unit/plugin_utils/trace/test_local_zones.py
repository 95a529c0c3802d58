"""From a resolver's own files to its reply."""

import pytest

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.trace.clients.client import NODE, POD
from plugins.plugin_utils.trace.trace import trace
from tests.cases.fleet import Fleet

COREFILE = ".:53 {\nkubernetes cluster.local\nforward . 198.51.100.53\n}\n"
PRIVATE = "4.3.2.10.in-addr.arpa"
NAS = 'local-data: "NAS.lan. 60 IN A 192.0.2.80"'


def dnsmasq(text):
    return {"/run/dnsmasq/dnsmasq.pid": "1\n", "/etc/dnsmasq.conf": f"server=198.51.100.53\n{text}\n"}


def unbound(text):
    config = f"forward-zone:\n name: .\n forward-addr: 198.51.100.53\nserver:\n{text}\n"
    return {"/run/unbound.pid": "1\n", "/etc/unbound/unbound.conf": config}


@pytest.mark.parametrize(
    ("files", "question", "reply"),
    [
        (dnsmasq("local=/lan/"), "nas.lan A", "nxdomain"),
        (dnsmasq("address=/lan/"), "nas.lan A", "nxdomain"),
        (dnsmasq("local=/lan/\ndhcp-range=10.0.0.5,10.0.0.9"), "nas.lan A", "unknown"),
        (dnsmasq("local=/lan/\naddn-hosts=/etc/more"), "nas.lan A", "unknown"),
        (dnsmasq("address=/lan/192.0.2.80\naddress=/lan/fd00::80"), "a.nas.lan AAAA", "static fd00::80"),
        (dnsmasq("address=/lan/192.0.2.80"), "nas.lan MX", "unknown"),
        (dnsmasq("address=/ads.example/#"), "ads.example A", "static 0.0.0.0"),
        (dnsmasq("address=/#/192.0.2.80"), "example.com A", "static 192.0.2.80"),
        (dnsmasq("address=/#/192.0.2.80"), "example.com MX", "upstream"),
        (dnsmasq("address=/#/192.0.2.80\nserver=/lan/198.51.100.54"), "nas.lan A", "upstream"),
        (dnsmasq("address=/lan/192.0.2.80\nserver=/lan/198.51.100.54"), "nas.lan A", "static 192.0.2.80"),
        (dnsmasq("local=/#/"), "example.com A", "upstream"),
        (dnsmasq("bogus-priv"), f"{PRIVATE} PTR", "nxdomain"),
        (dnsmasq("bogus-priv"), f"{PRIVATE} TXT", "unknown"),
        (dnsmasq("bogus-priv\nserver=/in-addr.arpa/198.51.100.54"), f"{PRIVATE} PTR", "upstream"),
        (unbound(""), "app.test A", "nxdomain"),
        (unbound(""), f"{PRIVATE} PTR", "nxdomain"),
        (unbound(""), "app.localhost A", "unknown"),
        (unbound('local-data-ptr: "10.2.3.4 nas.lan"'), f"{PRIVATE} PTR", "static"),
        (unbound(f"local-zone: lan static\n{NAS}"), "nas.lan A", "static 192.0.2.80"),
        (unbound(f"local-zone: lan static\n{NAS}"), "a.nas.lan A", "nxdomain"),
        (unbound(f"local-zone: nas.lan redirect\n{NAS}"), "a.nas.lan A", "static 192.0.2.80"),
        (unbound(f"local-zone: lan refuse\n{NAS}"), "other.lan A", "servfail"),
        (unbound(f"local-zone: lan refuse\n{NAS}"), "nas.lan AAAA", "servfail"),
        (unbound(f"local-zone: lan always_refuse\n{NAS}"), "nas.lan A", "servfail"),
        (unbound("local-zone: lan deny"), "nas.lan A", "timeout"),
        (unbound('local-zone: lan static\nlocal-data: "nas.lan CNAME example.com"'), "nas.lan A", "unknown"),
        (unbound("local-zone: lan static\nview:\n name: office"), "nas.lan A", "unknown"),
    ],
)
def test_a_resolvers_reply_in_its_own_zone(tmp_path, files, question, reply):
    node = {
        "is": ["debian", "plain", "kubeadm"],
        "cluster_dns": "10.96.0.10",
        "files": {"/etc/resolv.conf": "nameserver 127.0.0.1\n", **files},
    }
    case = {"hosts": {"cp1": node}, "manifests": [{"object": "coredns", "corefile": COREFILE}]}
    topology = pipeline.run(Fleet(tmp_path, case).inputs()).planning.found.now
    name, record_type = question.split()
    assert [" ".join([path.end, *path.addresses]) for path in trace(topology, NODE, f"{name}.", record_type)] == [reply]


@pytest.mark.parametrize(
    ("target", "local_zone"),
    [
        ("db.data.svc.cluster.local", ""),
        ("www.nas.lan", f"local-zone: nas.lan redirect\n{NAS}"),
        ("nas.lan", "local-zone: lan refuse"),
    ],
)
def test_unbound_looks_up_the_target_of_an_alias_itself_and_past_its_local_zones(tmp_path, target, local_zone):
    zone = f"{local_zone}\nforward-zone:\n name: shop.svc.cluster.local\n forward-addr: 10.96.0.10"
    files = {"/etc/resolv.conf": "nameserver 127.0.0.1\n", **unbound(zone)}
    node = {"is": ["debian", "plain", "kubeadm"], "cluster_dns": "10.96.0.10", "files": files}
    alias = {"type": "ExternalName", "externalName": target}
    manifests = [
        {"object": "coredns", "corefile": COREFILE},
        {"object": "service", "name": "db", "namespace": "data", "cluster_ip": "10.96.0.50"},
        {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "db", "namespace": "shop"}, "spec": alias},
    ]
    topology = pipeline.run(
        Fleet(tmp_path, {"hosts": {"cp1": node}, "manifests": manifests}).inputs()
    ).planning.found.now
    assert [path.end for path in trace(topology, NODE, "db.shop.svc.cluster.local.", "A")] == ["upstream"]


@pytest.mark.parametrize(
    ("files", "plugin", "code"),
    [
        (unbound("interface: 0.0.0.0\nlocal-zone: . refuse"), "kubernetes cluster.local", "name-unresolved"),
        (unbound("interface: 0.0.0.0\nlocal-zone: local deny"), "", "corefile-broken"),
        (unbound("interface: 0.0.0.0\nlocal-zone: local static"), "", "corefile-broken"),
        (dnsmasq("address=/#/192.0.2.80"), "kubernetes cluster.local", "name-unresolved"),
    ],
)
def test_a_name_that_a_nodes_resolver_keeps_from_pods_is_an_error(tmp_path, files, plugin, code):
    node = {"is": ["debian", "plain", "kubeadm"], "cluster_dns": "10.96.0.10", "files": files}
    corefile = f".:53 {{\n{plugin}\nforward . 192.0.2.11\n}}\n"
    case = {"hosts": {"cp1": node}, "manifests": [{"object": "coredns", "corefile": corefile}]}
    findings = pipeline.run(Fleet(tmp_path, case).inputs()).findings
    assert [(one.severity, one.code) for one in findings] == [("error", code)]


@pytest.mark.parametrize(("zone", "ends"), [("lan static", {"nxdomain", "servfail"}), ("lan refuse", {"servfail"})])
def test_a_resolvers_own_reply_may_be_passed_on_to_a_forward_that_does_not_take_the_name(tmp_path, zone, ends):
    node = {"is": ["debian", "plain", "kubeadm"], "files": unbound(f"interface: 0.0.0.0\nlocal-zone: {zone}")}
    lines = "kubernetes cluster.local\nforward . 192.0.2.11 {\nnext NXDOMAIN\n}\nforward lab.example 198.51.100.53"
    manifests = [{"object": "coredns", "corefile": f".:53 {{\n{lines}\n}}\n"}]
    topology = pipeline.run(
        Fleet(tmp_path, {"hosts": {"cp1": node}, "manifests": manifests}).inputs()
    ).planning.found.now
    assert {path.end for path in trace(topology, POD, "nas.lan.", "A")} == ends
