"""A manifest has no status, so a Service's outside address is the one that it asks for."""

from plugins.plugin_utils.model.objects import KubeObject


def test_addresses_asked_for_by_annotation():
    annotations = {"metallb.io/loadBalancerIPs": "192.0.2.53, 2001:db8::53", "note": "192.0.2.9"}
    service = KubeObject({"kind": "Service", "metadata": {"annotations": annotations}})
    assert service.external_ips() == ("192.0.2.53", "2001:db8::53")
