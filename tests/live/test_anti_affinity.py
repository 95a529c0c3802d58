"""The only DNS pod, where the scheduler finds no node for a second one."""

import pytest

from plugins.module_utils.kube.objects import dig
from tests.live.test_cluster_steps import stale

# As the scheduler words them.
REPELLED = "0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules."
FULL = "0/1 nodes are available: 1 Insufficient cpu."


@pytest.fixture
def refuse(world, monkeypatch):
    def from_now(message):
        def schedule(pod, target, others):
            if not dig(pod, "status", "conditions"):
                refusal = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}
                world.plane.edit(target, {"status": {"conditions": [refusal]}}, "kube-scheduler", "/status")

        world.install_dns(real=False, replicas=1)
        monkeypatch.setattr(world.doubles, "_schedule", schedule)
        return world.pods()

    return from_now


def test_it_is_replaced_without_a_gap_despite_anti_affinity(world, cluster, refuse):
    ((name, old),) = refuse(REPELLED).items()
    cluster.on_cluster(stale(world))
    (new,) = world.pods().values()
    assert new["metadata"]["name"] != name
    assert new["spec"]["nodeName"] == old["spec"]["nodeName"]
    assert world.doubles.fewest_ready == 1


def test_it_stays_on_a_node_that_is_full(world, cluster, refuse):
    old = refuse(FULL)
    assert "no node has room" in str(cluster.on_cluster(stale(world), stops=True))
    assert old.keys() <= world.pods().keys()
    assert world.doubles.fewest_ready == 1
