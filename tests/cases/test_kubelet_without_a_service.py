"""A kubelet that was started by hand is judged by its process, and never changed."""

from types import SimpleNamespace

import pytest

from plugins.module_utils.node.reader import NodeReader
from tests.cases import product
from tests.cases.fleet import Fleet

COREFILE = ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"
CONFIG = "kind: KubeletConfiguration\nclusterDNS: [10.96.0.10]\nclusterDomain: cluster.local\n"


@pytest.mark.parametrize(
    ("resolver", "verdict", "codes"),
    [("plain", "clean", []), ("resolved", "errors", ["change-blocked", "forward-loop"])],
)
def test_it_is_judged_and_left_alone(tmp_path, monkeypatch, resolver, verdict, codes):
    process = SimpleNamespace(arguments=lambda: ["/usr/bin/kubelet", "--config=/opt/k.yaml"])
    monkeypatch.setattr(NodeReader, "running", lambda _, name: [process] if name == "kubelet" else [])
    node = {"is": ["debian", resolver], "files": {"/opt/k.yaml": CONFIG}}
    fleet = Fleet(tmp_path, {"hosts": {"cp1": node}, "manifests": [{"object": "coredns", "corefile": COREFILE}]})
    found, run = fleet.contents(), product.repair(fleet.inputs(), {"cp1": tmp_path / "hosts/cp1"})
    assert (run.report["verdict"], run.codes(), run.passed) == (verdict, codes, not codes)
    assert fleet.contents() == found
