"""The commands' output is model-written, in the programs' formats."""

import pytest

UPLINK = "/run/systemd/resolve/resolv.conf"
STATUS = "/sos_commands/systemd/resolvectl_status"
STUB = {"/etc/resolv.conf": "nameserver 127.0.0.53\n"}
OLDEST = """Global
          DNSSEC NTA: 10.in-addr.arpa
                      corp

Link 7 (tun0)
      Current Scopes: DNS
         DNS Servers: 10.8.0.1
          DNS Domain: ~vpn.example

Link 2 (eth0)
         DNS Servers: 10.0.0.1
                      fd00::1
          DNS Domain: corp.example
"""
OLD = OLDEST.replace("(tun0)", "(tun0)\nDefaultRoute setting: no  \n  DNSOverTLS setting: no")
NEW = """Global
           Protocols: -LLMNR -mDNS -DNSOverTLS DNSSEC=no/unsupported
    resolv.conf mode: stub
Fallback DNS Servers: 203.0.113.1#dns.example

Link 2 (eth0)
         Protocols: +DefaultRoute -LLMNR -mDNS -DNSOverTLS
                    DNSSEC=no/unsupported
Current DNS Server: fd00::1
       DNS Servers: 10.0.0.1 fd00::1
        DNS Domain: corp.example

Link 7 (tun0)
         Protocols: -DefaultRoute
       DNS Servers: 10.8.0.1
        DNS Domain: ~vpn.example
"""


@pytest.mark.parametrize(
    "files",
    [
        {"/sos_commands/systemd/systemd-resolve_--status": OLDEST},
        {STATUS: OLD},
        {STATUS: NEW},
        {STATUS: "\ufeff" + NEW.replace("\n", "\r\n")},
    ],
)
def test_each_format_of_the_status(read_node, read_resolver, files):
    assert read_resolver(STUB | files)["routes"] == [". 10.0.0.1:53", ". fd00::1:53", "vpn.example 10.8.0.1:53"]
    words = read_node({})["files"][UPLINK]["text"].split()
    assert words == ["nameserver", "10.0.0.1", "nameserver", "fd00::1", "search", "corp.example"]


def test_fallback_servers_count_only_without_others(read_resolver):
    assert read_resolver(STUB | {STATUS: NEW.partition("Link")[0]})["routes"] == [". 203.0.113.1:53"]


def test_a_failed_command_tells_nothing(read_node):
    snapshot = read_node(STUB | {STATUS: "Failed to get global data: Connection timed out\n"})
    assert snapshot["resolvers"] == [] and "the upstreams of the resolver on 127.0.0.53" in snapshot["lacks"]


def test_nmcli_stands_in_for_network_managers_files(read_resolver):
    files = {
        "/etc/resolv.conf": "nameserver 127.0.0.1\n",
        "/etc/NetworkManager/NetworkManager.conf": "[main]\ndns=dnsmasq\n",
        "/sos_commands/networkmanager/nmcli_dev_show_eth0": "IP4.GATEWAY:   10.0.0.254\nIP4.DNS[1]:    10.0.0.1\n",
    }
    assert read_resolver(files)["routes"] == [". 10.0.0.1:53"]


@pytest.mark.parametrize(("state", "count"), [("active running", 1), ("inactive dead", 0)])
def test_systemctl_tells_what_runs(read_node, state, count):
    files = {
        "/etc/dnsmasq.conf": "no-resolv\nserver=10.0.0.1\n",
        "/sos_commands/systemd/systemctl_list-units_--all": f"  dnsmasq.service    loaded {state} dnsmasq\n",
    }
    assert len(read_node(files)["resolvers"]) == count
