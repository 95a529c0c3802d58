"""The role apply through Ansible and ssh, when something goes wrong."""

import contextlib
import re

import pytest

from plugins.module_utils.paths import OWN_RESOLV_CONF, UNFINISHED_MARK
from tests.lab.process import wait_for
from tests.live import objects
from tests.live.control_plane import ADMIN_KUBECONFIG, TOKENS
from tests.live.doubles import API_SERVER_MANIFEST
from tests.live.plans import Plan
from tests.live.world import CONFIG, IGNORANT_UPSTREAM, files_of, restarts_of

NO_QUERIES = {"noloop_verify": False}


@contextlib.contextmanager
def held_in_restart(plan, host, **variables):
    """A run that waits in a host's restart until the block ends."""
    host.write("/run/double/hangs", "")
    with plan.start(**variables) as run:
        wait_for(lambda: restarts_of(host) or not run.running, "the restart", 180)
        assert run.running, run.log
        yield run
        if host.running:
            host.run("rm", "/run/double/hangs")
        run.wait(180)


def test_a_full_disk_or_a_read_only_one_stops_every_node_before_its_first_write(world):
    world.w1.sh("mkdir /var/lib/noloop-dns; mount -t tmpfs -o size=64k full /var/lib/noloop-dns")
    world.w1.run("sh", "-c", "cat /dev/zero >/var/lib/noloop-dns/filler", check=False)
    world.w2.sh("mount --bind -o ro /var/lib/kubelet /var/lib/kubelet")
    try:
        before = world.state()
        output = Plan(world).kubelets().run(passes=False).output
        assert re.search(r"failed: w1: /var/lib/noloop-dns/\S+ can't be written \(No space left on device\)", output)
        assert f"failed: w2: {CONFIG} can't be written (Read-only file system)" in output
        assert world.state() == before
        assert world.statuses() == dict.fromkeys(["cp", "w1", "w2"], "pending")
    finally:
        world.w1.run("umount", "/var/lib/noloop-dns")
        world.w2.run("umount", "/var/lib/kubelet")


def test_a_kubeconfig_without_enough_rights_stops_every_node_before_its_first_write(world):
    world.install_dns(real=False)
    world.cp.write(ADMIN_KUBECONFIG, world.plane.kubeconfig_text({"token": TOKENS["reader"]}))
    before = world.state()
    output = Plan(world).kubelets().corefile().run("-vvv", "--diff", passes=False).output
    assert "lacks these rights" in output and "patch configmaps in kube-system" in output
    assert world.state() == before


def test_a_node_lost_half_way_is_unknown_and_the_rest_wait(world):
    world.install_dns(real=False)
    with held_in_restart(Plan(world).kubelets().corefile(), world.w2, **NO_QUERIES) as run:
        world.w2.stop()
    assert run.process.returncode != 0
    assert world.statuses() == {"w1": "applied", "w2": "unknown", "cp": "pending", "cluster": "pending"}
    assert world.restarts() == {"cp": 0, "w1": 1}
    assert world.cp.exists(UNFINISHED_MARK) and not world.cp.exists("/run/noloop-dns.lock")


def test_a_second_run_is_refused_and_an_edit_in_between_is_kept(world):
    world.install_dns(real=False)
    plan = Plan(world).kubelets(world.w1).corefile()
    with held_in_restart(plan, world.w1, **NO_QUERIES) as first:
        before = world.files(), world.client.get(objects.COREDNS_MAP)
        assert "holds the lock" in Plan(world).kubelets(world.w2).run(passes=False).output
        assert (world.files(), world.client.get(objects.COREDNS_MAP)) == before
        world.plane.edit(objects.COREDNS_MAP, {"data": {"Corefile": "# theirs"}})
    assert "ConfigMap kube-system/coredns has been changed by kubectl-edit since it was read" in first.log
    assert world.client.get(objects.COREDNS_MAP)["data"]["Corefile"] == "# theirs"
    assert world.statuses() == {"w1": "applied", "cluster": "pending"}


def test_a_canary_that_fails_is_put_back_and_no_other_kubelet_restarts(world):
    world.install_dns(real=False)
    world.w1.write("/run/double/breaks_on", f"{OWN_RESOLV_CONF}\n")
    before, pods = world.state(), world.pods().keys()
    output = Plan(world).kubelets().corefile().run(passes=False, noloop_timeout=3, **NO_QUERIES).output
    assert "after its restart, kubelet is failed" in output
    assert world.statuses() == {"w1": "reverted", "w2": "pending", "cp": "pending", "cluster": "pending"}
    assert (world.state(), world.pods().keys()) == (before, pods)
    assert (world.restarts(), world.w1.read("/run/double/state")) == ({"cp": 0, "w1": 2, "w2": 0}, "active\n")


