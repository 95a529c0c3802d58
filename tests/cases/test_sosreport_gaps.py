"""Whichever file a sosreport of a healthy node lacks, that is no error."""

import pytest

from tests.cases import product
from tests.cases.fleet import Fleet

OWN_FILE = {"resolv_conf": "/etc/pods.conf", "files": {"/etc/pods.conf": "nameserver 198.51.100.53\n"}}
NODES = [
    {"is": ["ubuntu", "resolved", "kubeadm"], "resolv_conf": "/run/systemd/resolve/resolv.conf"},
    {"is": ["rocky", "nm-dnsmasq", "kubeadm"], "resolv_conf": "/run/NetworkManager/no-stub-resolv.conf"},
    {"is": ["debian", "dnsmasq", "kubeadm"], **OWN_FILE},
    {"is": ["debian", "unbound", "resolvconf", "kubeadm"], **OWN_FILE},
    {"is": ["ubuntu", "resolved", "k3s"]},
]


@pytest.mark.parametrize("node", NODES, ids=lambda node: "-".join(node["is"]))
def test_no_missing_file_is_an_error(tmp_path, node):
    fleet = Fleet(tmp_path, {"hosts": {"cp1": node}})
    root = tmp_path / "hosts/cp1"
    (root / "sos_logs").mkdir()
    verdicts = {}
    for path in [path for path in root.rglob("*") if path.is_file()]:
        path.rename(tmp_path / "aside")
        run = product.audit(fleet.inputs())
        verdicts[str(path.relative_to(root))] = run.codes() if run.report["verdict"] == "errors" else []
        (tmp_path / "aside").rename(path)
    assert verdicts and {name: codes for name, codes in verdicts.items() if codes} == {}
