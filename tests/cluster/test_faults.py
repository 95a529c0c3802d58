"""Each fault on a real cluster. scenario.py has the steps."""

from typing import ClassVar

from tests.cluster.faults import bootstrap, kubelet_file, shadow
from tests.cluster.scenario import Scenario
from tests.lab.flavours import FLAVOURS


class TestServingCluster(Scenario):
    serving = True
    faults = (
        shadow.LoadBalancerUnderClusterDomain(),
        kubelet_file.StubBehindAnOldCopy(),
        bootstrap.IssuerThatOnlyTheClusterKnows(),
    )


class TestNewCluster(Scenario):
    flavours: ClassVar = {"cp": "resolved", "worker": "nm"}
    faults = (bootstrap.CloudControllerOnClusterDns(), kubelet_file.FileOfAnotherNode())

    def test_nodes_that_join_later_work_without_another_run(self, cluster):
        for flavour in ("nm", "resolved"):
            node = cluster.add_node(f"late-{flavour}", flavour)
            cluster.join(node)
            assert kubelet_file.node_file_works(cluster, node)
        assert cluster.audit() == []


class TestClusterWithoutApiServer(Scenario):
    faults = (bootstrap.ApiServerOnClusterDns(),)


class TestCrashLoopOnEveryFlavour(Scenario):
    flavours: ClassVar = {flavour: flavour for flavour in FLAVOURS}
    faults = (kubelet_file.StubOnLoopback(),)
