"""What is proven for every failure, step by step on one cluster."""

import contextlib
from collections.abc import Iterator

import pytest

from tests.cluster.deployment import Deployment, eventually


class Scenario:
    """A subclass builds a cluster with a fault, and says how the fault and its cure show."""

    finding: str
    serving = False  # cluster DNS answers despite the fault, so the repair must lose no query

    def build(self) -> contextlib.AbstractContextManager[Deployment]:
        raise NotImplementedError

    def see_failure(self, cluster: Deployment) -> None:
        raise NotImplementedError

    def see_cure(self, cluster: Deployment) -> None:
        cluster.assert_pods_resolve()

    def before_repair(self, cluster: Deployment) -> None:
        """For a fault whose repair is the operator's choice."""

    def relapse(self, cluster: Deployment) -> None:
        """For a fault that a rollback alone does not bring back."""

    @pytest.fixture(scope="class")
    @classmethod
    def cluster(cls) -> Iterator[Deployment]:
        with cls().build() as cluster:
            cluster.as_found = cluster.state()
            yield cluster

    def test_the_cluster_fails(self, cluster):
        self.see_failure(cluster)

    def test_the_audit_names_the_fault(self, cluster):
        assert self.finding in [error["code"] for error in cluster.audit()]

    @pytest.mark.essential
    def test_one_run_repairs_it(self, cluster):
        self.before_repair(cluster)
        with cluster.no_query_lost() if self.serving else contextlib.nullcontext():
            assert cluster.play("cluster").changed
        self.see_cure(cluster)

    def test_a_second_run_changes_nothing(self, cluster):
        before = cluster.state(), cluster.processes()
        assert cluster.play("cluster").changed == 0
        cluster.play("verify")
        assert (cluster.state(), cluster.processes()) == before

    def test_rollback_gives_back_the_state_as_found(self, cluster):
        assert cluster.state() != cluster.as_found
        cluster.play("rollback")
        assert eventually(cluster.state, "the API server") == cluster.as_found

    def test_the_cure_survives_a_cold_start(self, cluster):
        self.relapse(cluster)
        assert cluster.play("cluster").changed
        cluster.cold_start()
        self.see_cure(cluster)

    def test_the_cure_survives_kubeadm_upgrade(self, cluster):
        cluster.upgrade()
        cluster.recreate_dns_pods()
        self.see_cure(cluster)
        assert cluster.audit() == []
