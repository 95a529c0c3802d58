import pytest

RUNNING = {"/run/dnsmasq/dnsmasq.pid": "1\n", "/etc/resolv.conf": "nameserver 127.0.0.1\n"}


@pytest.mark.parametrize(
    ("config", "routes", "local"),
    [
        ("server = 10.0.0.1#5353@eth0 # why\r\n#server=10.0.0.2", [". 10.0.0.1:5353"], []),
        ("server=/A.example/.b.example/fd00::1", ["a.example fd00::1:53", "b.example fd00::1:53"], []),
        ("server=/#/10.0.0.1\nserver=//10.0.0.2\nserver=/other.example/#", [". 10.0.0.1:53"], []),
        ("server=10.0.0.1\nlocal=/lan/\nserver=/www.lan/#", [". 10.0.0.1:53", "www.lan 10.0.0.1:53"], ["lan"]),
        ("address=/apps.example/192.0.2.80\naddress=/#/", [], ["apps.example", "."]),
        ("rev-server=10.96.0.0/15,10.96.0.10", [f"{n}.10.in-addr.arpa 10.96.0.10:53" for n in (96, 97)], []),
        ("server=192.0.2.11\nserver=127.0.0.1#5353\nserver=127.0.0.53", [". 127.0.0.1:5353", ". 127.0.0.53:53"], []),
        ("domain=lan,10.1.0.0/16,local\ndomain=other", [], ["lan", "1.10.in-addr.arpa"]),
        ("port=5353", [". 127.0.0.1:53"], []),
        ("conf-file=/etc/dnsmasq.conf\nserver=10.0.0.1", [". 10.0.0.1:53"], []),
    ],
)
def test_routes(read_resolver, config, routes, local):
    resolver = read_resolver({**RUNNING, "/etc/dnsmasq.conf": config})
    assert (resolver["routes"], resolver["local_zones"]) == (routes, local)


@pytest.mark.parametrize(
    ("config", "listens"),
    [
        ("", ["*:53"]),
        ("listen-address=127.0.0.2,::1\nport=54", ["127.0.0.2:54", "::1:54"]),
        ("interface=eth0", ["192.0.2.11:53", "127.0.0.1:53", "::1:53"]),
        ("except-interface=lo", ["192.0.2.11:53"]),
    ],
)
def test_listeners(read_resolver, config, listens):
    assert read_resolver({**RUNNING, "/etc/dnsmasq.conf": config})["listens"] == listens


def test_port_0_is_no_resolver(read_node):
    assert read_node({**RUNNING, "/etc/dnsmasq.conf": "port=0\n"})["resolvers"] == []


def test_debians_defaults(read_node):
    files = {
        "/etc/default/dnsmasq": "CONFIG_DIR=/etc/dnsmasq.d,.dpkg-old\n"
        'DNSMASQ_OPTS="-kS 10.0.0.3 --servers-file /etc/more"\n',
        "/etc/dnsmasq.d/a": "server=10.0.0.2\n",
        "/etc/more": "server=10.0.0.4\n",
        **{f"/etc/dnsmasq.d/{name}": "server=10.9.9.9\n" for name in ("a~", ".a", "#a#", "a.dpkg-old", "sub/a")},
        "/run/dnsmasq/resolv.conf": "nameserver 10.0.0.1\n",
    }
    snapshot = read_node({**RUNNING, **files})
    assert [(each["address"], each["source"]) for each in snapshot["resolvers"][0]["upstreams"]] == [
        ("10.0.0.2", "/etc/dnsmasq.d/a"),
        ("10.0.0.3", "/etc/default/dnsmasq"),
        ("10.0.0.4", "/etc/more"),
        ("10.0.0.1", "/run/dnsmasq/resolv.conf"),
    ]
    assert snapshot["managers"][0]["upstream_file"] == "/run/dnsmasq/resolv.conf"
    assert snapshot["problems"] == []


def test_include_depth_has_a_limit(read_node):
    chain = {f"/c/{n}": f"conf-file=/c/{n + 1}\n" for n in range(30)}
    (problem,) = read_node({**RUNNING, **chain, "/etc/dnsmasq.conf": "conf-file=/c/0\n"})["problems"]
    assert "limit" in problem["message"]


def test_bogus_priv_also_keeps_the_ranges_for_documentation(read_resolver):
    files = {"/run/dnsmasq.pid": "1\n", "/etc/dnsmasq.conf": "no-resolv\nbogus-priv\n"}
    assert {"10.in-addr.arpa", "2.0.192.in-addr.arpa"} <= set(read_resolver(files)["local_zones"])
