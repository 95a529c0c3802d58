"""Faults in which the cluster waits for its own DNS."""

from tests.cluster import cloud_controller, oidc_issuer
from tests.cluster.deployment import eventually
from tests.cluster.scenario import Fault
from tests.lab.cluster import PATCHES

_API_SERVER_LOGS = "/var/log/pods/kube-system_kube-apiserver-*/*/*.log"


def _wait_for_api_server_log(cluster, text):
    eventually(lambda: text in cluster.control_plane.sh(f"cat {_API_SERVER_LOGS}"), f"the API server to log {text!r}")


class CloudControllerOnClusterDns(Fault):
    finding = "bootstrap-deadlock"

    def before_install(self, cluster):
        cluster.external_cloud = True

    def after_install(self, cluster):
        cloud_controller.deploy(cluster, "ClusterFirstWithHostNet")

    def see_failure(self, cluster):
        cluster.wait_for_log("cannot resolve Keystone", cloud_controller.PODS)
        eventually(lambda: "untolerated taint" in cluster.event_messages(), "the scheduler to give up")
        for node in cluster.get("nodes")["items"]:
            assert cloud_controller.TAINT in [taint["key"] for taint in node["spec"]["taints"]]
        assert [pod["spec"].get("nodeName") for pod in cluster.dns_pods()] == [None, None]

    def see_cure(self, cluster):
        cluster.wait_for_log("found Keystone", cloud_controller.PODS)
        assert cluster.get("daemonset", cloud_controller.NAME)["spec"]["template"]["spec"]["dnsPolicy"] == "Default"

    def relapse(self, cluster):
        cluster.kubectl("scale", "deployment/coredns", "--replicas=0")
        cluster.recreate_dns_pods()  # at once, with no lame-duck time
        cluster.kubectl("delete", "pods", cloud_controller.PODS)
        cluster.wait_for_log("cannot resolve Keystone", cloud_controller.PODS)
        assert len(cluster.get("pods", cloud_controller.PODS)["items"]) == 1
        cluster.kubectl("taint", "nodes", "--all", f"{cloud_controller.TAINT}=true:NoSchedule")
        cluster.kubectl("scale", "deployment/coredns", "--replicas=2")

    def before_power_cut(self, cluster):
        """Only a controller that starts without CoreDNS can then bring the cluster up."""
        (pod,) = cluster.get("pods", cloud_controller.PODS)["items"]
        container = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
        cluster.control_plane.run("ctr", "--namespace=k8s.io", "tasks", "kill", "--all", "--signal=SIGSTOP", container)
        cluster.kubectl("taint", "nodes", "--all", f"{cloud_controller.TAINT}=true:NoSchedule", "--overwrite")
        cluster.recreate_dns_pods()
        assert not any(pod["spec"].get("nodeName") for pod in cluster.dns_pods())


class ApiServerOnClusterDns(Fault):
    """It reaches etcd by name, and the operator's own kubeadm patch has put it on cluster DNS."""

    finding = "bootstrap-deadlock"

    def before_install(self, cluster):
        cluster.upstream.add(f"etcd.lab.test. A {cluster.control_plane.address}")
        cluster.cluster_settings["etcd"] = {"external": {"endpoints": ["http://etcd.lab.test:2379"]}}

    def after_install(self, cluster):
        cluster.assert_pods_resolve()
        patch = "spec:\n  dnsPolicy: ClusterFirstWithHostNet\n"
        cluster.control_plane.write(f"{PATCHES}/kube-apiserver+merge.yaml", patch)
        cluster.upgrade()

    def see_failure(self, cluster):
        cluster.assert_pods_resolve()
        assert ["cold-start" in error["moments"] for error in cluster.audit()] == [True]  # foreseen
        cluster.control_plane.sh(f"rm {_API_SERVER_LOGS}")
        cluster.cold_start()
        _wait_for_api_server_log(cluster, "lookup etcd.lab.test")
        _wait_for_api_server_log(cluster, "Error creating leases")
        assert cluster.kubectl("get", "--raw=/readyz", "--request-timeout=5s", check=False) == ""

    def see_cure(self, cluster):
        cluster.variables["noloop_restart_api_server"] = True  # it is up now, so later steps need consent


class IssuerThatOnlyTheClusterKnows(Fault):
    finding = "needs-cluster-dns"

    def before_install(self, cluster):
        self.issuer = oidc_issuer.Issuer(cluster)
        self.issuer.start()
        cluster.cluster_settings["apiServer"] = {"extraArgs": self.issuer.api_server_arguments}
        cluster.variables["noloop_restart_api_server"] = True

    def after_install(self, cluster):
        self.issuer.expose()

    def see_failure(self, cluster):
        with cluster.client(cluster.nodes[1]) as pod:
            cluster.wait_for_address(pod, self.issuer.name, oidc_issuer.CLUSTER_IP)
        _wait_for_api_server_log(cluster, f"lookup {self.issuer.name} on")
        assert not self.issuer.can_log_in()

    def see_cure(self, cluster):
        eventually(self.issuer.can_log_in, "a login with the issuer's token")
