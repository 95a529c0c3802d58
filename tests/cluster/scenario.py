"""What is proven for every fault, step by step. Faults that don't hide each other share a cluster."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import pytest

from tests.cluster.deployment import Deployment, eventually
from tests.cluster.traffic import no_query_lost


class Fault:
    """How a fault is put into a cluster, and how it and its cure show."""

    finding: str

    def before_install(self, cluster: Deployment) -> None: ...

    def after_install(self, cluster: Deployment) -> None: ...

    def see_failure(self, cluster: Deployment) -> None:
        raise NotImplementedError

    def before_repair(self, cluster: Deployment) -> None: ...

    def see_cure(self, cluster: Deployment) -> None:
        """Beyond pods that resolve an inside and an outside name."""

    def relapse(self, cluster: Deployment) -> None:
        """For a fault that a rollback alone does not bring back."""

    def before_power_cut(self, cluster: Deployment) -> None: ...


class Scenario:
    faults: Sequence[Fault]
    flavours: ClassVar[Mapping[str, str]] = {"cp": "resolved", "worker": "resolved"}
    serving = False  # cluster DNS answers despite the faults, so the repair must lose no query

    @pytest.fixture(scope="class")
    @classmethod
    def cluster(cls) -> Iterator[Deployment]:
        with Deployment.in_new_lab() as cluster:
            cluster.add_nodes(**cls.flavours)
            for fault in cls.faults:
                fault.before_install(cluster)
            cluster.install()
            for fault in cls.faults:
                fault.after_install(cluster)
            cluster.as_found = cluster.state()
            yield cluster

    def see_cures(self, cluster: Deployment) -> None:
        cluster.assert_pods_resolve()
        for fault in self.faults:
            fault.see_cure(cluster)

    def test_the_cluster_fails(self, cluster):
        if self.serving:
            cluster.assert_pods_resolve()
        for fault in self.faults:
            fault.see_failure(cluster)

    def test_the_audit_names_each_fault(self, cluster):
        assert {error["code"] for error in cluster.audit()} >= {fault.finding for fault in self.faults}

    @pytest.mark.essential
    def test_one_run_repairs_it(self, cluster):
        for fault in self.faults:
            fault.before_repair(cluster)
        with no_query_lost(cluster) if self.serving else contextlib.nullcontext():
            assert cluster.play("cluster").changed
        self.see_cures(cluster)
        cluster.variables["noloop_reconnect_seconds"] = 0  # no later step counts queries

    def test_a_second_run_changes_nothing(self, cluster):
        before = cluster.state(), cluster.processes()
        assert cluster.play("cluster").changed == 0
        cluster.play("verify")
        assert (cluster.state(), cluster.processes()) == before

    def test_rollback_gives_back_the_state_as_found(self, cluster):
        assert cluster.state() != cluster.as_found
        cluster.play("rollback")
        assert eventually(cluster.state, "the API server") == cluster.as_found

    @pytest.mark.essential
    def test_the_cure_survives_a_cold_start(self, cluster):
        for fault in self.faults:
            fault.relapse(cluster)
        assert cluster.play("cluster").changed
        assert {error["code"] for error in cluster.errors} >= {fault.finding for fault in self.faults}
        for fault in self.faults:
            fault.before_power_cut(cluster)
        cluster.cold_start()
        self.see_cures(cluster)

    def test_the_cure_survives_kubeadm_upgrade(self, cluster):
        cluster.upgrade()
        cluster.recreate_dns_pods()
        self.see_cures(cluster)
        assert cluster.audit() == []
