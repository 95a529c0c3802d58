"""Ansible's own loader reads the export, as a second inventory and copied into the operator's."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from plugins.plugin_utils.installers.kubespray import export
from plugins.plugin_utils.model.plan import Setting
from plugins.plugin_utils.report.sentences import render
from tests.refusals import refused

SHARED = {"upstream_dns_servers": Setting(["192.0.2.53"], ["192.0.2.53"])}
FLAGS = ["--a={{ 1 + 1 }}", "--b={# c #}", "--resolv-conf=/etc/kubernetes/noloop-resolv.conf"]
PER_HOST = {"cp1": {"kubelet_custom_flags": Setting(FLAGS, FLAGS[-1:])}}
NODE_FILES = {"cp1": "nameserver 192.0.2.53\nsearch {{ nothing }}\n"}
HOSTS = "[kube_control_plane]\ncp1\n[kube_node]\nw1\n"
PARENT = "[k8s_cluster:children]\nkube_control_plane\nkube_node\n"
PLAY = """
- hosts: all
  gather_facts: false
  tasks:
    - group_by: {key: k8s_cluster}
    - debug:
        msg: "{{ [upstream_dns_servers, kubelet_custom_flags, node_file, own_group, own_host] }}"
      vars: {node_file: "{{ noloop_exported_node_file | default('') }}"}
"""


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def own_inventory(ending, hosts):
    losing = "upstream_dns_servers: []\nkubelet_custom_flags: []\n"
    return {
        "hosts": hosts,
        f"group_vars/all{ending}": losing,
        f"group_vars/k8s_cluster{ending}": losing + "own_group: kept\nown_host: none\n",
        f"host_vars/cp1{ending}": losing.partition("\n")[2] + "own_host: kept\n",
    }


def seen(folder, *inventories):
    (folder / "play.yml").write_text(PLAY)
    command = [Path(sys.executable).with_name("ansible-playbook"), *(f"-i{name}" for name in inventories), "play.yml"]
    env = {"LC_ALL": "C.UTF-8", "ANSIBLE_HOME": str(folder), "ANSIBLE_INVENTORY_IGNORE": ".ini"}
    run = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, input="", check=True)
    assert "[WARNING]" not in run.stderr
    results = (part.partition("] => ") for part in run.stdout.split("ok: [")[1:])
    return {host: json.JSONDecoder().raw_decode(text)[0]["msg"] for host, _, text in results if "\n" not in host}


CURED = {
    "cp1": [["192.0.2.53"], FLAGS, NODE_FILES["cp1"], "kept", "kept"],
    "w1": [["192.0.2.53"], [], "", "kept", "none"],
}


@pytest.mark.parametrize(("ending", "hosts"), [(".yml", HOSTS), ("/main.yml", HOSTS + PARENT)])
def test_as_a_second_inventory_it_wins_and_is_never_a_template(tmp_path, ending, hosts):
    own = own_inventory(ending, hosts)
    write(tmp_path / "own", own)
    write(tmp_path / "export", export.files(SHARED, PER_HOST, NODE_FILES, export.Own(own), render))
    assert seen(tmp_path, "own/hosts", "export") == CURED


@pytest.mark.parametrize(("source", "hosts"), [("own/hosts", HOSTS), ("own", HOSTS + PARENT)])
def test_copied_in_it_wins(tmp_path, source, hosts):
    own = own_inventory("/main.yml", hosts)
    write(tmp_path / "own", own)
    write(tmp_path / "own", export.files(SHARED, PER_HOST, NODE_FILES, export.Own(own), render))
    assert seen(tmp_path, source) == CURED


def test_copied_beside_a_plain_file_it_hides_nothing_and_says_so(tmp_path):
    own = own_inventory(".yml", HOSTS)
    ours = export.files(SHARED, PER_HOST, NODE_FILES, export.Own(own), render)
    write(tmp_path / "own", {**own, **ours})
    assert seen(tmp_path, "own/hosts")["cp1"] == [["192.0.2.53"], [], "", "kept", "kept"]
    assert "#   host_vars/cp1.yml\n" in ours[export.NOTES]


def test_the_notes_say_when_the_export_is_not_enough():
    assert "NOT ENOUGH" not in export.files(SHARED, PER_HOST, {}, export.Own(), render)[export.NOTES]
    assert (
        "NOT ENOUGH BY ITSELF: the kubelet of cp1 "
        in export.files(SHARED, PER_HOST, NODE_FILES, export.Own(), render)[export.NOTES]
    )


@pytest.mark.parametrize("host", ["../x", "..", "a\nb"])
def test_a_host_name_never_leaves_the_folder(host):
    with refused("host name"):
        export.files({}, {host: SHARED}, {}, export.Own(), render)
