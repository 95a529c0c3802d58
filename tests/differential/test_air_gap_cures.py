"""Real CoreDNS starts on the air-gap cures, answers outside names at once, and keeps the inside ones."""

import re
import shutil

import pytest

from plugins.plugin_utils.installers.rancher import rke2_values
from tests.cases.corefile_cures import AIR_GAP, K3S, audit, custom_after
from tests.differential.cluster import API_SERVICE, CLUSTER_DNS
from tests.lab.tools import tool

SERVICE = "kubernetes.default.svc.cluster.local"
IMPORT = "    import /etc/coredns/custom/*.override\n"
FORWARD = "    forward . /etc/resolv.conf\n"


def ask(stage, name):
    output = stage.pods[0].run(tool("dig"), f"@{CLUSTER_DNS[4]}", "+tries=1", "+time=5", name).stdout
    addresses = re.findall(r"(?m)^[^;].*\sA\s+(\S+)$", output)
    return addresses[0] if addresses else re.search(r"status: (\w+)", output)[1]


@pytest.fixture
def mounted(stage):
    folder = stage._pod_etc(0) / "coredns"
    (folder / "custom").mkdir(parents=True)
    yield folder
    stage.stop()
    shutil.rmtree(folder)


@pytest.mark.parametrize("text", [K3S, K3S.replace(IMPORT + FORWARD, FORWARD + IMPORT)], ids=["before", "after"])
def test_k3s_keeps_node_names_and_rewrites(stage, mounted, tmp_path, text):
    theirs = {"a.override": f"rewrite name api.corp.example {SERVICE}\nrewrite name old-cp1 cp1\n"}
    for key, value in custom_after(audit(tmp_path, "k3s", AIR_GAP, text, theirs), theirs).items():
        (mounted / "custom" / key).write_text(value)
    (mounted / "NodeHosts").write_text("192.0.2.11 cp1\n")
    stage.start_alone(text)
    wanted = {
        **dict.fromkeys([SERVICE, "api.corp.example"], API_SERVICE[4]),
        **dict.fromkeys(["cp1", "old-cp1"], "192.0.2.11"),
        **dict.fromkeys(["example.com", "cp2", "cp1.corp.example", "9.9.0.192.in-addr.arpa", "."], "NXDOMAIN"),
    }
    assert {name: ask(stage, name) for name in wanted} == wanted


def test_k3s_keeps_the_operators_zone(stage, mounted, tmp_path):
    """The lab's CoreDNS takes one forward to a block, so this root block has the operator's alone."""
    theirs = {
        "a.override": "rewrite name db.old.example db.lab.example\nforward lab.example 127.0.0.1:1053\n",
        "a.server": "lab.example:1053 {\n    hosts {\n        192.0.2.7 db.lab.example\n    }\n}\n",
    }
    for key, value in custom_after(audit(tmp_path, "k3s", AIR_GAP, K3S, theirs), theirs).items():
        (mounted / "custom" / key).write_text(value)
    stage.start_alone(K3S.replace(FORWARD, ""))
    wanted = {"db.lab.example": "192.0.2.7", "db.old.example": "192.0.2.7", "example.com": "NXDOMAIN"}
    assert {name: ask(stage, name) for name in wanted} == wanted


@pytest.mark.usefixtures("mounted")
def test_rke2_starts_where_the_chart_names_the_domain_twice(stage, tmp_path):
    text = rke2_values.corefile_from_values("", "cluster.local").replace("cluster.local", "cluster.local cluster.local")
    planned = audit(tmp_path, "rke2", AIR_GAP, text).outputs["Corefile"]
    stage.start_alone(rke2_values.corefile_from_values(rke2_values.values_with_corefile("", planned), "cluster.local"))
    assert [ask(stage, SERVICE), ask(stage, "example.com")] == [API_SERVICE[4], "NXDOMAIN"]
