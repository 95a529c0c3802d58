"""Which probes are sent, and what their results do to the report. The nodes are folders with a list of pods added."""

from dataclasses import replace

import pytest

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.inputs import LiveInput
from plugins.plugin_utils.model.measurements import LOOKUP, Measurement
from plugins.plugin_utils.model.pod_names import workload_of
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.repair.expected import expectations
from plugins.plugin_utils.report.sentences import render
from tests.cases import product
from tests.cases.fleet import Fleet

SERVICE, UPSTREAM, INSIDE = "10.96.0.10", "198.51.100.53", "kubernetes.default.svc.cluster.local"
PLAIN = {"is": ["debian", "plain", "kubeadm"]}
COREFILE = ". {\n  kubernetes cluster.local\n  forward . /etc/resolv.conf\n}\n"
DENY_ALL = {
    "apiVersion": "networking.k8s.io/v1",
    "kind": "NetworkPolicy",
    "metadata": {"name": "deny", "namespace": "shop"},
    "spec": {"podSelector": {}, "policyTypes": ["Egress"]},
}
UNTRACED = {**DENY_ALL, "apiVersion": "crd.antrea.io/v1beta1"}
UNTRACED["spec"] = {"appliedTo": [{"podSelector": {}}], "egress": [{"action": "Drop"}]}


def pod(key, address="", nameserver=SERVICE):
    program, addresses = ("coredns", [address]) if address else ("", [])
    return {"key": key, "host_network": False, "nameservers": [nameserver], "program": program, "addresses": addresses}


def running(folder, size=3, corefile=COREFILE, host=PLAIN, more=(), objects=(), **variables):
    """Every second node has a DNS pod, and the last has the pods of `more` too."""
    case = {"hosts": {"cp1": host}, "manifests": [{"object": "coredns", "corefile": corefile}], "vars": variables}
    inputs = Fleet(folder, case).inputs()
    (model,) = inputs.hosts
    own, hosts = Variables({**model.variables.values, "noloop_root": None}), []
    for number in range(size):
        pods = [pod(f"default/web-{number}"), *(more if number == size - 1 else ())]
        pods += [] if number % 2 else [pod(f"kube-system/coredns-{number}", f"10.244.{number}.2", UPSTREAM)]
        snapshot = {**model.snapshot, "hostname": f"n{number}", "pods": pods}
        hosts.append(replace(model, name=f"n{number}", snapshot=snapshot, variables=own))
    return replace(inputs, hosts=hosts, live=LiveInput(objects) if objects else None)


def chosen(inputs):
    return [probe for own in pipeline.probes_for(inputs).values() for probe in own]


def measured(inputs, status_of=lambda probe: ""):
    """Each probe succeeds, unless it is given a status."""

    def result(probe):
        exists = probe.purpose in ("inside", "expect") and probe.types[0] == "A"
        status = status_of(probe) or ("answer" if exists else "nxdomain")
        addresses = ["10.96.0.1"] * (status == "answer")
        step = {"server": SERVICE, "name": probe.name, "status": status, "addresses": addresses}
        if probe.server == LOOKUP:
            return Measurement(probe, lookup={"steps": [step], "result": step})
        return Measurement(probe, {"udp": {"statuses": {status: 32}, "ms": 1, "answers": addresses}})

    return replace(inputs, measurements=list(map(result, chosen(inputs))))


def test_a_nodes_share_does_not_grow_with_the_fleet_and_other_nodes_ask_every_dns_pod(tmp_path):
    small, large = (pipeline.probes_for(running(tmp_path / str(size), size)) for size in (10, 60))
    assert max(map(len, large.values())) == max(map(len, small.values()))
    links = [probe for own in large.values() for probe in own if probe.server.pod]
    assert len({probe.server.pod for probe in links if probe.server.node != probe.sender.node}) == 30


def test_each_forwarder_is_asked_from_the_dns_pods_for_its_own_zone_and_no_other_server_is(tmp_path):
    zones = "corp.test {\n  forward . 192.0.2.7:5353\n}\nsafe.test {\n  forward . tls://192.0.2.8\n}\n"
    probes = [probe for probe in chosen(running(tmp_path, corefile=COREFILE + zones)) if probe.server.hop == "upstream"]
    assert {probe.server.endpoint for probe in probes} == {UPSTREAM, "192.0.2.7:5353"}
    asked = {(probe.name, probe.sender.pods) for probe in probes if probe.server.port == 5353 and probe.sender.pods}
    assert asked == {("noloop-any.corp.test", (f"kube-system/coredns-{number}",)) for number in (0, 2)}


