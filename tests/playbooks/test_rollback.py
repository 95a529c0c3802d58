"""verify.yml and rollback.yml under noloop_root. tests/live has them on a running cluster."""

import pytest
import yaml

from tests.cases.fleet import Fleet
from tests.lab.ansible import REPOSITORY

HOSTS = {
    "cp1": {"is": ["ubuntu", "resolved", "kubeadm"]},
    "w1": {"is": ["debian", "dnsmasq", "kubeadm"]},
    "w2": {"is": ["debian", "plain", "kubeadm"]},
}


@pytest.mark.compat
def test_a_repair_is_foreseen_verified_and_rolled_back(tmp_path):
    fleet = Fleet(tmp_path, {"hosts": HOSTS})
    found = fleet.contents()
    foreseen = fleet.by_playbook("cluster", "--check", "--diff").report["apply"]["hosts"]
    assert fleet.contents() == found

    done = fleet.by_playbook("cluster", "--tags", "other").report["apply"]["hosts"]
    changed = {path for path, content in fleet.contents().items() if found.get(path) != content}
    assert done == {host: entry | {"status": "applied"} for host, entry in foreseen.items()}
    assert {host + path for host in done for path in done[host]["files"]} == {
        p for p in changed if "noloop-dns/" not in p
    }
    assert fleet.by_playbook("verify").passed

    rollback = fleet.by_playbook("rollback", "-e", "noloop_colour=blue")
    assert "noloop_colour is not a variable" in rollback.log
    assert rollback.passed and "this fault will return: forward-loop" in rollback.log
    assert fleet.contents() == found


def test_runs_are_undone_one_by_one_and_each_shows_its_reroutes(tmp_path):
    fleet = Fleet(tmp_path, {"hosts": HOSTS})
    found = fleet.contents()
    first = fleet.by_playbook("cluster")
    assert "noloop.dns.rollback -e noloop_undo=last" in first.log
    stock = (fleet.root("w2") / "etc/resolv.conf").read_text()
    fleet.write("w2", {"/etc/resolv.conf": f"nameserver 127.0.0.1\n{stock}"})
    between = fleet.contents()
    assert fleet.in_process("cluster").passed and fleet.contents() != between

    assert "reverted: w2\n" in fleet.by_playbook("rollback", "-e", "noloop_undo=last").log
    assert fleet.contents() == between
    fleet.write("w2", {"/etc/resolv.conf": stock})
    rollback = fleet.by_playbook("rollback", "-e", "noloop_undo=last")
    assert "the rollback reroutes" in rollback.log and fleet.contents() == found


def test_one_edited_file_keeps_every_host_from_being_rolled_back(tmp_path):
    fleet = Fleet(tmp_path, {"hosts": HOSTS})
    fleet.by_playbook("cluster")
    fleet.write("w1", {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--token=SECRET-theirs\n"})
    edited, run = fleet.contents(), fleet.by_playbook("rollback")
    assert not run.passed and "w1: /etc/default/kubelet has been edited since" in run.log
    assert fleet.contents() == edited and "SECRET-" not in run.log


@pytest.mark.parametrize("role", ["apply", "kubelet", "coredns", "occm", "verify"])
def test_a_roles_defaults_are_those_that_it_documents(role):
    def read(name, path):
        return yaml.safe_load((REPOSITORY / "roles" / name / path).read_text())

    options = read(role, "meta/argument_specs.yml")["argument_specs"]["main"]["options"]
    defaults = read(role, "defaults/main.yml")
    assert defaults == {name: option["default"] for name, option in options.items()}
    assert defaults.items() <= read("apply", "defaults/main.yml").items()
