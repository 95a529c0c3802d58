"""The lab keeps its promises: it is sealed, private and leaves nothing behind."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.lab.ansible import REPOSITORY, Ansible
from tests.lab.hosts import Link
from tests.lab.network import HUB_ADDRESS, Lab, require_namespaces
from tests.lab.process import wait_for
from tests.lab.tools import LabError, tool


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


def test_no_place_has_a_route_out_or_the_machines_resolver(lab):
    for place in (lab.hub, lab.namespace("bare"), lab.host("sealed")):
        routes = place.run("cat", "/proc/net/route").stdout.splitlines()[1:]
        assert [route.split()[1] for route in routes] == ["000012C6"]  # 198.18.0.0 alone
        assert place.run("cat", "/etc/resolv.conf").stdout == f"nameserver {HUB_ADDRESS}\n"


def test_a_hosts_files_are_its_own_and_survive_a_restart(lab, tmp_path):
    one, two = lab.hosts(["one", "two"])
    target = str(tmp_path / "file")
    one.seed({target: "old", "/etc/link": Link(target), "/run/volatile": ""})
    one.sh("printf new >/etc/link")
    one.stop()
    one.start()
    assert one.read(target) == "new"
    assert not one.exists("/run/volatile")
    assert not two.exists(target)
    assert not Path(target).exists()


def test_hosts_resolve_what_the_upstream_serves(lab):
    upstream, host = lab.upstream(), lab.host("asker")
    assert host.run("getent", "hosts", "new.lab.test", check=False).stdout == ""
    upstream.add("new.lab.test. A 198.18.0.50")
    assert host.run("getent", "hosts", "new.lab.test").stdout.split() == ["198.18.0.50", "new.lab.test"]


def test_ansible_reaches_the_host_of_its_own_lab(tmp_path):
    play = tmp_path / "play.yml"
    play.write_text("[{hosts: all, gather_facts: false, tasks: [copy: {dest: /etc/greeting, content: hello}]}]")
    with Lab() as first, Lab() as second:
        for lab in (first, second):
            host = lab.host("managed")  # at the same address in both
            assert Ansible(lab, {"kube_node": [host]}).playbook(play).changed == 1
            assert host.read("/etc/greeting") == "hello"


def test_a_killed_owner_leaves_no_process(tmp_path):
    script = "from tests.lab.network import Lab; lab = Lab(); print(lab.host('a').pid, flush=True); input()"
    options = {"cwd": REPOSITORY, "env": {**os.environ, "TMPDIR": str(tmp_path)}}
    with subprocess.Popen([sys.executable, "-c", script], stdin=-1, stdout=-1, **options) as owner:
        sshd = Path(f"/proc/{int(owner.stdout.readline())}")
        assert sshd.exists()
        owner.kill()
    wait_for(lambda: not sshd.exists(), "the host to end")
    wait_for(lambda: not any(tmp_path.iterdir()), "the lab's folder to go")


def test_without_root_the_message_names_what_can_run(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(LabError, match=r"need root.*make test-unit"):
        require_namespaces.__wrapped__()


def test_an_unknown_tool_is_a_failure():
    with pytest.raises(LabError, match="unknown tool 'bind'"):
        tool("bind")
