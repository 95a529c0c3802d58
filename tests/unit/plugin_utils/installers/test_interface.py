"""A made-up installer, Acorn, needs only its own classes and a line in each registry."""

import json

import pytest

from plugins.module_utils.node.installers import registry as node_registry
from plugins.module_utils.node.snapshot import Bundle, Excerpt, section, with_section
from plugins.module_utils.paths import ETC_RESOLV_CONF, OWN_RESOLV_CONF
from plugins.module_utils.repair.protocol import Edit
from plugins.plugin_utils.installers import registry
from plugins.plugin_utils.model.cluster import KubeletFile, KubeletSetup
from plugins.plugin_utils.model.installer import Installer
from plugins.plugin_utils.model.messages import message
from plugins.plugin_utils.report.sentences import render
from tests.cases import product

CONFIG, OVERRIDE = "/etc/acorn/node.json", "/etc/acorn/override.json"
UPSTREAM = "198.51.100.53"
FILES = {
    CONFIG: json.dumps({"dnsFile": ETC_RESOLV_CONF, "zone": "oak.test", "token": "SECRET"}),
    ETC_RESOLV_CONF: f"nameserver 127.0.0.1\nnameserver {UPSTREAM}\n",
    "/etc/hostname": "n1\n",
}


def read_acorn(reader, has_kubelet):
    """On the node. The override beats the main file."""
    found = {}
    for path in (CONFIG, OVERRIDE):
        found |= {key: value for key, value in json.loads(reader.text(path) or "{}").items() if key != "token"}
        reader.digest(path)
    if not found:
        return None
    reader.resolv_file(found["dnsFile"])
    return Bundle(found, "acorn", [], [Excerpt(path=CONFIG, text=json.dumps(found))])


class Acorn(Installer):
    name, title = "acorn", "Acorn"
    bundles_kubelet = True
    service_subnet = "10.77.0.0/16"
    file_fix = message("products.pool-fix")

    def recognises(self, snapshot):
        return bool(section(snapshot, "acorn"))

    def read_setup(self, snapshot, files):
        found = section(snapshot, "acorn")
        file = KubeletFile(found["dnsFile"], "Acorn's dnsFile")
        return KubeletSetup(self.name, running=file, next_start=file, domain=found["zone"])

    def next_file(self, cluster, node, plan):
        return node.setup.next_start

    def kubelet_edits(self, cluster, node, path, plan):
        return [Edit(op="write", path=OVERRIDE, content=json.dumps({"dnsFile": path}))]

    def after_write(self, snapshot, edit):
        return with_section(snapshot, "acorn", section(snapshot, "acorn") | json.loads(edit["content"]))

    def service(self, node):
        return "acorn"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setitem(node_registry.READERS, "acorn", read_acorn)
    for path, text in FILES.items():
        (tmp_path / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path[1:]).write_text(text)
    registry.INSTALLERS.append(Acorn())
    yield tmp_path
    registry.INSTALLERS.pop()


def gathered(root, **values):
    values["noloop_root"] = str(root)
    return product.gather([product.read_host("n1", root, values, control_plane=True)], values)


def test_it_is_detected_and_audited(root):
    run = product.audit(gathered(root))

    assert (run.report["installer"], run.codes()) == ("acorn", ["forward-loop"])
    finding, unknown_resolver = run.report["findings"]
    assert "127.0.0.1:53" in unknown_resolver["message"]
    assert "set by Acorn's dnsFile" in finding["message"]
    assert finding["fix"] == render(Acorn.file_fix)
    assert "kubernetes oak.test " in run.outputs["Corefile"]


def test_it_is_repaired_and_rolled_back(root):
    run = product.repair(gathered(root), {"n1": root})

    assert run.passed, run.log
    assert run.report["remaining"] == []
    assert json.loads(product.node_file(root, OVERRIDE)) == {"dnsFile": OWN_RESOLV_CONF}
    assert f"nameserver {UPSTREAM}\n" in product.node_file(root, OWN_RESOLV_CONF)
    again = product.audit(gathered(root)).report
    assert again["changes"] == []
    assert [finding["code"] for finding in again["findings"]] == ["not-inspected"]  # the host still asks 127.0.0.1

    assert product.roll_back({"n1": root}).passed
    assert not (root / OVERRIDE[1:]).exists()
    assert product.audit(gathered(root)).codes() == ["forward-loop"]


def test_noloop_installer_takes_its_name_and_refuses_another(root):
    assert product.audit(gathered(root, noloop_installer="acorn")).report["installer"] == "acorn"
    (finding,) = product.audit(gathered(root, noloop_installer="kubeadm")).report["findings"]
    assert finding["message"] == "noloop_installer is kubeadm, but n1 was set up by acorn."