def test_a_resolver_on_the_node_is_a_hop_of_its_own(tmp_path):
    host = {"is": ["ubuntu", "resolved", "kubeadm"], "resolv_conf": "/run/systemd/resolve/resolv.conf"}
    own = [
        probe.server
        for probe in chosen(running(tmp_path, host=host))
        if probe.sender == ("node", "n1", (), "", "", False)
    ]
    assert [(server.hop, server.address, server.node) for server in own] == [
        ("node-resolver", "127.0.0.53", "n1"),
        ("upstream", UPSTREAM, ""),
    ]


def test_a_name_that_can_loop_is_not_sent_into_the_cluster(tmp_path):
    inputs = running(tmp_path, corefile=COREFILE.replace("/etc/resolv.conf", f"{SERVICE} {UPSTREAM}"))
    assert {probe.name for probe in chosen(inputs) if probe.sender.pods} == {INSIDE}


@pytest.mark.parametrize("change", [{"noloop_probe": False}, {"noloop_probe": "no"}, {"noloop_probe": "sometimes"}])
def test_nothing_is_sent_when_probes_are_off_or_the_setting_is_wrong(tmp_path, change):
    assert chosen(running(tmp_path, **change)) == []


def test_a_folder_sends_nothing_even_on_request(tmp_path):
    assert chosen(Fleet(tmp_path, {"hosts": {"cp1": PLAIN}, "vars": {"noloop_probe": True}}).inputs()) == []


def test_only_the_ready_pods_of_the_service_are_asked_where_the_api_server_was_read(tmp_path):
    def listed(name, address, ready="True", app="kube-dns"):
        metadata = {"name": name, "namespace": "kube-system", "labels": {"k8s-app": app}}
        status = {"conditions": [{"type": "Ready", "status": ready}], "podIPs": [{"ip": address}]}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"nodeName": "far"}, "status": status}

    service = {"kind": "Service", "metadata": {"name": "kube-dns", "namespace": "kube-system"}}
    service |= {"apiVersion": "v1", "spec": {"clusterIP": SERVICE, "selector": {"k8s-app": "kube-dns"}}}
    pods = [listed("coredns-0", "10.244.0.2"), listed("coredns-2", "10.244.2.2", ready="False")]
    pods += [listed("coredns-9", "10.244.9.2"), listed("coredns-edge", "10.244.8.2", app="gateway")]
    asked = {probe.server for probe in chosen(running(tmp_path, objects=[service, *pods])) if probe.server.pod}
    assert {(server.address, server.node) for server in asked} == {("10.244.0.2", "n0"), ("10.244.9.2", "far")}


@pytest.mark.parametrize(
    ("name", "workload"),
    [
        ("shop/api-7c5ddbdf54-x2lqp", "shop/api"),
        ("shop/log-agent-x2lqp", "shop/log-agent"),
        ("shop/db-12", "shop/db"),
        ("shop/backup-29231400-x2lqp", "shop/backup"),
        ("shop/redis-cache", "shop/redis-cache"),
    ],
)
def test_a_pods_name_tells_its_workload(name, workload):
    assert workload_of(name) == workload


def test_an_expected_name_is_looked_up_by_its_own_client(tmp_path):
    expect = [{"name": "db.corp.test", "from": "shop/api-0"}, {"name": "nas.corp.test", "from": "node/n1"}]
    inputs = running(tmp_path, more=[pod("shop/api-0")], noloop_expect=expect)
    lookups = [(probe.name, probe.sender.node, probe.sender.pods) for probe in chosen(inputs) if probe.server == LOOKUP]
    assert sorted(lookups) == [("db.corp.test", "n2", ("shop/api-0",)), ("nas.corp.test", "n1", ())]
    run = product.audit(measured(inputs, lambda probe: "nxdomain" * (probe.name == "db.corp.test")))
    assert run.codes() == ["probe-failed"]
    assert f"db.corp.test fail at the upstream {UPSTREAM}" in run.report["findings"][0]["summary"]


def test_the_verification_asks_where_the_client_runs_and_spares_an_accepted_name(tmp_path):
    names = ["example.com", {"name": "example.com", "from": "node/n1"}, "wiki.cluster.local."]
    result = pipeline.run(running(tmp_path, noloop_expect=names, noloop_accept=["name-unresolved"]))
    from_pod, from_node, accepted = expectations(result, result.planning, "n2")
    assert (from_pod.host, from_pod.after.probe.sender.pods, from_node.host) == ("n2", ("default/web-2",), "n1")
    assert render(accepted.after) == "its finding is accepted"


