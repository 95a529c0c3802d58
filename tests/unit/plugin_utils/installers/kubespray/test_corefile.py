"""tests/kubespray compares whole Corefiles with Kubespray's own templates; these need no checkout."""

import re

import pytest

from plugins.module_utils.formats.corefile import parser
from plugins.plugin_utils.installers.kubespray.corefile import coredns, node_cache
from plugins.plugin_utils.model.cluster import Zone
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.reading.zones import external_zones
from tests.refusals import refused

ZONE = {"zones": ["corp.example"], "nameservers": ["192.0.2.9"]}


def forwards(text):
    servers = parser.parse(text).servers
    return {s.keys: d.args[1:] for s in servers for d in s.directives if d.name == "forward"}


def test_no_upstreams_means_the_kubelets_file():
    assert forwards(coredns(Variables(), "c.local", [], {})) == {(".:53",): ("/etc/resolv.conf",)}


def test_the_node_cache_sends_only_cluster_zones_to_the_cluster():
    variables = Variables({"nodelocaldns_external_zones": [ZONE], "old_dns_domains": ["old.local"]})
    assert forwards(node_cache(variables, "c.local", ["192.0.2.1"], {}, "169.254.25.10", ["10.233.0.3"])) == {
        ("corp.example",): ("192.0.2.9",),
        ("c.local", "old.local:53"): ("10.233.0.3",),
        ("in-addr.arpa:53",): ("10.233.0.3",),
        ("ip6.arpa:53",): ("10.233.0.3",),
        (".:53",): ("192.0.2.1",),
    }


def test_zones_as_an_ini_inventory_gives_them():
    text = '[{"zones": "a.example, b.example:1053", "nameservers": ["192.0.2.9"], "cache": 0, "rewrite": ["name a b"]}]'
    assert external_zones(Variables({"z": text}), "z") == [
        Zone(("a.example", "b.example:1053"), ("192.0.2.9",), "0", ("name a b",))
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"zones": []},
        {"zones": ["a b"]},
        {"zones": "a\nb"},
        {"nameservers": ["192.0.2.9}"]},
        {"nameservers": [["192.0.2.9"]]},
        {"cache": "5\nforward . 127.0.0.1"},
        {"rewrite": ["name a b }"]},
    ],
)
def test_a_bad_zone_names_its_variable(change):
    with refused(re.escape("coredns_external_zones[1]")):
        coredns(Variables({"coredns_external_zones": [ZONE, {**ZONE, **change}]}), "c.local", [], {})
