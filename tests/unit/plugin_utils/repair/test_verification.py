from functools import partial

import pytest

from plugins.plugin_utils.probes.orders import NotSent
from plugins.plugin_utils.repair import verification
from plugins.plugin_utils.repair.state import Access, Health, Schedule
from plugins.plugin_utils.repair.verification import Answers
from tests.unit.plugin_utils.repair.builders import CLUSTER_DNS, answers, host, node_orders, orders, repair

UPSTREAM, STUB = "198.51.100.53", "127.0.0.53"


def asked(state, statuses, own=(), may_excuse=True):
    asker = node_orders(own_nameservers=list(own))
    return verification.ask(state, orders(), partial(answers, statuses), asker, may_excuse)


@pytest.mark.parametrize(
    ("own", "control", "passes"),
    [
        ([], {}, False),
        ([CLUSTER_DNS], {}, False),
        ([UPSTREAM], {UPSTREAM: "timeout"}, False),
        ([STUB], {STUB: "servfail"}, False),
        ([UPSTREAM], {UPSTREAM: "answer"}, False),
        ([UPSTREAM], {UPSTREAM: "refused"}, True),
        ([STUB], {STUB: "nxdomain"}, True),
    ],
)
def test_only_another_resolvers_denial_excuses_the_outside_name(own, control, passes):
    assert asked(repair(["verify"]), {CLUSTER_DNS: "servfail", **control}, own).resolved == passes


@pytest.mark.parametrize(("is_gone", "origin"), [(False, "in the pod shop/api-0"), (True, "")])
def test_the_queries_leave_from_a_pod_and_else_from_the_node(is_gone, origin):
    def send(sent):
        if is_gone and sent[0]["pods"]:
            return {"orders": [{"pod": "", "results": [{"not_run": "pod-gone"}] * len(sent[0]["queries"])}]}
        return answers({CLUSTER_DNS: "answer"}, sent)

    found = verification.ask(repair(), orders(), send, node_orders(pods=["shop/api-0"]), True)
    assert found.resolved and found.notes[0].partition("asked from ")[2].partition(", ")[2] == origin


@pytest.mark.parametrize(
    ("status", "corefile", "faults", "note"),
    [
        ("answer", "", [], "through a port-forward"),
        ("servfail", "", ["outside"], ""),
        ("refused", "acl", [], "not verified"),
        ("", "", [], "not verified"),
    ],
)
def test_with_no_node_the_pods_are_asked_through_tunnels(status, corefile, faults, note):
    def send(sent):
        assert [order["pods"] for order in sent] == [["dns/coredns-0"]]
        closed = {"orders": [{"pod": "", "results": [{"not_run": "no-tunnel"}] * len(sent[0]["queries"])}]}
        return answers({"10.244.0.2": status}, sent) if status else closed

    state = repair(hosts=(), access=Access("admin.conf"))
    state.health.seen["servers"] = [{"name": "", "addresses": {"coredns-0": "10.244.0.2"}, "troubles": []}]
    given = orders(dns_servers=[{"program": "coredns", "namespace": "dns", "corefile": corefile}])
    found = verification.ask(state, given, send, None, True)
    assert (list(found.faults), found.resolved) == (faults, status == "answer") and note in "".join(found.notes)


def test_a_query_that_cannot_be_sent_says_nothing_about_dns():
    def send(_):
        raise NotSent("it is down")

    state = repair()
    verification.conclude(state, verification.ask(state, orders(), send, node_orders(), True), [])
    assert (state.health.verdict, state.health.found_wanting) == ("Cluster DNS could not be asked.", False)
    assert "it is down" in state.failures[0]


def test_no_name_is_excused_before_the_change_nor_one_that_resolved_then():
    denied = {CLUSTER_DNS: "nxdomain", UPSTREAM: "nxdomain"}
    assert list(asked(repair(), denied, [UPSTREAM], may_excuse=False).faults) == ["outside"]
    assert list(asked(repair(health=Health(faults_before=[])), denied, [UPSTREAM]).faults) == ["outside"]


@pytest.mark.parametrize(("scheduled", "faults"), [(True, ["pods"]), (False, [])])
def test_pods_that_are_not_ready_are_a_fault_unless_no_node_takes_them_yet(scheduled, faults):
    server = {"name": "coredns", "addresses": {}, "troubles": ["Pending"], "scheduled": scheduled}
    state = repair(health=Health(seen={"differences": [], "servers": [server]}))
    assert list(asked(state, {CLUSTER_DNS: "answer"}).faults) == faults


@pytest.mark.parametrize(
    ("fields", "undone"),
    [
        ({"health": Health(faults_before=[])}, True),
        ({"health": Health(faults_before=["inside"])}, True),
        ({"health": Health(faults_before=["outside"])}, False),
        ({"health": Health(broken_before=True)}, False),
        ({"schedule": Schedule(acts=False)}, False),
        ({"undo": "all"}, False),
    ],
)
def test_only_a_new_fault_in_a_cluster_that_worked_undoes_the_change(fields, undone):
    state, hosts = repair(**fields), [host("w1", written=True, status="applied")]
    verification.conclude(state, Answers({"outside": ["it does not resolve"]}), [])
    assert state.failures and not state.health.verified
    assert verification.start_undo(state, hosts) == undone
    assert (state.undo == "latest", not state.stop, not hosts[0].written) == (undone,) * 3


def test_a_failed_gate_undoes_that_node_and_those_that_still_wait():
    hosts = [
        host("well", written=True, status="applied"),
        host("silent", written=True, status="applied", failed_gate=True),
        host("waiting", written=True),
        host("unwritten"),
        host("lost", written=True, failed_gate=True, lost=True),
    ]
    assert verification.start_undo(repair(stop="gate", health=Health(broken_before=True)), hosts)
    assert [one.name for one in hosts if one.takes_part] == ["silent", "waiting"]


def test_an_error_that_is_not_the_changes_fault_undoes_nothing():
    assert not verification.start_undo(repair(stop="error"), [host("w1", written=True)])


def test_a_verification_on_its_own_names_what_is_not_done():
    hosts = [host("w1"), host("w2"), host("w3", {"files": []})]
    assert verification.lacking(repair(["verify"]), hosts, has_errors=True) == [
        "/var/lib/kubelet/config.yaml is not as planned on w1 and w2",
        "a restart is pending on w3",
    ]
    assert verification.lacking(repair(["verify"]), [], has_errors=True) == ["the errors above are not repaired"]
    assert not verification.lacking(repair(), hosts, has_errors=True)
