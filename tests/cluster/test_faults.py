"""Each fault on a real cluster. scenario.py has the steps."""

from typing import ClassVar

from tests.cluster.faults import bootstrap, kubelet_file, shadow
from tests.cluster.scenario import Scenario
from tests.lab.cluster import CLUSTER_DNS
from tests.lab.flavours import FLAVOURS


class TestNewCluster(Scenario):
    flavours: ClassVar = {"cp": "resolved", "worker": "nm"}
    faults = (bootstrap.CloudControllerOnClusterDns(), kubelet_file.FileOfAnotherNode())

    def test_nodes_that_join_later_work_without_another_run(self, cluster):
        for flavour in ("nm", "resolved"):
            node = cluster.add_node(f"late-{flavour}", flavour)
            cluster.join(node)
            assert kubelet_file.node_file_works(cluster, node)
        assert cluster.audit() == []


class TestHiddenLoop(Scenario):
    serving = True
    faults = (kubelet_file.StubBehindAnOldCopy(),)

    def test_a_mended_forward_survives_kubeadm_upgrade(self, cluster):
        """kubeadm resets a Corefile that differs from its own only by one upstream."""
        cluster.set_corefile(cluster.corefile().replace("/etc/resolv.conf", CLUSTER_DNS))
        cluster.play("cluster")
        assert [error["code"] for error in cluster.errors] == ["forward-loop"]
        mended = cluster.corefile()
        assert f"forward . {cluster.upstream.address}" in mended
        cluster.upgrade()
        assert cluster.corefile() == mended
        cluster.assert_pods_resolve()


class TestServingCluster(Scenario):
    """The repair restarts the only API server, and then replaces CoreDNS."""

    serving = True
    faults = (shadow.LoadBalancerUnderClusterDomain(), bootstrap.IssuerThatOnlyTheClusterKnows())


class TestClusterWithoutApiServer(Scenario):
    faults = (bootstrap.ApiServerOnClusterDns(),)


class TestCrashLoopOnEveryFlavour(Scenario):
    flavours: ClassVar = {flavour: flavour for flavour in FLAVOURS}
    faults = (kubelet_file.StubOnLoopback(),)
