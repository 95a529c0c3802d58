"""The files that each manager writes on Debian 12, and chains of managers."""

import pytest

from plugins.module_utils.node.collect import real_upstreams

LEASE = "search lab.test\nnameserver 198.18.0.1\n"
STUB = "search lab.test\nnameserver 127.0.0.1\n"
UPLINK = "/run/systemd/resolve/resolv.conf"
NO_STUB = "/run/NetworkManager/no-stub-resolv.conf"
FORWARDS = "/etc/unbound/unbound.conf.d/resolvconf_resolvers.conf"
INSTALLED = {
    "/etc/dnsmasq.conf": "server=203.0.113.1\n",
    "/etc/unbound/unbound.conf": 'include-toplevel: "/etc/unbound/unbound.conf.d/*.conf"\n',
    "/etc/unbound/unbound.conf.d/lab.conf": 'server:\n  local-zone: "test." nodefault\n',
}
RESOLVED = {
    "/etc/resolv.conf": "-> ../run/systemd/resolve/stub-resolv.conf",
    "/run/systemd/resolve/stub-resolv.conf": "nameserver 127.0.0.53\nsearch lab.test\n",
    UPLINK: LEASE,
}
NM = {"/etc/resolv.conf": LEASE, "/run/NetworkManager/resolv.conf": LEASE, NO_STUB: LEASE}
NM_DNSMASQ = {**NM, "/etc/resolv.conf": STUB, "/run/NetworkManager/dnsmasq.pid": "133\n"}
RESOLVCONF = {
    "/etc/resolv.conf": "-> ../run/resolvconf/resolv.conf",
    "/run/resolvconf/resolv.conf": STUB,
    "/run/resolvconf/interface/eth0.inet": LEASE,
    "/run/resolvconf/interface/lo.unbound": "nameserver 127.0.0.1\n",
    "/run/resolvconf/interface/original.resolvconf": "",
}
OPENRESOLV = {
    "/etc/resolv.conf": STUB,
    "/run/resolvconf/interfaces/eth0.inet": LEASE,
    "/run/resolvconf/interfaces/lo.unbound": "nameserver 127.0.0.1\n",
    FORWARDS: 'forward-zone:\n\tname: "."\n\tforward-addr: 198.18.0.1\n',
}
NETCONFIG = {
    "/etc/resolv.conf": "-> /run/netconfig/resolv.conf",
    "/run/netconfig/resolv.conf": STUB,
    "/run/dnsmasq-forwarders.conf": "nameserver 198.18.0.1\n",
    "/run/dnsmasq.pid": "1\n",
    "/etc/dnsmasq.conf": "resolv-file=/var/run/dnsmasq-forwarders.conf\n",
}
CHAIN = {**RESOLVED, "/etc/resolv.conf": STUB, "/run/dnsmasq.pid": "1\n", "/etc/dnsmasq.conf": "server=127.0.0.53\n"}


@pytest.mark.parametrize(
    ("files", "managers", "resolvers", "source"),
    [
        ({"/etc/resolv.conf": LEASE}, {}, [], "/etc/resolv.conf"),
        (RESOLVED, {"systemd-resolved": UPLINK}, ["systemd-resolved"], UPLINK),
        (NM, {"NetworkManager": NO_STUB}, [], "/etc/resolv.conf"),
        (NM_DNSMASQ, {"NetworkManager": NO_STUB}, ["NetworkManager's dnsmasq"], NO_STUB),
        ({**NM, **RESOLVED}, {"systemd-resolved": UPLINK, "NetworkManager": NO_STUB}, ["systemd-resolved"], UPLINK),
        (RESOLVCONF, {"resolvconf": ""}, ["unbound"], "/run/resolvconf/interface/eth0.inet"),
        (OPENRESOLV, {"openresolv": ""}, ["unbound"], FORWARDS),
        (NETCONFIG, {"netconfig": "/run/dnsmasq-forwarders.conf"}, ["dnsmasq"], "/run/dnsmasq-forwarders.conf"),
        (CHAIN, {"systemd-resolved": UPLINK}, ["systemd-resolved", "dnsmasq"], UPLINK),
    ],
)
def test_finds_the_lease(read_node, files, managers, resolvers, source):
    snapshot = read_node({**INSTALLED, **files})
    assert real_upstreams(snapshot) == [
        {"address": "198.18.0.1", "port": 53, "zone": ".", "tls": False, "source": source}
    ]
    assert {each["name"]: each["upstream_file"] for each in snapshot["managers"]} == managers
    assert [each["name"] for each in snapshot["resolvers"]] == resolvers
    for manager in snapshot["managers"]:
        assert [each["address"] for each in manager["upstreams"]] == ["198.18.0.1"]
        assert manager["search"] == ["lab.test"]
        assert manager["upstream_file"] in ("", *snapshot["files"])
    assert snapshot["problems"] == []


def test_resolvers_that_ask_each_other_have_no_upstream(read_node):
    assert real_upstreams(read_node({**CHAIN, UPLINK: "nameserver 127.0.0.1\n"})) == []


def test_network_managers_global_dns_replaces_the_leases(read_resolver):
    config = "[global-dns-domain-*]\nservers=10.233.0.3,10.0.0.2\n[global-dns-domain-vpn.example]\nservers = 10.8.0.1\n"
    files = {
        "/etc/NetworkManager/conf.d/dns.conf": config,
        "/usr/lib/NetworkManager/conf.d/dns.conf": "[global-dns-domain-hidden.example]\nservers=10.9.9.9\n",
        "/etc/NetworkManager/dnsmasq.d/consul": "server=/consul/127.0.0.1#8600\n",
    }
    resolver = read_resolver({**NM_DNSMASQ, **files})
    assert resolver["routes"] == [
        "consul 127.0.0.1:8600",
        ". 10.233.0.3:53",
        ". 10.0.0.2:53",
        "vpn.example 10.8.0.1:53",
    ]
    assert resolver["listens"] == ["127.0.0.1:53"]


def test_openresolv_orders_by_metric_and_keeps_private_servers_to_their_domain(read_node):
    files = {
        "/run/resolvconf/keys/eth0.dhcp": "nameserver 10.0.0.1\n",
        "/run/resolvconf/keys/eth1.dhcp": "nameserver 10.0.1.1\n",
        "/run/resolvconf/keys/tun0": "domain vpn.example\nnameserver 10.8.0.1\n",
        "/run/resolvconf/metrics/0000100 eth1.dhcp": "",
        "/run/resolvconf/metrics/0000200 eth0.dhcp": "",
        "/run/resolvconf/private/tun0": "",
    }
    (manager,) = read_node(files)["managers"]
    found = [(each["zone"], each["address"]) for each in manager["upstreams"]]
    assert found == [(".", "10.0.1.1"), (".", "10.0.0.1"), ("vpn.example", "10.8.0.1")]


def test_netconfig_behind_a_stub_falls_back_on_its_records(read_node):
    files = {
        "/run/netconfig/resolv.conf": "nameserver 127.0.0.1\n",
        "/run/netconfig/eth0/netconfig0": "DNSSERVERS='10.0.0.1 10.0.0.2'\nDNSDOMAIN='lab.test'\n",
    }
    (manager,) = read_node(files)["managers"]
    assert [each["address"] for each in manager["upstreams"]] == ["10.0.0.1", "10.0.0.2"]
    assert (manager["upstream_file"], manager["search"]) == ("", ["lab.test"])
