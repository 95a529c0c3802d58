"""A run is killed after each of its writes on a node. The next run finishes it; a rollback gives back every byte."""

import itertools
import os

import pytest

from plugins.module_utils.paths import OWN_KUBELET_DROP_IN, OWN_RESOLV_CONF, STATE_DIR, UNFINISHED_MARK
from plugins.module_utils.repair.node.journal import JOURNAL
from tests.live.doubles import on
from tests.live.plans import edit, kubelet_edits
from tests.live.world import CONFIG, files_of, manifest, reset_node, restarts_of

STATIC_POD = "/etc/kubernetes/manifests/proxy.yaml"
NOTHING = {"edits": [], "static_pod_edits": [], "service": "kubelet", "restart": False}


def as_found(host):
    reset_node(host)
    on(host, STATIC_POD).parent.mkdir()
    on(host, STATIC_POD).write_text(manifest("ClusterFirstWithHostNet"))
    os.chown(on(host, CONFIG), 12, 34)
    on(host, CONFIG).chmod(0o640)
    return files_of(host)


def plan(host):
    """What a planner would ask of the node as it is now."""
    edits = [*kubelet_edits(host), edit(host, "write", OWN_KUBELET_DROP_IN, content="[Service]\n")]
    pod = edit(host, "yaml", STATIC_POD, keys=["spec", "dnsPolicy"], value="Default")
    is_set = OWN_RESOLV_CONF in on(host, CONFIG).read_text()
    return {**NOTHING, "edits": [] if is_set else edits, "static_pod_edits": [pod], "restart": not is_set}


def outside_journal(host):
    return {path: file for path, file in files_of(host).items() if not path.startswith(STATE_DIR)}


def kubelet_file(host):
    return on(host, "/run/double/resolv_conf").read_text().strip()


def assert_pods_can_start(host):
    """Both now and after a reboot, the kubelet's file exists; and it has no second manifest to run."""
    configured = on(host, CONFIG).read_text().partition("resolvConf: ")[2].split()[0].strip('"')
    assert on(host, configured).exists() and on(host, kubelet_file(host)).exists()
    assert [path.name for path in on(host, STATIC_POD).parent.glob("[!.]*")] == ["proxy.yaml"]


def kills(host, run, before=lambda: None):
    """Leave the node as after each write in turn."""
    for number in itertools.count(1):
        as_found(host)
        before()
        if run(number) is not None:
            assert number > 20
            return
        assert_pods_can_start(host)
        yield number


@pytest.fixture
def repaired(node):
    as_found(node.host)
    node.on_node(plan(node.host))
    assert files_of(node.host)[CONFIG][:3] == (12, 34, 0o100640)
    return outside_journal(node.host)


def test_the_next_run_finishes(node, repaired):
    host = node.host
    for number in kills(host, lambda number: node.on_node(plan(host), kill_at=number)):
        if outside_journal(host).keys() & {OWN_RESOLV_CONF} and not restarts_of(host):
            assert on(host, UNFINISHED_MARK).exists(), number
        # In turns the planner sees what is left, or takes the node for healthy so that the journal alone must do.
        is_recorded = on(host, JOURNAL).exists() and CONFIG in on(host, JOURNAL).read_text()
        node.on_node(NOTHING if number % 2 and is_recorded else plan(host))
        assert outside_journal(host) == repaired, number
        assert (kubelet_file(host), len(restarts_of(host))) == (OWN_RESOLV_CONF, 1), number
        assert on(host, "/run/double/log").read_text().startswith("daemon-reload"), number
        assert not on(host, UNFINISHED_MARK).exists(), number


def test_a_rollback_gives_back_the_original_bytes(node):
    host, original = node.host, as_found(node.host)
    for number in kills(host, lambda number: node.on_node(plan(host), kill_at=number)):
        restarts = len(restarts_of(host))
        node.on_node(undo="all")
        assert files_of(host) == original, number
        assert (kubelet_file(host), len(restarts_of(host))) == ("/etc/resolv.conf", 2 * restarts), number


def test_a_killed_rollback_is_finished_by_the_next(node):
    host, original = node.host, as_found(node.host)
    for number in kills(
        host, lambda number: node.on_node(undo="all", kill_at=number), lambda: node.on_node(plan(host))
    ):
        node.on_node(undo="all")
        assert files_of(host) == original, number
        assert (kubelet_file(host), len(restarts_of(host))) == ("/etc/resolv.conf", 2), number


def test_a_repair_after_a_killed_rollback_does_not_go_on_undoing(node):
    host = node.host
    for number in kills(
        host, lambda number: node.on_node(undo="all", kill_at=number), lambda: node.on_node(plan(host))
    ):
        node.on_node(plan(host))
        assert kubelet_file(host) == OWN_RESOLV_CONF, number
        assert "dnsPolicy: Default" in on(host, STATIC_POD).read_text(), number
        assert_pods_can_start(host)
