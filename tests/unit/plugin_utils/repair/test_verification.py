"""The verifying and reporting steps, with the node that sends the queries replaced."""

from types import SimpleNamespace

import pytest

from plugins.plugin_utils.model.findings import Finding
from plugins.plugin_utils.model.inputs import Inputs
from plugins.plugin_utils.outputs import report
from plugins.plugin_utils.pipeline import Result
from plugins.plugin_utils.runtime import controller_files, reports, store
from plugins.plugin_utils.runtime.apply import on_cluster, state, summary, verification
from plugins.plugin_utils.runtime.apply.state import Node, Run, Settings

CLUSTER_DNS, UPSTREAM, STUB = "10.96.0.10", "198.51.100.53", "127.0.0.53"
INSIDE = "kubernetes.default.svc.cluster.local"


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setattr(store.constants, "DEFAULT_LOCAL_TMP", str(tmp_path))
    folder = tmp_path / "out"
    controller_files.write_report(folder, report.build(Result(Inputs([]), []), controller_files.now()))
    work = {"cluster_dns": [CLUSTER_DNS], "inside_name": INSIDE, "outside_name": "registry.example", "objects": []}
    store.save(work | {"air_gapped": False, "broken_before": False, "output_dir": str(folder)}, "work")
    store.save({"servers": [], "differences": []}, "apply-seen")
    return folder


def begin(parts, statuses, own=()):
    """A server that has no status makes the module fail."""

    def module(_, arguments):
        if not set(arguments["servers"]) <= set(statuses):
            return {"stopped": "dns_probe failed"}
        asked = [(server, query["name"]) for server in arguments["servers"] for query in arguments["queries"]]
        return {
            "results": [{"server": s, "name": n, "status": "answer" if n == INSIDE else statuses[s]} for s, n in asked]
        }

    store.save({"own_nameservers": list(own)}, "node-work", "cp")
    cluster = {"unverified": False}
    Run(parts, Settings(verify=True), ["cp"], kubeconfig="k", witness="cp", cluster=cluster, acts=True).save()
    return SimpleNamespace(module=module, check_mode=False, variables={})


@pytest.mark.parametrize(
    ("own", "control", "passes"),
    [
        ([UPSTREAM], {}, False),
        ([], {}, False),
        ([CLUSTER_DNS], {}, False),
        ([UPSTREAM], {UPSTREAM: "timeout"}, False),
        ([STUB], {STUB: "servfail"}, False),
        ([UPSTREAM], {UPSTREAM: "answer"}, False),
        ([UPSTREAM], {UPSTREAM: "refused"}, True),
        ([STUB], {STUB: "nxdomain"}, True),
    ],
)
def test_only_another_resolvers_denial_excuses_the_outside_name(out, own, control, passes):
    task = begin(["verify"], {CLUSTER_DNS: "servfail", **control}, own)
    verification.ask_after(task)
    published = summary.finish(task).get("outcome", {"verdict": "clean"})
    assert bool(summary.end(task)) != passes
    assert reports.read(out)["verdict"] == published["verdict"] == ("clean" if passes else "errors")
    assert bool(reports.read(out)["remaining"]) != passes


def test_a_repair_that_can_send_no_query_beforehand_fails_and_is_not_clean(out):
    task = begin(["kubelet", "verify"], {})
    verification.ask_before(task)
    assert summary.finish(task)["outcome"]["verdict"] == reports.read(out)["verdict"] == "incomplete"
    assert summary.end(task)["failed"] and "no query could be sent" in reports.read(out)["apply"]["failures"][0]


def test_an_api_servers_restart_outlasts_a_new_survey(out):
    state.note_api_restart()
    store.clear()
    assert state.seconds_since_api_restart() is not None and not state.work()


def test_errors_remain_until_every_part_is_applied_and_return_with_an_undo(out):
    found = reports.only(Finding("forward-loop", "It loops.", "", moments=("now",)))
    controller_files.write_report(out, reports.with_remaining(found, found["findings"]))
    store.save(state.work() | {"objects": [{"role": "coredns"}]}, "work")
    store.save({"cp": {"edits": [], "static_pod_edits": [], "restart": True}}, "node-works")
    store.save({"left": []}, "planned")
    Node("cp").save()

    def remaining_after(part, check_mode=False, **more):
        Run([part], Settings(), ["cp"], kubeconfig="k", **more).save()
        summary.finish(SimpleNamespace(check_mode=check_mode, variables={}))
        return len(reports.read(out)["remaining"])

    assert remaining_after("kubelet") == 1
    assert remaining_after("coredns", check_mode=True) == 1
    assert remaining_after("coredns", api_down="it is down") == 1
    assert remaining_after("coredns") == 0
    assert remaining_after("verify", undo="latest", failures=["DNS broke"]) == 1


def test_the_diff_of_a_corefile_hides_credentials():
    old, new = ({"data": {"Corefile": text}} for text in ("forward . 127.0.0.1", "credentials me hunter2"))
    target = {"api_version": "v1", "kind": "ConfigMap", "namespace": "kube-system", "name": "coredns"}
    patch = {"target": target, "old": old, "fields": new, "delete": False, "fingerprint": "1", "role": "coredns"}
    assert "-forward . 127.0.0.1" in on_cluster._diff(patch) and "hunter2" not in on_cluster._diff(patch)
