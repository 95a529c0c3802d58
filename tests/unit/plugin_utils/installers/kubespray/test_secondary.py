"""A change to the node cache's Corefile reaches the secondary's, which keeps what is its own."""

import pytest

from plugins.plugin_utils.installers.kubespray import corefile, secondary
from plugins.plugin_utils.model.cluster import DnsServer, Workload
from plugins.plugin_utils.model.objects import KubeObject
from plugins.plugin_utils.model.variables import Variables

ZONE = {"zones": ["a.example"], "nameservers": ["192.0.2.1"], "rewrite": ["name a.example b.example"]}


def rendered(values, is_second, upstreams=(), options=None, cluster_dns=("10.233.0.3",)):
    common = Variables(values), "cluster.local", upstreams, options or {}
    return corefile.node_cache(*common, "169.254.25.10", cluster_dns, is_second)


@pytest.mark.parametrize("values", [{}, {"nodelocaldns_external_zones": [ZONE], "old_dns_domains": ["old.local"]}])
@pytest.mark.parametrize(
    "change", [{}, {"upstreams": ["192.0.2.53"]}, {"options": {"policy": "sequential"}}, {"cluster_dns": ["10.0.0.3"]}]
)
def test_it_becomes_what_kubespray_would_render(values, change):
    found = KubeObject({"data": {"Corefile": rendered(values, False), secondary.KEY: rendered(values, True)}})
    cache = DnsServer("node-cache", "", found.data("Corefile"), "", (), Workload("", "DNS", ""), found)
    assert secondary.planned_text(cache, rendered(values, False, **change)) == rendered(values, True, **change)