def test_a_failed_probe_leaves_the_plan_as_it_is_and_blocks_no_repair(tmp_path):
    inputs = running(tmp_path, host=PLAIN | {"dns": [UPSTREAM, "192.0.2.99"]}, upstream_dns_servers=["203.0.113.53"])
    dead = measured(inputs, lambda probe: "timeout" * (probe.server.address == "192.0.2.99"))
    before, after = product.audit(inputs).report, product.audit(dead).report
    assert before["changes"] and (after["plan"], after["changes"]) == (before["plan"], before["changes"])
    assert (before["verdict"], after["verdict"], after["refused"]) == ("clean", "errors", False)
    assert after["remaining"] == [after["measured"]["causes"][0]["finding"]]
    accepted = replace(dead, variables=Variables({**dead.variables.values, "noloop_accept": after["remaining"]}))
    assert product.audit(accepted).codes("warning").count("setting-ignored") == 0
    assert product.audit(accepted).report["verdict"] == "clean"


def test_a_wildcard_is_reported_by_default(tmp_path):
    inputs = measured(running(tmp_path), lambda probe: "answer" * probe.name.endswith(".corp.example"))
    assert product.audit(inputs).codes("warning") == ["search-list"]


def test_a_query_that_works_against_the_prediction_is_told(tmp_path):
    report = product.audit(measured(running(tmp_path, host=PLAIN | {"resolv_conf": "/etc/gone.conf"}))).report
    assert f"{INSIDE} is predicted to fail at" in report["measured"]["differences"][0]
    assert "probe-failed" not in {finding["code"] for finding in report["findings"]}


def test_a_probe_that_was_not_run_is_no_pass(tmp_path):
    inputs = running(tmp_path)
    unsent = [Measurement(probe, not_run="denied") for probe in chosen(inputs)]
    run = product.audit(replace(inputs, measurements=unsent))
    assert (run.codes(), run.report["measured"]["basis"]) == ([], "predicted")
    assert {hop["state"] for hop in run.report["measured"]["hops"]} == {"not-run"}
    assert "only predicted, with no real query: entering a pod's network needs root" in " ".join(run.log.split())


@pytest.mark.parametrize(
    ("pods", "silent", "state"),
    [
        (["shop/api-0", "shop/db-0"], "", "judged"),
        (["shop/api-0", "shop/db-0"], "shop/db-0", "not-judged"),
        ([], "", "not-judged"),
    ],
)
def test_probes_vouch_for_a_policy_only_if_each_workload_under_it_resolves(tmp_path, pods, silent, state):
    inputs = running(tmp_path, more=list(map(pod, pods)), objects=[UNTRACED])
    report = product.audit(measured(inputs, lambda probe: "timeout" * (silent in probe.sender.pods))).report
    assert [entry["state"] for entry in report["coverage"] if entry["subject"] == "shop/deny"] == [state]
    assert report["verdict"] == ("clean" if state == "judged" else "incomplete")


def test_a_running_pod_on_each_node_looks_up_a_name_that_any_pod_is_to_resolve(tmp_path):
    lookups = [probe for probe in chosen(running(tmp_path, noloop_expect=["db.corp.test"])) if probe.server == LOOKUP]
    assert [probe.sender.pods for probe in lookups] == [(f"default/web-{number}",) for number in range(3)]


def test_no_server_is_asked_on_the_word_of_an_assumed_corefile(tmp_path):
    zones = [{"zones": ["lab.example"], "nameservers": ["203.0.113.7"]}]
    declared = {"upstream_dns_servers": ["203.0.113.9"], "coredns_external_zones": zones}
    inputs = running(tmp_path, host={"is": ["debian", "plain", "kubespray"]}, **declared)
    asked = {probe.server.address for probe in chosen(replace(inputs, manifests=()))}
    assert "10.244.0.2" in asked and not asked & {"203.0.113.7", "203.0.113.9"}


def test_an_air_gapped_site_sends_an_expected_name_only_if_it_stays_inside(tmp_path):
    corefile = f"{COREFILE}lab.example {{\n  forward . 203.0.113.7\n}}\n"
    expected = ["example.org.", "git.lab.example."]
    inputs = running(tmp_path, corefile=corefile, noloop_air_gapped=True, noloop_expect=expected)
    names = {probe.name.rstrip(".") for probe in chosen(inputs)}
    assert "git.lab.example" in names and not names & {"example.org", "example.com"}
    inside_only = [found for found in measured(inputs).measurements if found.probe.purpose == "inside"]
    explained = product.explain(replace(inputs, measurements=inside_only), "example.org.")
    assert "would leave an air-gapped site" in " ".join(explained.log.split())
