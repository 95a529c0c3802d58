"""What a case's keys demand of a run."""

import json
import re
from collections import Counter
from fnmatch import fnmatchcase

import yaml

from tests.cases import product

REPORT_KEYS = {"finds", "lacks", "verdict", "covers"}
OUTCOME_KEYS = REPORT_KEYS | {"outputs", "untouched", "paths", "pods", "search", "configured", "apiserver", "written"}
OUTCOME_KEYS |= {"coredns", "node_cache", "corefile_keeps", "occm", "workloads", "kubespray"}

_MAY_CHANGE = re.compile(
    r"etc/(kubernetes|rancher)/|var/lib/(kubelet|noloop-dns)/|etc/(default|sysconfig)/kubelet$|.*/zz-noloop.conf"
)
_SECRETS = ("SECRET-", "U0VDUkVU", "NFQ1JFVC", "TRUNSRVQt")  # as text, and in base64 at each alignment
_SERVER_BLOCK = re.compile(r"^([^\s#(][^{\n]*)\{$(.*?)^\}", re.MULTILINE | re.DOTALL)


def _listed(value):
    return value if isinstance(value, list) else [value]


def _shown(findings):
    return [f"{one['severity']} {one['code']} {one['fixed_by_plan']}: {one['message']}" for one in findings]


def no_secret(run):
    written = json.dumps([run.log, run.report, run.outputs])
    assert [mark for mark in _SECRETS if mark in written] == []


def words(wanted, text):
    assert [word for word in wanted if str(word).lower() not in text.lower()] == [], text[-3000:]


def report(expected, content):
    findings = content["findings"]
    for wanted in expected.get("finds", []):
        assert wanted.keys() <= {"code", "severity", "says", "hosts", "moment", "at_most"}
        found = [one for one in findings if one["code"] in _listed(wanted["code"])]
        found = [one for one in found if one["severity"] == wanted.get("severity", one["severity"])]
        assert 0 < len(found) <= wanted.get("at_most", len(found)), (wanted, _shown(findings))
        words(wanted.get("says", []), " ".join(f"{one['message']} {one['fix']}" for one in found))
        assert "hosts" not in wanted or {host for one in found for host in one["hosts"]} == set(wanted["hosts"])
        assert "moment" not in wanted or any(wanted["moment"] in one["moments"] for one in found)
    assert not {one["code"] for one in findings} & set(expected.get("lacks", [])), _shown(findings)
    assert "verdict" not in expected or content["verdict"] in _listed(expected["verdict"]), _shown(findings)
    for subject, state in expected.get("covers", {}).items():
        assert state in [entry["state"] for entry in content["coverage"] if subject in entry["subject"]], subject


def outcome(case, content):
    """Returns the one that the findings amount to."""
    errors = [one for one in content["findings"] if one["severity"] == "error" and not one["accepted"]]
    found = "refused" if not all(error["fixed_by_plan"] for error in errors) else "fixed" if errors else "unchanged"
    assert found in _listed(case["outcome"]), _shown(content["findings"])
    return found


def explanation(question, answer):
    assert question.keys() <= {"name", "from", "moment", "end", "servers"}
    found = [path for path in answer["paths"] if path["moment"] == question.get("moment", "now")]
    assert all(path["steps"] for path in found)
    assert {path["end"] for path in found} == set(_listed(question["end"])), found
    servers = {server for path in found for server in path.get("servers", [])}
    assert servers == set(question.get("servers", servers)), found


def changes(case, found_outcome, before, after):
    for host, _, path in (name.partition("/") for name in after | before if after.get(name) != before.get(name)):
        assert found_outcome == "fixed" and host not in case.get("untouched", []), f"{host}: {path}"
        assert _MAY_CHANGE.match(path), path


def outputs(case, run):
    for pattern, wanted in case.get("outputs", {}).items():
        text = "".join(text for name, text in run.outputs.items() if fnmatchcase(name, pattern))
        assert [word for word in _listed(wanted) if word not in text] == [], f"{pattern}: {text}"


def paths(run):
    return {host: planned["resolv_conf"] for host, planned in run.report["plan"]["hosts"].items()}


def _lines(text, keyword):
    return [line.split()[1:] for line in text.splitlines() if line.split()[:1] == [keyword]]


def nodes(fleet, run):
    case, planned = fleet.case, paths(run)
    assert set(planned) == set(case["hosts"]) - set(case.get("left_out", []))
    files = {host: product.node_file(fleet.root(host), path) for host, path in planned.items()}
    servers = {host: [values[0] for values in _lines(text, "nameserver")] for host, text in files.items()}
    assert {host: servers[host] for host in case.get("pods", {})} == case.get("pods", {})
    assert {host: planned[host] for host in case.get("paths", {})} == case.get("paths", {})
    for host, wanted in case.get("search", {}).items():
        assert (_lines(files[host], "search") or [[]])[-1] == wanted
    for host in case.get("configured", []):
        own = {name: text for name, text in fleet.contents(f"hosts/{host}").items() if "noloop-dns/" not in name}
        assert any(planned[host] in str(text) for text in own.values())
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
    targets = product.destination(text, name)
    if isinstance(targets, str):
        return targets
    return sorted({server for word in targets for server in (node_servers if word == "/etc/resolv.conf" else [word])})


def corefile(case, found_outcome, run):
    text = run.outputs["Corefile"]
    assert [part for part in case.get("corefile_keeps", []) if part not in text] == []
    keys = Counter(
        re.sub(r"^dns://|\.?(:53)?$", "", key)
        for head, body in _SERVER_BLOCK.findall(text)
        if not re.search(r"(?m)^\s*(view|bind)\s", body)
        for key in head.replace(",", " ").split()
    )
    assert [key for key, count in keys.items() if count > 1] == [], f"CoreDNS won't serve a zone twice:\n{text}"
    for entry in case.get("manifests", []):
        if found_outcome == "unchanged" and entry.get("object") == "coredns" and "corefile_keeps" not in case:
            assert text == entry["corefile"]


def plan(case, run):
    planned = run.report["plan"]
    if "occm" in case:
        assert yaml.safe_load(run.outputs["occm-values.yaml"])["dnsPolicy"] == case["occm"]
    if "workloads" in case:
        got = {
            key: {field: one[field] for field in case["workloads"].get(key, one)}
            for key, one in planned["workloads"].items()
        }
        assert got == case["workloads"]
    assert {name: planned["kubespray"].get(name) for name in case.get("kubespray", {})} == case.get("kubespray", {})
