import pytest

ROOT = 'forward-zone:\n  name: "."\n  forward-addr: 10.0.0.1\n'
REVERSE = "stub-zone:\n  name: 96.10.in-addr.arpa\n  stub-addr: 10.96.0.10\n"
LOOPBACK = "forward-zone: name: . forward-addr:127.0.0.1@5353\n"
LEASE = {"/run/resolvconf/interface/eth0.dhcp": "nameserver 10.0.0.9\n"}


def running(config):
    return {"/run/unbound.pid": "1\n", "/etc/unbound/unbound.conf": config}


@pytest.mark.parametrize(
    ("config", "routes", "recursive"),
    [
        ("server:\n  # forward-addr: 10.9.9.9\n", [], True),
        (ROOT, [". 10.0.0.1:53"], False),
        (ROOT + "  forward-first: yes\n", [". 10.0.0.1:53"], True),
        (
            "forward-zone:\n forward-addr: fd00::1@853#dns.example\n forward-tls-upstream: yes\n name: .",
            [". fd00::1:853 tls"],
            False,
        ),
        (LOOPBACK, [], False),
        (LOOPBACK + "server:\n  do-not-query-localhost: no\n", [". 127.0.0.1:5353"], False),
        (REVERSE, [], True),
        (REVERSE + 'server:\n  local-zone: "10.in-addr.arpa." nodefault\n', ["96.10.in-addr.arpa 10.96.0.10:53"], True),
        (REVERSE + "server:\n  unblock-lan-zones: yes\n", ["96.10.in-addr.arpa 10.96.0.10:53"], True),
        (ROOT + "server:\n  local-zone: lab.test transparent\n", [". 10.0.0.1:53", "lab.test 10.0.0.1:53"], False),
        (ROOT + "server:\n  local-zone: . refuse\n", [], False),
    ],
)
def test_routes(read_resolver, config, routes, recursive):
    resolver = read_resolver(running(config))
    assert (resolver["routes"], resolver["recursive"]) == (routes, recursive)


def test_local_zones(read_resolver):
    zones = set(read_resolver(running("server:\n local-zone: LAN. static\n local-zone: test nodefault"))["local_zones"])
    assert zones > {"lan", "10.in-addr.arpa", "invalid"}
    assert "test" not in zones


def test_an_include_goes_on_in_the_same_clause(read_resolver):
    files = {"/etc/unbound/d/a.conf": "interface: 0.0.0.0@5353\ninterface: fd00::5\nport: 54\ninclude: unbound.conf\n"}
    assert read_resolver({**running('server:\n include: "d/*.conf"\n'), **files})["listens"] == ["*:5353", "fd00::5:54"]


def test_leases_are_the_root_forwarders_unless_the_hook_is_off(read_resolver):
    assert read_resolver({**running(""), **LEASE})["routes"] == [". 10.0.0.9:53"]
    off = read_resolver({"/etc/default/unbound": "USE_RESOLVCONF_FORWARDS=false\n"})
    assert (off["routes"], off["recursive"]) == ([], True)
