"""kubeadm gives every node the file of the first one's systemd-resolved."""

import contextlib

from tests.cluster.deployment import KEYSTONE, KEYSTONE_ADDRESS, Deployment, client_pod, eventually
from tests.cluster.scenario import Scenario


class TestNetworkManagerJoinsResolved(Scenario):
    finding = "resolv-conf-unusable"

    @contextlib.contextmanager
    def build(self):
        with Deployment.in_new_lab() as cluster:
            cluster.add_nodes(cp="resolved", worker="nm")
            cluster.init()
            cluster.wait_for_dns()
            cluster.join(cluster.nodes[1])
            yield cluster

    def see_failure(self, cluster):
        cluster.apply(client_pod("stuck", cluster.nodes[1]))
        reason = "open /run/systemd/resolve/resolv.conf: no such file"
        eventually(lambda: reason in cluster.event_messages(), "a pod to fail for want of the file")
        pods = cluster.get("pods", "--field-selector=spec.nodeName=worker")["items"]
        assert {pod["status"]["phase"] for pod in pods} == {"Pending"}

    def test_nodes_that_join_later_work_without_another_run(self, cluster):
        for flavour in ("nm", "resolved"):
            node = cluster.add_node(f"late-{flavour}", flavour)
            cluster.join(node)
            with cluster.client(node, dnsPolicy="Default") as pod:
                cluster.wait_for_address(pod, KEYSTONE, KEYSTONE_ADDRESS)
        cluster.assert_pods_resolve()
        assert cluster.audit() == []
