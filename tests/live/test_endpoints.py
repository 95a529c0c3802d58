"""The DNS Service keeps its endpoints while the kubelets of all its pods restart, and only then."""

import pytest

from plugins.module_utils.kube.client import Client
from plugins.module_utils.kube.objects import ref
from plugins.module_utils.repair.cluster import endpoints
from tests.live import objects
from tests.live.control_plane import TOKENS
from tests.live.plans import Plan
from tests.live.world import machine_id

PROBE = {"httpGet": {"path": "/ready", "port": 8181}, "periodSeconds": 1}
COREFILE = objects.COREFILE.replace("    health", "    ready\n    health")
HOLD = ("inspect", "lock", "hold_endpoints")


def service(world):
    found = world.client.get(objects.DNS_SERVICE)
    return found["metadata"]["labels"], found["spec"]


def is_held(world):
    return service(world)[1].get("publishNotReadyAddresses", False)


def install(world, hosts, **options):
    world.doubles.schedulable = hosts
    world.install_dns(COREFILE, real=False, replicas=len(hosts), **{"readinessProbe": PROBE, **options})


@pytest.mark.parametrize("workers", [["w1"], ["w1", "w2"]], ids=["as the canary", "after the other workers"])
def test_it_is_held_for_its_nodes_restart_alone_and_released_before_a_new_pod_exists(world, workers):
    install(world, ["w1"])
    before, old, seen = service(world), world.pods().keys(), []
    plan = Plan(world).kubelets(*(getattr(world, name) for name in workers))
    world.doubles.on_tick = lambda: seen.append(
        {**world.restarts(), "replaced": world.pods().keys() != old, "held": is_held(world)}
    )
    plan.run(noloop_verify=False)
    assert next(moment["held"] for moment in seen if moment["w1"])
    assert not any(moment["held"] for moment in seen if moment["w2"] < len(workers) - 1)
    assert {moment["held"] for moment in seen if moment["replaced"]} == {False}
    assert service(world) == before


@pytest.mark.parametrize(
    ("hosts", "restarting", "options"),
    [
        (["w1", "w2"], ["w1"], {}),
        (["cp", "w1", "w2"], ["cp", "w1", "w2"], {}),
        (["w1"], ["w1"], {"readinessProbe": None}),
        (["w1"], ["w1"], {"ready": False}),
    ],
    ids=["another pod serves", "pods on many nodes", "no probe", "a pod is really unready"],
)
def test_it_is_left_alone_where_that_is_needless_or_harmful(world, cluster, hosts, restarting, options):
    world.doubles.crashes = lambda pod: "ready" in options
    install(world, hosts, **options)
    assert cluster.on_cluster(steps=HOLD, restarting=restarting)["inspect"]["at_risk"] == {}
    assert not is_held(world)


def test_a_pod_that_cannot_pull_its_image_would_get_queries_too(world, cluster):
    install(world, ["w1"])
    with world.doubles.lock:  # so that no kubelet starts it
        spec = {"nodeName": "w1", "containers": [{"name": "coredns", "image": "missing"}]}
        stuck = ref("v1", "Pod", "kube-system", "stuck")
        world.plane.put(objects.item(stuck, metadata={"labels": {"k8s-app": "kube-dns"}}, spec=spec))
        assert cluster.on_cluster(steps=HOLD, restarting=["w1"])["inspect"]["at_risk"] == {}


def test_a_run_that_fails_releases_it(world, cluster):
    install(world, ["w1", "w2"])
    before = service(world)
    cluster.on_cluster(steps=HOLD, restarting=["w1", "w2"])
    assert is_held(world)
    cluster.on_cluster(steps=("close",))
    assert service(world) == before


def test_the_run_after_a_killed_one_releases_it_though_it_has_nothing_else_to_do(world, cluster):
    install(world, ["w1"])
    before = service(world)
    cluster.on_cluster(steps=HOLD, restarting=["w1"], lock_seconds=1)
    output = world.play("verify", passes=False, noloop_timeout=1).output
    assert "still has publishNotReadyAddresses" in " ".join(output.split()), output
    assert is_held(world)
    assert world.play("cluster", noloop_verify=False).changed == 1
    assert service(world) == before


def test_a_hold_that_we_may_not_end_is_a_note_and_stops_no_repair(world, cluster, tmp_path):
    install(world, ["w1"])
    cluster.on_cluster(steps=HOLD, restarting=["w1"])
    (tmp_path / "config").write_text(world.plane.kubeconfig_text({"token": TOKENS["reader"]}))
    reader = Client(str(tmp_path / "config"))
    for (note,) in (endpoints.hold(reader, [], patch_owned=False), endpoints.release(reader, patient=False)):
        assert note.startswith("remove publishNotReadyAddresses") and "forbidden" in note
    assert endpoints.release(world.client, patient=False) == [] and not is_held(world)


def test_a_rollback_holds_it_too(world):
    install(world, ["w1"])
    Plan(world).kubelets(world.w1).run(noloop_verify=False)
    before, seen = world.restarts()["w1"], []
    world.doubles.on_tick = lambda: seen.append((world.restarts()["w1"] > before, is_held(world)))
    world.play("rollback", noloop_verify=False)
    assert next(held for restarted, held in seen if restarted)
    assert not is_held(world)


def test_a_rollback_finds_a_node_that_is_not_named_after_its_host(world, cluster):
    install(world, ["w1"])
    hosts = {"short": [machine_id(world.w1)]}
    found = cluster.on_cluster(steps=("inspect",), nodes=hosts, restarting=["short"], undo="all")["inspect"]
    assert found["renamed"] == {"short": "w1"}
    assert list(found["at_risk"].values()) == [["w1"]]


@pytest.mark.parametrize("patch_owned", [False, True])
def test_a_service_that_gitops_owns_is_held_only_with_noloop_patch_owned(world, cluster, patch_owned):
    install(world, ["w1"])
    world.plane.edit(objects.DNS_SERVICE, {"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "dns:x"}}})
    try:
        found = cluster.on_cluster(steps=HOLD, restarting=["w1"], patch_owned=patch_owned)["inspect"]
        assert is_held(world) == bool(found["at_risk"]) == patch_owned
        assert any("belongs to Argo CD application dns" in note for note in found["notes"]) != patch_owned
    finally:
        world.plane.put(objects.dns_service())
