"""Inventories that leave the defaults, and later runs, on Kubespray's own playbooks."""

import pytest

from tests.kubespray import pods
from tests.kubespray.site import Site
from tests.kubespray.test_install import OTHER_SITE, assert_predicted, decisions, two_sites

DUAL = {"enable_nodelocaldns": False, "dns_mode": "coredns_dual", "nameservers": [OTHER_SITE]}
MANUAL = {"enable_nodelocaldns": False, "dns_mode": "manual", "manual_dns_server": "10.233.0.9"}
PREDICTED = {
    "dual": {
        **DUAL,
        "kube_service_addresses": "172.30.0.0/16",
        "kubelet_custom_flags": ["--resolv-conf=/etc/resolv.conf"],
    },
    "manual": {**MANUAL, "disable_host_nameservers": True, "kube_resolv_conf": "/etc/hosts"},
}
KUBELET_FILES = ("/etc/kubernetes/kubelet.env", "/etc/kubernetes/kubelet-config.yaml")


@pytest.mark.parametrize("case", PREDICTED)
def test_the_prediction_follows_the_inventory(lab, case):
    site = Site(lab, two_sites(lab), PREDICTED[case])
    report = site.audit()
    site.install(None)
    assert_predicted(site, report)


def test_after_we_cure_a_running_cluster_kubespray_changes_no_kubelet_file(lab):
    site = Site(lab, two_sites(lab), {"kubelet_custom_flags": ["--v=2"]})
    before = site.audit()
    site.install(None)
    site.playbook("noloop.dns.cluster", "-e", "noloop_settle_seconds=0")
    assert decisions(site.ansible.report()) == decisions(before)
    cured = [host.read(path) for host in site.hosts for path in KUBELET_FILES]
    site.install("command-line")
    assert [host.read(path) for host in site.hosts for path in KUBELET_FILES] == cured
    assert [pods.verdict(site, host) for host in site.hosts] == ["resolves", "resolves"]


def test_an_air_gap_answers_at_once_and_forwards_nothing(lab):
    host = lab.host("alone")
    host.write("/etc/resolv.conf", "options ndots:1\n")
    site = Site(lab, [host], {"noloop_air_gapped": True, "ignore_assert_errors": True})
    site.install("command-line")
    with pods.running(site, host) as servers:
        for server in servers:
            statuses = [pods.status(servers, server, name) for name in ("a.outside.test", ".")]
            assert statuses == ["SERVFAIL", "REFUSED"]
        assert [pods.received(server) for server in servers] == [2, 2]


def test_a_name_under_the_cluster_domain_is_freed(lab):
    variables = {"dns_domain": "outside.test", "apiserver_loadbalancer_domain_name": "lb.outside.test"}
    site = Site(lab, [lab.host("cp")], {**variables, "noloop_unshadow": True})
    site.install("command-line")
    with pods.running(site, site.hosts[0]) as servers:
        for server in servers:
            assert pods.status(servers, server, "lb.outside.test") == "NOERROR"
            assert pods.status(servers, server, "other.outside.test") != "NOERROR"


def test_nodes_behind_a_bastion_are_reached_as_kubespray_reaches_them(lab):
    bastion, node = lab.hosts(["bastion", "cp"])
    site = Site(lab, [node])
    site.inventory.write_text(f"{site.inventory.read_text()}[bastion]\nbastion ansible_host={bastion.address}\n")
    lab.ip(lab.hub, f"route add unreachable {node.address}/32")
    assert list(site.audit()["nodes"]) == ["cp"]
