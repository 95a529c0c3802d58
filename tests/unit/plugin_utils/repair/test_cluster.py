import pytest

from plugins.plugin_utils.repair import cluster
from plugins.plugin_utils.repair.state import Access, Schedule
from tests.unit.plugin_utils.repair.builders import host, repair

DOWN = {"stopped": "the API server is down", "down": True}


@pytest.mark.parametrize(
    ("canary", "dns_hosts", "fields", "holds"),
    [
        ("w1", [], {}, [None, None]),
        ("w1", ["w1"], {}, [True, None]),
        ("w1", ["w2"], {}, [None, True]),
        ("w1", [], {"found": {"holding": True}}, [False, None]),
        ("w1", ["w2"], {"found": {"holding": True}}, [False, True]),
        ("w1", ["w1"], {"check_mode": True}, [None, None]),
        ("w1", ["w1"], {"stop": "error"}, [None, None]),
        ("w1", ["w1"], {"parts": ["verify"]}, [None, None]),
    ],
)
def test_the_endpoints_are_held_no_earlier_than_their_pods_node_restarts(canary, dns_hosts, fields, holds):
    state = repair(schedule=Schedule(True, canary, dns_hosts), **fields)
    assert [cluster.hold(state, for_canary) for for_canary in (True, False)] == holds


@pytest.mark.parametrize(("undo", "stop"), [("", "error"), ("latest", ""), ("all", "")])
def test_only_an_undo_goes_on_without_the_api_server(undo, stop):
    state = repair(undo=undo)
    cluster.inspected(state, [], DOWN)
    assert state.stop == stop and not cluster.due_change(state)


def test_only_nodes_that_were_ready_are_awaited_and_only_the_silent_one_fails():
    state, hosts = repair(found={"ready_nodes": ["w1", "w2"]}), [host(f"w{n}", restarted=1) for n in (1, 2, 3)]
    cluster.awaited(state, cluster.to_await(state, hosts), {"stopped": "w2 is silent", "gate": True, "nodes": ["w2"]})
    assert [(one.awaited, one.failed_gate) for one in hosts] == [(True, False), (True, True), (False, False)]


@pytest.mark.parametrize(
    ("reply", "fields", "replan", "fails"),
    [
        ({}, {}, True, False),
        ({}, {"again": True}, False, True),
        (DOWN, {}, False, True),
        (DOWN, {"settings": {"verify": False}}, False, False),
    ],
)
def test_an_api_server_that_is_back_is_planned_for_once(reply, fields, replan, fails):
    state = repair(access=Access("admin.conf", api_down="it is down"), **fields)
    assert not cluster.api_awaited(state, reply)
    assert (state.replan, bool(state.failures)) == (replan, fails)
