import pytest

from plugins.plugin_utils import filters


def test_a_resolv_conf_becomes_plain_lists():
    text = "nameserver ::2\r\ndomain a\r\nsearch b.\r\noptions ndots:2\r\n"
    assert filters.parse_resolv_conf(text) == {"nameservers": ["::2"], "search": ["b"], "options": ["ndots:2"]}


@pytest.mark.parametrize(
    ("options", "usable"),
    [
        ({}, ["10.96.0.10", "169.254.20.10", "2001:db8::53"]),
        ({"cluster_dns": "10.96.0.10", "node_cache": ["169.254.20.10"]}, ["2001:db8::53"]),
        ({"service_subnets": "10.96.0.0/12"}, ["169.254.20.10"]),
        ({"pod_subnets": "10.96.0.0/16,fd00::/56"}, ["169.254.20.10", "2001:db8::53"]),
        ({"families": "IPv6"}, ["2001:db8::53"]),
        ({"families": [4]}, ["10.96.0.10", "169.254.20.10"]),
    ],
)
def test_usable_upstreams(options, usable):
    servers = "::ffff:127.0.0.1 0.0.0.0 fe80::1%3 dns.example 10.96.0.10, 169.254.20.10 2001:DB8:0::53 2001:db8::53"
    assert filters.usable_upstreams(servers, **options) == usable
    assert filters.usable_upstreams(servers.split(), **options) == usable


def test_forwards_come_through_imports_and_placeholders():
    (forward,) = filters.corefile_forwards("import a", {"a": ". {\n forward . [::2]:{$PORT}\n}"}, {"PORT": 54})
    assert (forward["to"], forward["file"]) == (["[::2]:54"], "a")


def test_upstreams_may_be_one_string():
    assert filters.set_corefile_forward(". {\n forward . a\n}", "::2, ::3") == ". {\n forward . ::2 ::3\n}"


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: filters.parse_resolv_conf("\nnameserver\n"), "line 2"),
        (lambda: filters.parse_resolv_conf({"content": ""}), "not dict"),
        (lambda: filters.usable_upstreams([], pod_subnets="10.0.0.0"), "pod_subnets"),
        (lambda: filters.usable_upstreams([], families=[5]), "families"),
        (lambda: filters.corefile_forwards(". {"), "line 1"),
        (lambda: filters.set_corefile_forward("", None), "must be a list"),
        (lambda: filters.set_corefile_forward("", ["::2\nlog"]), "plain word"),
    ],
)
def test_bad_input_is_named(call, reason):
    with pytest.raises((ValueError, TypeError), match=reason):
        call()