def test_a_canary_that_runs_but_does_not_report_fails_too(world):
    world.doubles.deaf.add("w1")
    lease = {"api_version": "coordination.k8s.io/v1", "kind": "Lease", "namespace": "kube-node-lease", "name": "w1"}
    world.plane.edit(lease, {"spec": {"renewTime": "2020-01-01T00:00:00.000000Z"}})
    before = files_of(world.w1)
    output = Plan(world).kubelets(world.w1, world.w2).run(passes=False, noloop_timeout=2, **NO_QUERIES).output
    assert "w1 did not report as Ready" in output
    assert (files_of(world.w1)[CONFIG], world.restarts()["w2"]) == (before[CONFIG], 0)


@pytest.mark.parametrize(("caught_by", "core"), [("the roll", "oldest"), ("the verification", "newest")])
def test_a_change_that_breaks_dns_is_undone(world, caught_by, core):
    """The new upstream knows no name. From the controller, the roll can't ask the pods, and so replaces them."""
    world.use_core(core)
    world.install_dns(replicas=1)
    before, pods = world.state(), world.pods().keys()
    plan = Plan(world).kubelets(world.cp, upstream=IGNORANT_UPSTREAM).corefile(f"{objects.COREFILE}# new\n")
    world.doubles.schedulable = ["cp"]
    if caught_by == "the verification":
        plan.but(api_host="", kubeconfig=str(world.plane.kubeconfig))
    output = plan.run(passes=False, noloop_timeout=8).output
    assert "does not resolve keystone.lab.test" in output
    assert "The change was undone, and the cluster is as it was before it." in output
    assert world.statuses() == {"cp": "reverted", "cluster": "reverted"}
    assert world.state() == before
    assert (world.pods().keys() == pods) == (caught_by == "the roll")
    assert world.resolves()


def test_a_change_is_kept_if_what_it_replaced_was_broken(world):
    world.install_dns(real=False)
    plan = Plan(world).kubelets(world.w1).but(broken_before=True)
    assert "The change was kept" in plan.run(passes=False, noloop_timeout=3).output
    assert world.statuses() == {"w1": "applied", "cluster": "applied"}
    assert world.w1.exists(UNFINISHED_MARK), "the next run must verify it again"


def test_an_owner_that_reverts_the_change_is_named(world):
    world.install_dns(real=False)
    stock = {"data": {"Corefile": objects.COREFILE}}
    world.doubles.on_tick = lambda: world.plane.edit(objects.COREDNS_MAP, stock, "argocd-controller")
    output = (
        Plan(world)
        .corefile(owner="Argo CD application dns")
        .run(passes=False, noloop_settle_seconds=30, **NO_QUERIES)
        .output
    )
    assert "Argo CD application dns (writing as argocd-controller) has reverted the change" in output
    assert world.statuses() == {"cluster": "reverted"}


def test_the_only_api_server_needs_consent_and_is_put_back_if_it_does_not_start(world):
    before = world.state()
    plan = Plan(world).api_server("None")
    assert "cp: would restart kube-apiserver" in plan.run("--check", passes=False).output
    assert "Set noloop_restart_api_server=true" in plan.run(passes=False).output
    assert world.state() == before

    world.doubles.api_server_starts = lambda manifest: "None" not in manifest
    output = plan.run(passes=False, noloop_restart_api_server=True, noloop_timeout=15, **NO_QUERIES).output
    assert "with its new manifest, kube-apiserver does not stay up" in output
    assert world.statuses() == {"cp": "reverted"}
    world.plane.wait_until_ready()
    assert files_of(world.cp)[API_SERVER_MANIFEST] == before[0]["cp"][API_SERVER_MANIFEST]


def test_verify_undoes_a_change_that_was_never_verified_and_broke_dns(world):
    world.install_dns(replicas=1)
    before = world.state()
    harmful = Plan(world).corefile(objects.COREFILE.replace("/etc/resolv.conf", IGNORANT_UPSTREAM))
    harmful.but(api_host="", kubeconfig=str(world.plane.kubeconfig)).run(_noloop_parts=["coredns"])
    assert "The change was undone" in world.play("verify", passes=False).output
    assert world.state() == before
    wait_for(world.resolves, "the old Corefile to serve")


def test_a_user_who_is_not_root_is_told_before_any_write(world):
    before = world.state()
    run = Plan(world).kubelets().run(passes=False, ansible_become=True, ansible_become_user="nobody")
    assert "cp, w1 and w2: this needs root on the node" in run.output, run.output
    assert world.state() == before
