import pytest

UPLINK = "/run/systemd/resolve/resolv.conf"
CONFIG = "/etc/systemd/resolved.conf"
ETH0 = {"/run/systemd/netif/links/2": "OPER_STATE=routable\nDNS=10.0.0.1\nDOMAINS=\n", UPLINK: "nameserver 10.0.0.1\n"}
VPN = "/run/systemd/resolve/netif/7"


@pytest.mark.parametrize(
    ("files", "routes"),
    [
        ({VPN: "SERVERS=10.8.0.1\nDOMAINS=~VPN.example.\n"}, [". 10.0.0.1:53", "vpn.example 10.8.0.1:53"]),
        ({VPN: "SERVERS=10.8.0.1\nDOMAINS=~.\n"}, [". 10.8.0.1:53"]),
        ({VPN: "SERVERS=10.8.0.1\nDEFAULT_ROUTE=no\n"}, [". 10.0.0.1:53"]),
        (
            {"/run/systemd/netif/links/3": "DNS=[fd00::1]:5353\nROUTE_DOMAINS=a.example\n"},
            [". 10.0.0.1:53", "a.example fd00::1:5353"],
        ),
        # The global servers stay on the default route, whatever Domains= says.
        (
            {CONFIG: "[Resolve]\nDNS=10.96.0.10\nDomains=~cluster.local\n"},
            [". 10.0.0.1:53", ". 10.96.0.10:53", "cluster.local 10.96.0.10:53"],
        ),
        (
            {CONFIG: "[Resolve]\nDNS=10.0.0.1#dns.example 127.0.0.1:5353\nDNSOverTLS=yes\n"},
            [". 10.0.0.1:853 tls", ". 127.0.0.1:5353 tls"],
        ),
        (
            {CONFIG: "[Resolve]\nDNS=10.1.1.1\n", f"{CONFIG}.d/a.conf": "[Resolve]\nDNS=\nDNS=10.2.2.2\n"},
            [". 10.0.0.1:53", ". 10.2.2.2:53"],
        ),
        (
            {
                "/usr/lib/systemd/resolved.conf.d/a.conf": "[Resolve]\nDNS=10.1.1.1\n",
                f"{CONFIG}.d/a.conf": "-> /dev/null",
            },
            [". 10.0.0.1:53"],
        ),
        ({UPLINK: "nameserver 127.0.0.53\nnameserver 10.0.0.1\n"}, [". 10.0.0.1:53"]),
        ({UPLINK: "nameserver 10.0.0.1\nsearch a.example corp.local\n"}, [". 10.0.0.1:53", "corp.local 10.0.0.1:53"]),
    ],
)
def test_routes(read_resolver, files, routes):
    assert read_resolver({**ETH0, **files})["routes"] == routes


DELEGATE = "/etc/systemd/dns-delegate.d/lab.dns-delegate"
LAB = "[Delegate]\nDNS=10.8.0.1\nDomains=~lab.example\n"


@pytest.mark.parametrize(
    ("files", "routes"),
    [
        ({DELEGATE: LAB}, [". 10.0.0.1:53", "lab.example 10.8.0.1:53"]),
        (
            {DELEGATE: LAB.replace("~", ""), UPLINK: "nameserver 10.0.0.1\nsearch lab.example\n"},
            [". 10.0.0.1:53", "lab.example 10.8.0.1:53"],
        ),
        ({DELEGATE: LAB + "DefaultRoute=yes\n"}, [". 10.0.0.1:53", ". 10.8.0.1:53", "lab.example 10.8.0.1:53"]),
        ({DELEGATE: LAB + "Domains=*\n"}, [". 10.8.0.1:53"]),
        (
            {DELEGATE: LAB, f"{DELEGATE}.d/a.conf": "[Delegate]\nDNS=\nDNS=127.0.0.1:5354\n"},
            [". 10.0.0.1:53", "lab.example 127.0.0.1:5354"],
        ),
        ({DELEGATE.replace("/etc", "/usr/lib"): LAB, DELEGATE: "-> /dev/null"}, [". 10.0.0.1:53"]),
        ({f"{DELEGATE}.bak": LAB}, [". 10.0.0.1:53"]),
        ({DELEGATE: LAB, "/usr/lib/x86_64-linux-gnu/systemd/libsystemd-shared-257.so": ""}, [". 10.0.0.1:53"]),
    ],
)
def test_delegates(read_resolver, files, routes):
    assert read_resolver({**ETH0, **files})["routes"] == routes


def test_dot_local_goes_to_no_server_unless_a_domain_routes_it(read_resolver):
    assert "local" in read_resolver(ETH0)["local_zones"]
    assert "local" not in read_resolver({VPN: "SERVERS=10.8.0.1\nDOMAINS=~.\n"})["local_zones"]


def test_listeners(read_resolver):
    config = "[Resolve]\nDNSStubListener=no\nDNSStubListenerExtra=192.0.2.11\nDNSStubListenerExtra=udp:[::]:5353\n"
    assert read_resolver({**ETH0, CONFIG: config})["listens"] == ["192.0.2.11:53", "*:5353"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, True),
        (ETH0, False),
        ({CONFIG: "[Resolve]\nDNS=10.0.0.1\nFallbackDNS=10.0.0.1\n"}, False),
        ({"/etc/resolv.conf": "nameserver 10.0.0.1\n"}, False),
        ({CONFIG: "[Resolve]\n"}, False),
        ({CONFIG: "[Resolve]\n", UPLINK: "nameserver 1.1.1.1\nnameserver 8.8.8.8\nnameserver 1.0.0.1\n"}, True),
    ],
)
def test_fallback(read_node, files, expected):
    snapshot = read_node({UPLINK: "nameserver 10.0.0.1\n", CONFIG: "[Resolve]\nFallbackDNS=10.0.0.1\n", **files})
    assert snapshot["managers"][0]["fallback"] is expected
