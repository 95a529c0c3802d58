"""One node's steps: what they refuse, and when they leave the kubelet alone."""

import time

import pytest

from plugins.module_utils.paths import OWN_RESOLV_CONF, UNFINISHED_MARK
from tests.live.doubles import on
from tests.live.plans import edit, kubelet_edits
from tests.live.world import CONFIG, files_of, restarts_of


def wanted(host, **fields):
    return {"edits": kubelet_edits(host), "static_pod_edits": [], "service": "kubelet", "restart": True, **fields}


@pytest.mark.parametrize("state", ["inactive", "failed"])
def test_a_kubelet_that_is_not_running_is_not_started(node, state):
    node.host.write("/run/double/state", f"{state}\n")
    assert "was not started" in node.on_node(wanted(node.host))["restart"]["notes"][0]
    assert OWN_RESOLV_CONF in node.host.read(CONFIG)
    assert restarts_of(node.host) == []


def test_new_content_for_the_same_file_restarts_nothing(node):
    original = files_of(node.host)
    node.on_node(wanted(node.host))
    moved = edit(node.host, "write", OWN_RESOLV_CONF, content="nameserver 198.18.0.7\n")
    node.on_node(wanted(node.host, edits=[moved], restart=False))
    assert (node.host.read(OWN_RESOLV_CONF), len(restarts_of(node.host))) == (moved["content"], 1)

    assert node.on_node(undo="all")["inspect"]["cured"] == ["a loop"]
    assert files_of(node.host) == original


def test_a_file_edited_since_it_was_read_is_not_overwritten(node):
    work = wanted(node.host)
    node.host.sh(f"echo 'maxPods: 50' >>{CONFIG}")
    edited = files_of(node.host)
    assert f"{CONFIG} has been changed since it was read" in node.on_node(work, stops=True)["stopped"]
    assert files_of(node.host) == edited


def test_a_rollback_refuses_to_overwrite_a_later_edit(node):
    node.on_node(wanted(node.host))
    node.host.sh(f"sed -i 's|^resolvConf: .*|resolvConf: \"{OWN_RESOLV_CONF}\"|' {CONFIG}")
    edited = files_of(node.host)
    assert f"{CONFIG} has been edited since" in node.on_node(undo="all", stops=True)["stopped"]
    assert files_of(node.host) == edited

    node.on_node(undo="all", keep_edits=True)
    assert files_of(node.host)[CONFIG] == edited[CONFIG]
    assert node.host.exists(OWN_RESOLV_CONF), "the edited file still names it"
    assert not node.host.exists("/etc/kubernetes/patches")


def test_our_file_stays_while_a_setting_that_we_did_not_write_names_it(node):
    original = files_of(node.host)
    node.on_node(wanted(node.host))
    node.host.write("/etc/default/kubelet", f"KUBELET_EXTRA_ARGS=--resolv-conf={OWN_RESOLV_CONF}\n")
    assert "while /etc/default/kubelet names it" in node.on_node(undo="all", stops=True)["stopped"]
    node.host.run("rm", "/etc/default/kubelet")
    node.on_node(undo="all")
    assert files_of(node.host) == original


def test_a_kubelet_that_we_broke_fails_the_gate_in_the_next_run_too(node):
    node.host.write("/run/double/breaks_on", f"{OWN_RESOLV_CONF}\n")
    for work in (wanted(node.host), wanted(node.host, edits=[], restart=False)):
        assert node.on_node(work, stops=True, timeout=1)["restart"]["gate"]


def test_the_lock_of_a_run_from_another_controller_expires(node):
    node.on_node(steps=["lock"], lock_seconds=600)
    assert "holds the lock on this node" in node.on_node(steps=["lock"], dead=[], stops=True)["stopped"]
    node.on_node(steps=["lock"], lock_seconds=1)
    time.sleep(1.1)
    node.on_node(wanted(node.host), dead=[])
    assert not on(node.host, "/run/noloop-dns.lock").exists()


def test_a_write_that_fails_after_the_preflight_is_finished_later(node):
    original, work = files_of(node.host), wanted(node.host)
    node.host.sh("mount --bind -o ro /var/lib/kubelet /var/lib/kubelet")
    try:
        assert "Read-only file system" in node.on_node(work, steps=["write"], stops=True)["stopped"]
    finally:
        node.host.run("umount", "/var/lib/kubelet")
    assert (files_of(node.host)[CONFIG], restarts_of(node.host)) == (original[CONFIG], [])

    node.on_node(wanted(node.host, edits=[], restart=False))
    assert node.host.read("/run/double/resolv_conf") == f"{OWN_RESOLV_CONF}\n"


def test_a_file_that_was_put_back_keeps_the_journal_open_and_frees_the_lock(node):
    work, found = wanted(node.host), node.host.read(CONFIG)
    files = node.on_node(work, steps=["inspect", "lock", "write", "restart"])["inspect"]["files"]
    written = {file["path"]: file["new"] for file in files}
    node.host.write(CONFIG, found)
    assert node.on_node(work, steps=["close"], written=written, stops=True)["close"]["changed_file"] == CONFIG
    assert node.host.exists(UNFINISHED_MARK) and not node.host.exists("/run/noloop-dns.lock")
