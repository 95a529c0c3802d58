"""CoreDNS waits for the cloud controller, which waits for CoreDNS."""

import contextlib

from tests.cluster import cloud_controller
from tests.cluster.deployment import Deployment, eventually
from tests.cluster.scenario import Scenario


class TestCloudControllerOnClusterDns(Scenario):
    finding = "bootstrap-deadlock"

    @contextlib.contextmanager
    def build(self):
        with Deployment.in_new_lab(external_cloud=True) as cluster:
            cluster.add_nodes(cp="resolved", worker="resolved")
            cluster.install()
            cloud_controller.deploy(cluster, "ClusterFirstWithHostNet")
            yield cluster

    def see_failure(self, cluster):
        cluster.wait_for_log("cannot resolve Keystone", cloud_controller.PODS)
        eventually(lambda: "untolerated taint" in cluster.event_messages(), "the scheduler to give up")
        for node in cluster.get("nodes")["items"]:
            assert cloud_controller.TAINT in [taint["key"] for taint in node["spec"]["taints"]]
        assert [(pod["status"]["phase"], pod["spec"].get("nodeName")) for pod in cluster.dns_pods()] == [
            ("Pending", None)
        ] * 2

    def relapse(self, cluster):
        cluster.kubectl("scale", "deployment/coredns", "--replicas=0")
        cluster.recreate_dns_pods()  # at once, with no lame-duck time
        cluster.kubectl("delete", "pods", cloud_controller.PODS)
        cluster.wait_for_log("cannot resolve Keystone", cloud_controller.PODS)
        cluster.kubectl("taint", "nodes", "--all", f"{cloud_controller.TAINT}=true:NoSchedule")
        cluster.kubectl("scale", "deployment/coredns", "--replicas=2")

    def see_cure(self, cluster):
        cluster.wait_for_log("found Keystone", cloud_controller.PODS)
        cluster.assert_pods_resolve()
        assert cluster.get("daemonset", cloud_controller.NAME)["spec"]["template"]["spec"]["dnsPolicy"] == "Default"
