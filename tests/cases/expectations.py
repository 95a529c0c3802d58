"""Hold the collection to what a case expects: audit, repair, and repair again."""

import json
import re

import yaml

from plugins.module_utils import corefile
from plugins.module_utils.root import Root
from plugins.plugin_utils.routing import Router

_MAY_CHANGE = re.compile(
    r"etc/(kubernetes|rancher)/|var/lib/(kubelet|noloop-dns)/|etc/(default|sysconfig)/kubelet$|.*/zz-noloop.conf"
)
_SECRETS = ("SECRET-", "U0VDUkVU", "NFQ1JFVC", "TRUNSRVQt")  # as text, and in base64 at each alignment


def hold(fleet, play):
    case, before = fleet.case, fleet.contents()
    audit = play("audit")
    _findings(case, audit)
    assert audit.passed == (case["outcome"] == "unchanged")
    assert fleet.contents() == before

    repair = play("cluster")
    assert repair.passed == (case["outcome"] != "refused"), repair.log[-3000:]
    after = fleet.contents()
    for host, _, path in (name.partition("/") for name in after | before if after.get(name) != before.get(name)):
        assert case["outcome"] == "fixed" and host not in case.get("untouched", []), f"{host}: {path}"
        assert _MAY_CHANGE.match(path), path
    for run in (audit, repair):
        assert not [mark for mark in _SECRETS if mark in json.dumps([run.log, run.report, run.outputs])]
    if case["outcome"] == "refused":
        return
    for name, host in case["hosts"].items():
        if "dns_after_install" in host:
            fleet.lay_out(name, host | {"dns": host["dns_after_install"]})
    _nodes(fleet, repair)
    _cluster(case, repair)

    settled, again = fleet.contents(), play("cluster")
    assert again.passed, again.report["findings"]
    assert fleet.contents() == settled
    assert again.outputs["Corefile"] == repair.outputs["Corefile"]
    assert _paths(again) == _paths(repair)


def _paths(run):
    return {host: planned["resolv_conf"] for host, planned in run.report["plan"]["hosts"].items()}


def _findings(case, run):
    findings = run.report["findings"]
    shown = [f"{one['severity']} {one['code']} {one['fixed_by_plan']}: {one['message']}" for one in findings]
    for wanted in case.get("finds", []):
        codes = wanted["code"] if isinstance(wanted["code"], list) else [wanted["code"]]
        found = [finding for finding in findings if finding["code"] in codes]
        assert found, shown
        text = " ".join(finding["message"] + finding["fix"] for finding in found).lower()
        assert [word for word in wanted.get("says", []) if str(word).lower() not in text] == [], text
        assert {host for finding in found for host in finding["hosts"]} == set(
            wanted.get("hosts", ())
        ) or "hosts" not in wanted
        assert "moment" not in wanted or any(wanted["moment"] in finding["moments"] for finding in found)
    assert not {finding["code"] for finding in findings} & set(case.get("lacks", [])), shown
    errors = [finding for finding in findings if finding["severity"] == "error" and not finding["accepted"]]
    outcome = "refused" if not all(error["fixed_by_plan"] for error in errors) else "fixed" if errors else "unchanged"
    assert outcome == case["outcome"], shown


def _lines(text, keyword):
    return [line.split()[1:] for line in text.splitlines() if line.split()[:1] == [keyword]]


def _nodes(fleet, run):
    case = fleet.case
    assert set(_paths(run)) == set(case["hosts"]) - set(case.get("left_out", []))
    files = {host: Root(str(fleet.root(host))).read_text(path) for host, path in _paths(run).items()}
    servers = {host: [words[0] for words in _lines(text, "nameserver")] for host, text in files.items()}
    assert {host: servers[host] for host in case.get("pods", {})} == case.get("pods", {})
    assert {host: _paths(run)[host] for host in case.get("paths", {})} == case.get("paths", {})
    for host, wanted in case.get("search", {}).items():
        assert (_lines(files[host], "search") or [[]])[-1] == wanted
    for host in case.get("configured", []):
        assert any(_paths(run)[host] in str(text) for name, text in fleet.contents().items() if name.startswith(host))
    for host, wanted in case.get("apiserver", {}).items():
        manifests = fleet.root(host) / "etc/kubernetes/manifests"
        spec = yaml.safe_load((manifests / "kube-apiserver.yaml").read_text())["spec"]
        assert {key: spec.get(key) for key in wanted} == wanted
        assert len(list(manifests.glob("kube-apiserver*"))) == 1
    for path, wanted in case.get("written", {}).items():
        assert wanted in fleet.contents()[path].decode()
    for name, key in (("Corefile", "coredns"), ("Corefile.nodelocal", "node_cache")):
        for question, wanted in case.get(key, {}).items():
            for host in servers:
                expected = wanted[host] if isinstance(wanted, dict) else wanted
                got = _destination(run.outputs[name], question, servers[host])
                assert got == (sorted(expected) if isinstance(expected, list) else expected), run.outputs[name]


def _destination(text, name, node_servers):
    route = Router(corefile.parse(text), {}).route(name)
    if not route.forwards:
        return "cluster" if route.answered_by == "kubernetes" else "none"
    words = route.forwards[0].directive.args[1:]
    return sorted({server for word in words for server in (node_servers if word == "/etc/resolv.conf" else [word])})


def _cluster(case, run):
    plan = run.report["plan"]
    assert [text for text in case.get("corefile_keeps", []) if text not in run.outputs["Corefile"]] == []
    for name, wanted in case.get("outputs", {}).items():
        assert wanted in run.outputs[name]
    for entry in case.get("manifests", []):
        if case["outcome"] == "unchanged" and entry.get("object") == "coredns" and "corefile_keeps" not in case:
            assert run.outputs["Corefile"] == entry["corefile"]
    if "occm" in case:
        assert yaml.safe_load(run.outputs["occm-values.yaml"])["dnsPolicy"] == case["occm"]
    if "workloads" in case:
        got = {
            key: {field: one[field] for field in case["workloads"].get(key, one)}
            for key, one in plan["workloads"].items()
        }
        assert got == case["workloads"]
    assert {name: plan["kubespray"].get(name) for name in case.get("kubespray", {})} == case.get("kubespray", {})
