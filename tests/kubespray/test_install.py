"""Kubespray's own cluster.yml and sample inventory: DNS loops without us, and resolves by each way in."""

import pytest

from tests.kubespray import pods, stand_ins
from tests.kubespray.site import Site, kubelet_file, nameservers
from tests.lab.network import HUB_ADDRESS
from tests.lab.nodes import boot

OTHER_SITE = "198.18.0.2"
_WITHOUT_LINK_DNS = {
    "global-dns": {"/etc/systemd/resolved.conf": f"[Resolve]\nDNS={HUB_ADDRESS}\n"},
    "foreign-file": {"/etc/resolv.conf": f"nameserver {HUB_ADDRESS}\n"},
}


def one_site(lab):
    """Light hosts with a plain file, which agree on their upstream."""
    hosts = lab.hosts(["plain", "dhclient"])
    hosts[1].seed(stand_ins.DHCLIENT)
    return hosts


def two_sites(lab):
    """Each node needs a file of its own, and on Ubuntu no inventory can set kube_resolv_conf."""
    lab.upstream(pods.RECORDS, OTHER_SITE)
    hosts = lab.hosts(["plain", "ubuntu"])
    hosts[1].seed({**stand_ins.UBUNTU, "/etc/resolv.conf": f"nameserver {OTHER_SITE}\n"})
    return hosts


def daemons(lab):
    """Hosts with systemd, whose real daemons write the resolver files."""
    flavours = {name: name for name in ("resolved", "nm", "nm-dnsmasq", "nm-resolved")}
    flavours |= {"global-dns": "resolved", "foreign-file": "resolved"}
    hosts = {name: boot(lab, name, flavour) for name, flavour in flavours.items()}
    for name in ("resolved", "foreign-file"):
        hosts[name].seed(stand_ins.UBUNTU)
    for name, files in _WITHOUT_LINK_DNS.items():
        hosts[name].seed(files)
        hosts[name].sh("sed -i /^DNS=/d /etc/systemd/network/eth0.network; systemctl restart systemd-networkd")
        hosts[name].sh("systemctl restart systemd-resolved")
    return list(hosts.values())


def written(host):
    path = kubelet_file(host)
    return {
        "resolv_conf": path,
        "nameservers": nameservers(host, path),
        "host_nameservers": nameservers(host, "/etc/resolv.conf"),
    }


def assert_predicted(site, report):
    real = {host.name: written(host) for host in site.hosts}
    assert {name: {key: report["nodes"][name]["installed"][key] for key in real[name]} for name in real} == real


def decisions(report):
    hosts = report["plan"]["hosts"]
    return report["plan"]["kubespray"], {name: (one["resolv_conf"], one["kubespray"]) for name, one in hosts.items()}


@pytest.mark.parametrize("fleet", [two_sites, daemons])
def test_without_us_it_loops_as_predicted(lab, fleet):
    site = Site(lab, fleet(lab))
    report = site.audit()
    site.install(None)
    assert_predicted(site, report)
    assert [site.corefile("coredns"), site.corefile("nodelocaldns")] == [
        site.output(name).replace(f"forward . {HUB_ADDRESS}", "forward . /etc/resolv.conf")
        for name in ("Corefile", "Corefile.nodelocal")
    ]
    for host in site.hosts:
        assert pods.verdict(site, host) == ("no file" if host.name == "ubuntu" else "loops"), host.name
    assert {host for one in report["findings"] if one["severity"] == "error" for host in one["hosts"]} == {
        host.name for host in site.hosts
    }


@pytest.mark.parametrize(
    ("fleet", "way"),
    [
        (one_site, "export"),
        (one_site, "command-line"),
        (two_sites, "export"),
        (two_sites, "import"),
        (two_sites, "collection"),
        (daemons, "command-line"),
    ],
)
def test_with_us_it_resolves(lab, fleet, way):
    site = Site(lab, fleet(lab))
    site.install(way)
    report = site.ansible.report()
    assert site.corefile("coredns") == site.output("Corefile")
    assert site.corefile("nodelocaldns") == site.output("Corefile.nodelocal")
    for host in site.hosts:
        assert kubelet_file(host) == report["plan"]["hosts"][host.name]["resolv_conf"]
        assert host.run("getent", "hosts", "cold.outside.test").stdout.split()[0] == pods.ANSWER  # with no pod up
        assert pods.verdict(site, host) == "resolves", host.name
    assert decisions(site.audit()) == decisions(report)
