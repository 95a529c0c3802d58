"""The steps with their store and the report, and with the node that sends the queries replaced."""

from types import SimpleNamespace

import pytest
from ansible import constants

from plugins.plugin_utils.model.findings import Finding
from plugins.plugin_utils.model.inputs import Inputs
from plugins.plugin_utils.model.messages import message
from plugins.plugin_utils.pipeline import Result
from plugins.plugin_utils.repair.state import Access, HostProgress
from plugins.plugin_utils.report import output_folder, report_json, revisions
from plugins.plugin_utils.runtime import slots
from plugins.plugin_utils.runtime.adapter import ModuleReply
from plugins.plugin_utils.runtime.apply import ending, on_dns, step
from plugins.plugin_utils.runtime.store import Lifetime
from tests.unit.plugin_utils.repair.builders import CLUSTER_DNS, answers, node_orders, orders, repair

UPSTREAM = "198.51.100.53"
finish = step.once(ending.finish)


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "DEFAULT_LOCAL_TMP", str(tmp_path))
    folder = tmp_path / "out"
    output_folder.write_report(folder, report_json.build(Result(Inputs([]), []), output_folder.now()))
    slots.ORDERS.put(orders(output_dir=str(folder)))
    slots.NODE_ORDERS["cp"].put(node_orders(own_nameservers=[UPSTREAM]))
    return folder


def statistic(result):
    return result and result["ansible_stats"]["data"]["noloop"]


def begin(state, statuses=()):
    """A server that has no status makes the module fail."""

    def call(_function, sent):
        if not {query["server"] for order in sent for query in order["queries"]} <= set(statuses):
            return ModuleReply({"failed": True, "msg": "it broke"})
        return ModuleReply({"outcome": {**answers(statuses, sent), "seconds": 0}})

    step.save(state, [HostProgress("cp")])
    step.STOP.put("")
    return SimpleNamespace(call=call, host="cp", delegate="", variables={})


@pytest.mark.parametrize(
    ("control", "passes"), [({}, False), ({UPSTREAM: "answer"}, False), ({UPSTREAM: "refused"}, True)]
)
def test_the_task_the_statistic_and_the_report_agree_on_a_verification(out, control, passes):
    task = begin(repair(["verify"]), {CLUSTER_DNS: "servfail", **control})
    step.once(on_dns.ask_after)(task)
    published = statistic(finish(task)) or {"verdict": "clean"}
    assert bool(ending.end(task)) != passes
    assert revisions.read(out)["verdict"] == published["verdict"] == ("clean" if passes else "errors")
    assert bool(revisions.read(out)["remaining"]) != passes


def test_a_repair_that_can_send_no_query_beforehand_fails_and_is_not_clean(out):
    task = begin(repair(["kubelet", "verify"]))
    step.once(on_dns.ask_before)(task)
    assert statistic(finish(task))["verdict"] == revisions.read(out)["verdict"] == "incomplete"
    assert ending.end(task)["failed"] and "no query could be sent" in revisions.read(out)["apply"]["failures"][0]


def test_an_error_does_not_overwrite_the_failed_gate_of_a_host_that_runs_beside_it(out):
    def fail(own, _host):
        step.STOP.put("gate")
        own.repair.halt("cp", "the disk is full")

    step.per_host(fail)(begin(repair()))
    assert step.STOP.get() == "gate"


def test_an_api_servers_restart_outlasts_a_new_survey(out):
    step.API_RESTART.put(0)
    Lifetime.SURVEY.end()
    assert step.seconds_since_api_restart() is not None and not slots.ORDERS.get()


def test_errors_remain_until_every_part_is_applied_and_return_with_an_undo(out):
    summary, fix = message("pipeline.unfinished"), message("pipeline.unfinished-fix")
    found = revisions.only(Finding("forward-loop", summary, fix, moments=("now",), subject=("a loop",)))
    output_folder.write_report(out, revisions.with_remaining(found, found["findings"]))
    slots.ORDERS.put(orders(output_dir=str(out), objects=[{"role": "coredns"}]))
    slots.ALL_NODE_ORDERS.put({"cp": node_orders(restart=True)})
    slots.PLANNED.put(slots.Planned({}, [], []))

    def remaining_after(part, **fields):
        finish(begin(repair([part], **fields)))
        return len(revisions.read(out)["remaining"])

    assert remaining_after("kubelet") == 1
    assert remaining_after("coredns", check_mode=True) == 1
    assert remaining_after("coredns", access=Access("admin.conf", api_down="it is down")) == 1
    assert remaining_after("coredns") == 0
    assert remaining_after("verify", undo="latest", failures=["DNS broke"]) == 1
