"""A serving DNS pod goes only if its disruption budget allows it, and its replacement can't start on a looping node."""

import pytest

from plugins.module_utils.kube.objects import dig, ref
from tests.lab.process import wait_for
from tests.live import objects
from tests.live.plans import PINNED, Plan, dns_server
from tests.live.test_cluster_steps import stale

BUDGET = ref("policy/v1", "PodDisruptionBudget", "kube-system", "dns")


@pytest.fixture
def budget(world):
    def put(app="kube-dns", **limit):
        world.plane.put(objects.item(BUDGET, spec={"selector": {"matchLabels": {"k8s-app": app}}, **limit}))
        wait_for(lambda: dig(world.client.get(BUDGET), "status", "observedGeneration"), "the budget's status")

    yield put
    world.client.delete(BUDGET)


def test_a_budget_that_allows_no_disruption_is_met_by_starting_the_new_pod_first(world, cluster, budget):
    world.install_dns(real=False)
    budget(maxUnavailable=0)
    old = world.pods()
    cluster.on_cluster(stale(world))
    assert world.pods().keys().isdisjoint(old) and world.doubles.fewest_ready == 2


@pytest.mark.parametrize("lameduck", ["lameduck 1s", ""])
def test_with_no_room_for_a_new_pod_the_budget_stops_the_run_until_it_is_lifted(world, cluster, budget, lameduck):
    world.doubles.one_pod_per_node = True
    world.install_dns(objects.COREFILE.replace("lameduck 1s", lameduck), real=False, replicas=3)
    budget(minAvailable=3)
    old = world.pods()
    outcome = cluster.on_cluster(stale(world), stops=True, timeout=5)
    assert "disruption budget" in outcome["stopped"] and not outcome["roll"].get("gate")
    wait_for(lambda: world.pods().keys() == old.keys(), "the ReplicaSet to drop the new pod")
    assert world.doubles.fewest_ready == 3
    if lameduck:
        budget(minAvailable=2)
        assert cluster.on_cluster()["roll"]["recreated"] == list(old)


def test_a_node_cache_has_its_budget_too_but_not_for_pods_that_serve_nobody(world, cluster, budget):
    world.doubles.crashes = lambda pod: pod["spec"]["nodeName"] == "w1"
    world.plane.put(objects.node_cache())
    wait_for(lambda: sum("podIP" in pod["status"] for pod in world.pods("node-local-dns").values()) == 3, "the pods")
    budget("node-local-dns", minAvailable=3)
    old = world.pods("node-local-dns")
    world.doubles.crashes = lambda pod: pod["spec"]["nodeName"] == "w1" and pod["metadata"]["name"] in old
    stopped = cluster.on_cluster(stale(world, "node-local-dns", objects.NODE_CACHE), stops=True, timeout=5)["stopped"]
    assert "disruption budget" in stopped
    assert {old[name]["spec"]["nodeName"] for name in old.keys() - world.pods("node-local-dns").keys()} == {"w1"}


def test_stale_pods_wait_until_no_unchecked_node_can_take_a_new_one(world, cluster):
    world.install_dns(real=False)
    old, plan = world.pods(), stale(world).but(unchecked_nodes=["w2"])
    outcome = cluster.on_cluster(plan, stops=True)
    assert "could start on w2" in outcome["stopped"] and not any(outcome["inspect"]["pods"].values())
    assert world.pods().keys() == old.keys()
    world.plane.edit(ref("v1", "Node", "", "w2"), {"spec": {"unschedulable": True}})
    assert cluster.on_cluster(plan)["roll"]["recreated"] == list(old)


@pytest.mark.parametrize("reads_resolv_conf", [True, False])
def test_beside_an_unchecked_node_pods_that_read_resolv_conf_reload_a_new_corefile(world, cluster, reads_resolv_conf):
    world.install_dns(real=False, replicas=1)
    old = world.pods()
    plan = Plan(world).but(unchecked_nodes=["w2"], dns_servers=[dns_server(reads_resolv_conf=reads_resolv_conf)])
    done = cluster.on_cluster(plan.corefile(PINNED))["roll"]
    assert (world.pods().keys() == old.keys()) == (done["recreated"] == []) == reads_resolv_conf
    assert any("reload the new Corefile" in note for note in done["notes"]) == reads_resolv_conf


def test_only_the_node_cache_on_an_unchecked_node_stays(world, cluster):
    world.plane.put(objects.node_cache())
    world.wait_for_pods("node-local-dns", 3)
    old = world.pods("node-local-dns")
    cluster.on_cluster(stale(world, "node-local-dns", objects.NODE_CACHE).but(unchecked_nodes=["w2"]), stops=True)
    assert [old[name]["spec"]["nodeName"] for name in old.keys() & world.pods("node-local-dns").keys()] == ["w2"]


def test_a_rollout_waits_with_its_corefile_until_no_unchecked_node_can_take_a_new_pod(world, cluster):
    world.install_dns(real=False, replicas=1)
    before, old = world.objects(), world.pods()
    plan = Plan(world).corefile(f"{objects.COREFILE}# new\n").but(unchecked_nodes=["w2"])
    plan.patch(objects.COREDNS, {"spec": {"template": {"spec": {"hostAliases": [{"ip": "198.18.0.9"}]}}}})
    outcome = cluster.on_cluster(plan, stops=True)
    assert "could start on w2" in outcome["stopped"] and "has to wait" in outcome["inspect"]["notes"][0]
    assert before.items() <= world.objects().items() and world.pods().keys() == old.keys()
    world.plane.edit(ref("v1", "Node", "", "w2"), {"spec": {"unschedulable": True}})
    cluster.on_cluster(plan)
    assert [pod["spec"]["hostAliases"] for pod in world.pods().values()] == [[{"ip": "198.18.0.9"}]]


def test_the_only_pod_reloads_a_new_corefile_where_no_second_has_room(world, cluster):
    world.doubles.schedulable, world.doubles.one_pod_per_node = ["w1"], True
    world.install_dns(real=False, replicas=1)
    old = world.pods()
    done = cluster.on_cluster(Plan(world).corefile())["roll"]
    assert done["recreated"] == [] and "It reloads the new Corefile" in done["notes"][0]
    wait_for(lambda: world.pods().keys() == old.keys(), "the ReplicaSet to drop the new pod")
    assert world.doubles.fewest_ready == 1
