from dataclasses import replace

import pytest

from plugins.plugin_utils.repair import nodes, preflight
from plugins.plugin_utils.repair.state import Access, ClusterProgress, HostProgress, Schedule
from tests.unit.plugin_utils.repair.builders import host, node_orders, orders, repair

ONLY_API = {"takes_api": True}


def decided(hosts, planned=None, done=(), **fields):
    state = repair(hosts=[one.name for one in hosts], schedule=Schedule(), **fields)
    servers = [{"reads_resolv_conf": True}]
    preflight.decide(state, hosts, orders(dns_servers=servers), planned or {}, set(done))
    return state


def test_an_idle_cloud_controller_is_not_restarted_onto_the_old_file():
    found = ClusterProgress(found={"has_steps": True})
    state = repair(hosts=["cp1"], parts=["occm"], cluster=found)
    late = {"cp1": node_orders(restart=True)}
    assert "cloud controller's new pod" in preflight._comes_too_early(state, orders(idle=[{}]), late, set())
    assert not preflight._comes_too_early(state, orders(), late, set())


def test_only_hosts_that_share_a_name_get_one_that_no_node_can_have():
    names = {"a": "localhost", "b": "localhost", "c": "worker", "down": "", "gone": ""}
    hosts = [HostProgress(name, node_name=node_name) for name, node_name in names.items()]
    preflight.tell_apart(hosts)
    assert [one.node_name for one in hosts] == ["host a", "host b", "worker", "", ""]


@pytest.mark.parametrize(
    ("hosts", "canary"),
    [
        ([host("cp"), host("w1"), host("w2")], "w1"),
        ([host("dns"), host("w2")], "w2"),
        ([host("cp"), host("dns")], "dns"),
        ([host("w1", {"was_healthy": False}), host("w2", {"will_restart": False}), host("w3")], "w3"),
        ([host("w1", takes_part=False), host("w2")], "w2"),
        ([host("w1"), host("cp", {"begun": True})], "cp"),
        ([host("cp"), host("server", ONLY_API)], ""),
    ],
)
def test_the_canary_is_an_interrupted_host_or_else_a_healthy_worker_without_the_dns_pods(hosts, canary):
    assert decided(hosts, found={"at_risk": {"kube-dns": ["dns"]}}).schedule.canary == canary


def test_each_written_host_has_one_turn_until_the_repair_stops():
    hosts = [host(name, written=name != "unwritten") for name in ("cp", "dns", "w1", "w2", "unwritten")]
    state = decided(hosts, found={"at_risk": {"kube-dns": ["dns"]}})
    assert [nodes.turn_of(state, one) for one in hosts] == ["control_plane", "dns_worker", "canary", "worker", None]
    state.halt("w1", "its kubelet stays down", gate=True)
    assert {nodes.turn_of(state, one) for one in hosts} == {None}


def test_many_restarts_lengthen_the_locks():
    hosts = [host(f"w{number}") for number in range(60)]
    assert decided(hosts[:50], settings={"batch_size": 5}).schedule.extra_lock_seconds == 0
    assert decided(hosts, settings={"batch_size": 5}).schedule.extra_lock_seconds == 60


@pytest.mark.parametrize(
    ("found", "acts"),
    [({}, False), ({"has_steps": True}, True), ({"holding": True}, True), ({"unfinished": True}, True)],
)
def test_a_run_with_nothing_to_do_takes_no_lock(found, acts):
    assert decided([host("w1", takes_part=False)], found=found).schedule.acts == acts


@pytest.mark.parametrize(
    ("found", "fields", "refused"),
    [
        (ONLY_API, {}, True),
        (ONLY_API, {"parts": ["rollback"], "undo": "all"}, True),
        (ONLY_API, {"cluster": ClusterProgress()}, True),
        (ONLY_API, {"settings": {"restart_api_server": True}}, False),
        (ONLY_API, {"found": {"api_servers": 3}}, False),
        (ONLY_API, {"undo": "latest"}, False),
        (ONLY_API, {"parts": ["verify"]}, False),
        (ONLY_API | {"begun": True}, {}, False),
        ({}, {}, False),
    ],
)
def test_the_only_api_server_restarts_only_with_consent(found, fields, refused):
    state = decided([host("cp", found)], **fields)
    assert (state.stop == "error") == refused
    assert ["noloop_restart_api_server=true" in failure for failure in state.failures] == [True] * refused


def test_check_mode_fails_without_consent_but_goes_on_to_list_the_changes():
    state = decided([host("cp", ONLY_API)], check_mode=True)
    assert state.failures and not state.stop


@pytest.mark.parametrize(
    ("parts", "done", "refused"),
    [(["coredns"], [], True), (["coredns"], ["w1"], False), (["kubelet", "coredns"], [], False)],
)
def test_dns_pods_are_not_recreated_before_their_kubelets_have_the_new_file(parts, done, refused):
    state = decided([host("w1")], {"w1": node_orders(restart=True)}, done, parts=parts, found={"has_steps": True})
    assert bool(state.stop) == refused


def test_a_resumed_change_keeps_what_its_journal_says_of_the_state_before_it():
    assert decided([host("w1", {"unverified": True, "broken_before": True})]).health.broken_before


def test_a_rollback_asks_a_serving_api_server_and_leaves_the_objects_under_a_limit():
    hosts = [host("w1"), host("cp1", {"kubeconfig": "a"}), host("cp2", {"kubeconfig": "b", "serves_api": True})]
    whole, partial = (repair(["rollback"], access=Access()) for _ in range(2))
    partial.scope = replace(partial.scope, partial=True)
    for state in (whole, partial):
        preflight.choose_access(state, hosts)
    assert whole.access == Access("b", "cp2", query_host="cp2", live=True)
    assert not partial.access.kubeconfig and "--limit" in partial.notes[0]
