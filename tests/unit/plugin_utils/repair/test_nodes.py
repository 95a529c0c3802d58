import pytest

from plugins.plugin_utils.repair import nodes
from plugins.plugin_utils.repair.state import HostProgress
from tests.unit.plugin_utils.repair.builders import FILE, RESTARTS, host, node_found, repair


@pytest.mark.parametrize(
    ("parts", "undo", "found", "takes_part"),
    [
        (["kubelet"], "", {}, False),
        (["kubelet"], "", RESTARTS, True),
        (["kubelet"], "", {"unfinished": True}, True),
        (["coredns"], "", RESTARTS, False),
        (["verify"], "", {"unverified": True}, True),
        (["kubelet"], "latest", {"has_journal": True}, False),
        (["kubelet"], "latest", {"unverified": True}, True),
        (["rollback"], "all", {"has_journal": True}, True),
    ],
)
def test_who_takes_part(parts, undo, found, takes_part):
    one = HostProgress("w1")
    nodes.inspected(repair(parts, undo=undo), one, node_found(**found))
    assert one.takes_part == takes_part


@pytest.mark.parametrize(("undo", "stop"), [("", "error"), ("all", "error"), ("latest", "")])
def test_a_node_that_refuses_stops_all_others_unless_they_must_get_their_files_back(undo, stop):
    state, one = repair(undo=undo), host("w1")
    nodes.inspected(state, one, {"stopped": "the disk is full"})
    assert state.stop == stop and one.errors and not one.takes_part


def test_a_later_error_does_not_hide_that_the_change_did_harm():
    state, harmed, lost = repair(), host("w1"), host("w2")
    nodes.restarted(state, harmed, {"stopped": "its kubelet stays down", "gate": True})
    nodes.restarted(state, lost, {"stopped": "it can't be reached", "lost": True})
    assert state.stop == "gate" and harmed.failed_gate
    assert (harmed.status, lost.status) == ("pending", "unknown")


def test_a_change_is_applied_only_once_its_kubelet_has_restarted():
    state, one = repair(), host("w1")
    nodes.wrote(state, one, {})
    assert one.written and one.status == "pending"
    nodes.restarted(state, one, {"began": 7})
    assert (one.status, one.restarted) == ("applied", 7)


def test_a_file_that_was_put_back_is_named():
    one = host("w1", status="applied")
    nodes.closed(repair(), one, {"stopped": "changed", "changed_file": FILE["path"]})
    assert one.status == "reverted" and one.errors[0].endswith(f"reverted or rewritten {FILE['path']}")
