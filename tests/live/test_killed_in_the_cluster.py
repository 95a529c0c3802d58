"""A run is killed after each of its writes to the API server. The next run finishes it; a rollback undoes it."""

import itertools

import pytest

from plugins.module_utils.repair.cluster.fields import holds
from plugins.module_utils.repair.cluster.recreate import RETIRING
from tests.live import objects
from tests.live.plans import Plan

CHANGES = (
    (objects.CUSTOM_MAP, {"data": {"a.server": "a.test {\n}\n"}}, "coredns"),
    (objects.OCCM, {"spec": {"template": {"spec": {"dnsPolicy": "Default"}}}}, "occm"),
)


@pytest.fixture
def original(world):
    world.install_dns(real=False, replicas=1)
    occm = objects.occm()
    occm["spec"]["template"]["spec"]["nodeSelector"] = {"on": "no-node"}
    world.plane.put(occm)
    return world.objects()


def plan(world):
    planned = Plan(world).corefile()
    for target, patch, role in CHANGES:
        planned.patch(target, patch, role=role)
    return planned


def assert_one_pod_serves(world):
    world.wait_for_pods("kube-dns", 1)
    assert [RETIRING in pod["metadata"]["labels"] for pod in world.pods().values()] == [False]
    assert world.doubles.fewest_ready == 1


def test_the_next_run_finishes_and_a_rollback_undoes(world, cluster, original):
    for number in itertools.count(1):
        old_pods, wanted = world.pods(), plan(world)
        if cluster.on_cluster(wanted, kill_at=number) is not None:
            break
        # Once there is a journal, it alone must do.
        cluster.on_cluster(None if "ConfigMap noloop-dns-journal" in world.objects() else plan(world))
        assert all(holds(world.client.get(work), work["patch"]) for work in wanted.work["objects"]), number
        assert world.pods().keys().isdisjoint(old_pods), number
        assert_one_pod_serves(world)

        # The rollback is killed at each of its writes too.
        if cluster.on_cluster(undo="all", kill_at=number) is None:
            cluster.on_cluster(undo="all")
        assert world.objects() == original, number
        assert_one_pod_serves(world)
    assert number > 12


def test_a_rollback_instead_gives_back_every_object(world, cluster, original):
    for number in itertools.count(1):
        if cluster.on_cluster(plan(world), kill_at=number) is not None:
            break
        cluster.on_cluster(undo="all")
        assert world.objects() == original, number
        assert_one_pod_serves(world)
    assert number > 12
