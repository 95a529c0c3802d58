"""The API server needs a name from the DNS that needs the API server."""

import contextlib

from tests.cluster import oidc_issuer
from tests.cluster.deployment import Deployment, eventually
from tests.cluster.scenario import Scenario
from tests.lab.cluster import PATCHES

CONSENT = {"noloop_restart_api_server": True}


def api_server_log(cluster):
    return cluster.control_plane.sh("cat /var/log/pods/kube-system_kube-apiserver-*/*/*.log")


class TestApiServerOnClusterDns(Scenario):
    """It reaches etcd by name, and the operator's own kubeadm patch has put it on cluster DNS."""

    finding = "bootstrap-deadlock"

    @contextlib.contextmanager
    def build(self):
        settings = {"etcd": {"external": {"endpoints": ["http://etcd.lab.test:2379"]}}}
        with Deployment.in_new_lab(
            "etcd.lab.test. A 198.18.1.1", cluster_settings=settings, variables={**CONSENT}
        ) as cluster:
            cluster.add_nodes(cp="resolved", worker="resolved")
            cluster.install()
            cluster.assert_pods_resolve()
            patch = "spec:\n  dnsPolicy: ClusterFirstWithHostNet\n"
            cluster.control_plane.write(f"{PATCHES}/kube-apiserver+merge.yaml", patch)
            cluster.upgrade()
            yield cluster

    def see_failure(self, cluster):
        cluster.assert_pods_resolve()
        assert ["cold-start" in error["moments"] for error in cluster.audit()] == [True]  # foreseen
        cluster.control_plane.sh("rm /var/log/pods/kube-system_kube-apiserver-*/*/*.log")
        cluster.cold_start()
        eventually(lambda: "Error creating leases" in api_server_log(cluster), "the API server to give up on etcd")
        assert "lookup etcd.lab.test" in api_server_log(cluster)
        assert cluster.kubectl("get", "--raw=/readyz", "--request-timeout=5s", check=False) == ""


class TestIssuerThatOnlyTheClusterKnows(Scenario):
    finding = "needs-cluster-dns"
    serving = True

    @contextlib.contextmanager
    def build(self):
        flags = [{"name": name, "value": value} for name, value in oidc_issuer.API_SERVER_FLAGS.items()]
        with Deployment.in_new_lab(
            cluster_settings={"apiServer": {"extraArgs": flags}}, variables={**CONSENT}
        ) as cluster:
            cluster.add_nodes(cp="resolved", worker="resolved")
            oidc_issuer.start(cluster.control_plane)
            cluster.install()
            oidc_issuer.expose(cluster, cluster.control_plane)
            yield cluster

    def see_failure(self, cluster):
        cluster.assert_pods_resolve()
        with cluster.client(cluster.nodes[1]) as pod:
            cluster.wait_for_address(pod, oidc_issuer.NAME, oidc_issuer.CLUSTER_IP)
        eventually(lambda: f"lookup {oidc_issuer.NAME} on" in api_server_log(cluster), "the failed look-up")
        assert not oidc_issuer.can_log_in(cluster)

    def see_cure(self, cluster):
        cluster.assert_pods_resolve()
        eventually(lambda: oidc_issuer.can_log_in(cluster), "a login with the issuer's token")
