"""cluster.yml, verify.yml and rollback.yml from end to end, with real CoreDNS."""

from plugins.module_utils.kube.objects import dig, ref
from plugins.module_utils.paths import OWN_RESOLV_CONF, UNFINISHED_MARK
from tests.lab.ansible import MITOGEN, Ansible
from tests.lab.process import wait_for
from tests.live import objects
from tests.live.doubles import API_SERVER_MANIFEST
from tests.live.world import FORMER_UPSTREAM, OUTSIDE_NAME, QUICK, manifest, restarts_of

GUESSED_NAME = {"noloop_verify_name": ""}


def test_a_serving_cluster_is_repaired_in_order_and_rolled_back_from_another_controller(world):
    """Its pods have an old copy of the file, and would loop once recreated. The cloud controller waits for them."""
    taint = {"key": "node.cloudprovider.kubernetes.io/uninitialized", "effect": "NoSchedule"}
    for host in world.hosts:
        host.write("/etc/resolv.conf", f"nameserver {FORMER_UPSTREAM}\n")
        world.plane.edit(ref("v1", "Node", "", host.name), {"spec": {"taints": [taint]}})
    world.install_dns()
    world.use_local_stubs()
    world.plane.put(objects.occm())
    world.plane.put(objects.cloud_config(OUTSIDE_NAME))
    world.wait_for_pods("occm", 3)
    found, old_pods = world.state(), world.pods()

    forecast = world.play("cluster", "--check", "--diff", **GUESSED_NAME)
    foreseen = world.ansible.report()["apply"]
    assert world.state() == found and world.pods().keys() == old_pods.keys()
    assert "restart kubelet on w2" in forecast.output and "+Default" in forecast.output

    with world.no_query_lost():
        repair = world.play("cluster", "-vvv", "--diff", "--tags", "other", **GUESSED_NAME)
    done = world.ansible.report()["apply"]
    assert world.statuses() == dict.fromkeys(["cp", "w1", "w2", "cluster"], "applied") and done["verified"]
    assert f"resolves kubernetes.default.svc.cluster.local and {OUTSIDE_NAME}" in repair.output
    assert repair.changed == forecast.changed
    for place in ("cluster", "hosts"):
        assert str(done[place]).replace("applied", "pending") == str(foreseen[place])
    (canary,), (worker,), (control_plane,) = map(restarts_of, (world.w1, world.w2, world.cp))
    assert canary < worker < control_plane
    assert world.pods().keys().isdisjoint(old_pods) and world.doubles.fewest_ready == 2
    assert dig(world.client.get(objects.OCCM), "spec", "template", "spec", "dnsPolicy") == "Default"

    repaired = world.state(), world.restarts(), world.pods().keys()
    assert world.play("cluster").changed == 0
    assert world.play("verify").changed == 0
    assert (world.state(), world.restarts(), world.pods().keys()) == repaired

    elsewhere = Ansible(world.lab, {"kube_control_plane": [world.cp], "kube_node": world.hosts}, QUICK)
    output = elsewhere.playbook("noloop.dns.rollback", extra_vars={"noloop_settle_seconds": 1}).output
    assert "this fault will return: forward-loop" in output
    assert world.state() == found
    assert world.resolves(), "a pod that serves is kept when its replacement loops"


def test_a_killed_run_is_finished_by_the_next_while_a_node_is_dead(world):
    """CoreDNS crash-loops. The run is killed when every file is written, so the next plan finds the nodes right."""
    world.use_core("newest")
    world.use_local_stubs()
    world.doubles.schedulable = ["cp", "w1"]
    world.install_dns(ready=False)
    world.w2.stop()
    options = {"noloop_exclude": ["w2"]}

    world.kill_at_the_canary(**options)
    assert world.restarts() == {"cp": 0, "w1": 1} and world.cp.exists(UNFINISHED_MARK)

    world.play("cluster", **options)
    assert world.restarts() == {"cp": 1, "w1": 1}
    assert world.cp.read("/run/double/resolv_conf") == f"{OWN_RESOLV_CONF}\n"
    assert not world.cp.exists(UNFINISHED_MARK) and world.resolves()


def test_an_api_server_that_is_down_is_brought_back_and_the_run_goes_on(world):
    """It can't start, as it asks cluster DNS for etcd. And the Corefile has a loop, which only the API tells."""
    world.use_core("oldest")
    world.install_dns(objects.COREFILE.replace("/etc/resolv.conf", "127.0.0.1"), ready=False)
    world.doubles.api_server_starts = lambda text: "ClusterFirstWithHostNet" not in text
    world.cp.write(API_SERVER_MANIFEST, manifest("ClusterFirstWithHostNet", etcd="etcd.lab.test"), 0o600)
    wait_for(lambda: not world.plane.api_server.running, "the API server to end")

    assert "would restart the kubelet if kube-apiserver stays down" in world.play("cluster", "--check").output
    output = world.play("cluster").output
    assert "The API server is back" in output
    report = world.ansible.report()  # of both passes
    assert {"bootstrap-deadlock", "forward-loop"} <= {one["code"] for one in report["findings"]}
    assert not report["remaining"]
    assert "cp: run kubeadm upgrade with --patches /etc/kubernetes/patches" in output
    assert world.statuses() == {"cp": "applied", "cluster": "applied"}
    assert world.resolves() and world.restarts() == {"cp": 0, "w1": 0, "w2": 0}
    assert world.cp.sh("ls -A /etc/kubernetes/manifests") == "kube-apiserver.yaml\n"
    assert (
        world.client.get(ref("v1", "ConfigMap", "kube-system", "noloop-dns-journal"))["data"]["unfinished"] == "false"
    )


def test_an_api_server_that_stays_down_leaves_the_nodes_mended_and_the_run_failed(world, monkeypatch):
    """Under Mitogen, whose one process on each node takes every step."""
    for variable, value in MITOGEN.items():
        monkeypatch.setenv(variable, value)
    world.plane.api_server.stop()
    world.w1.write("/etc/resolv.conf", "nameserver 127.0.0.1\n")
    assert "run again once the API server answers" in world.play("cluster", passes=False).output
    assert world.statuses() == {"w1": "applied", "cluster": "unknown"}
    assert world.restarts() == {"cp": 0, "w1": 1, "w2": 0}


def test_verify_fails_on_a_cluster_that_is_not_as_planned_and_writes_nothing(world):
    world.install_dns()
    world.w1.write("/etc/resolv.conf", "nameserver 127.0.0.1\n")
    before = world.state()
    output = world.play("verify", passes=False).output
    assert f"{OWN_RESOLV_CONF} is not as planned on w1" in output
    assert "Cluster DNS answers, but the fix is not in place" in output
    assert world.state() == before
