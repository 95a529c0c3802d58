"""The manual's examples, run on a copy of the example fleet. tests/packaging installs, and `make` is the CI itself."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
import yaml

from tests.cases.fleet import CASES, Fleet
from tests.docs.manual import FOR_OPERATORS, PAGES, blocks
from tests.lab.ansible import COLLECTIONS, REPOSITORY, VENV

INVENTORY = "examples/fleet/inventory.yml"
PLAYBOOK_FAILED, COMMAND_FAILED, COMMAND_DID_NOT_RUN = 2, 1, 2
# It stands for Kubespray's playbook.
INSTALLER = [{"hosts": "all", "gather_facts": False, "tasks": [{"debug": {"msg": "the installer runs"}}]}]
# tests/live has a real cluster. Here a command gets as far as the kubeconfig, which names no server.
NO_SERVER = {"current-context": "staging", "contexts": [{"name": "staging", "context": {"cluster": "gone"}}]}


def commands(program):
    """Each distinct one. The fleet is folders, so it needs no root."""
    lines = [shlex.split(line, comments=True) for block in blocks("sh") for line in block.splitlines()]
    found = {shlex.join(word for word in words if not word.endswith("--become")) for words in lines}
    return sorted(line.replace("inventory.ini", INVENTORY) for line in found if line.startswith(f"{program} "))


@pytest.fixture
def run(tmp_path):
    shutil.copytree(REPOSITORY / "examples/fleet", tmp_path / "examples/fleet", symlinks=True)
    shutil.copytree(tmp_path / "examples/fleet/manifests", tmp_path / "gitops")
    shutil.copytree(tmp_path / "gitops", tmp_path / "base", ignore=shutil.ignore_patterns("occm.yaml"))
    (tmp_path / "cluster.yml").write_text(yaml.safe_dump(INSTALLER))
    (tmp_path / "kubeconfig").write_text(yaml.safe_dump(NO_SERVER))
    environment = {
        "ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS),
        "ANSIBLE_HOME": str(tmp_path / "home"),
        "KUBECONFIG": str(tmp_path / "kubeconfig"),
        "LC_ALL": "C.UTF-8",
        "PATH": f"{VENV}/bin:{REPOSITORY}/.venv/bin:{os.environ['PATH']}",
    }

    def command(line, status=0):
        options = {"cwd": tmp_path, "env": os.environ | environment, "input": "", "capture_output": True, "text": True}
        done = subprocess.run(["env", *shlex.split(line)], check=False, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout or done.stderr

    return command


@pytest.mark.parametrize("text", blocks("console"), ids=lambda text: text.partition("\n")[0])
def test_quoted_output_is_real(text, run):
    command, _, quoted = text.removeprefix("$ ").partition("\n")
    rest = run(command, status=COMMAND_FAILED if " audit " in command else 0)
    for passage in filter(None, (part.strip() for part in quoted.split("[...]"))):
        assert passage in rest
        rest = rest.partition(passage)[2]


@pytest.mark.parametrize("command", [line for line in commands("noloop") if " -i " not in line])
def test_the_command(command, run):
    if "gitops/" in command:
        assert "ERROR bootstrap-deadlock" in run(command, status=COMMAND_FAILED)
    else:
        assert "The cluster can't be read: the kubeconfig" in run(command, status=COMMAND_DID_NOT_RUN)


def test_the_readme_s_way_for_an_old_kubespray(run, tmp_path):
    """An audit exports the fix, and Kubespray's playbook gets it from the second inventory."""
    fleet = Fleet(tmp_path / "fresh", CASES["kubespray/node-cache-address-lands-in-host-file"])
    fleet.write_inventory()
    (audit,) = (line for line in commands("noloop") if " -i " in line)
    (copy,) = (line for line in commands("cp") if "noloop-inventory" in line)
    (install,) = (line for line in commands("ansible-playbook") if "noloop.dns." not in line)
    play = {"hosts": "all", "gather_facts": False, "tasks": [{"debug": {"var": "upstream_dns_servers"}}]}
    (tmp_path / "cluster.yml").write_text(yaml.safe_dump([play]))
    assert "forward-loop" in run(audit.replace(INVENTORY, "fresh/inventory/hosts.yml"), status=COMMAND_FAILED)
    run(copy)
    assert "198.51.100.53" in run(install.replace(INVENTORY, "fresh/inventory/hosts.yml"))


def test_the_playbooks_in_the_order_of_a_repair(run, tmp_path):
    """One fleet serves them all, so that no example needs runs of its own to prepare it."""
    playbook = f"ansible-playbook -i {INVENTORY} noloop.dns."
    story = {
        "audit": "ERROR forward-loop",
        "cluster --check --diff": "/run/systemd/resolve/resolv.conf",
        "cluster -e noloop_approved=reviewed.json": "applied: ",
        "rollback -e noloop_undo=last": "reverted: ",
        "cluster": "applied: ",
        "cluster cluster.yml": "the installer runs",
        "rollback": "reverted: ",
    }
    assert {line for line in commands("ansible-playbook") if "noloop.dns." in line} == {playbook + end for end in story}
    for end, expected in story.items():
        assert expected in run(playbook + end, status=PLAYBOOK_FAILED if end == "audit" else 0), end
        if end == "audit":
            shutil.copy(tmp_path / "noloop-output/report.json", tmp_path / "reviewed.json")


@pytest.mark.parametrize("command", commands("ansible-doc"))
def test_a_page_of_ansible_doc(command, run):
    assert "noloop_manifests" in run(command)


@pytest.mark.parametrize("command", commands("ansible"))
def test_a_module_alone(command, run):
    on_the_fleet = command.replace("-i inventory ", f"-i {INVENTORY} ")
    assert "198.51.100.53" in run(on_the_fleet + " -a root={{noloop_root}}")


@pytest.mark.parametrize("text", blocks("yaml", FOR_OPERATORS), ids=lambda text: text.partition("\n")[0])
def test_a_yaml_example(text, run, tmp_path):
    example = yaml.safe_load(text)
    (tmp_path / "example.yml").write_text(text.replace("kubernetes_sigs.kubespray.cluster", "cluster.yml"))
    if isinstance(example, list):
        output = run(f"ansible-playbook -i {INVENTORY} example.yml")
        assert "applied: " in output and ("the installer runs" in output) == ("import_playbook" in text)
    else:
        source = f"-i {INVENTORY}" if re.search(r"\b(cp1|w1|w2)\b", text) else "gitops/"
        report = json.loads(run(f"noloop audit {source} --settings example.yml -o json", status=COMMAND_FAILED))
        assert report["plan"]["id"] and "invalid-input" not in {finding["code"] for finding in report["findings"]}


def test_the_readme_s_inventory_has_the_node_groups(run, tmp_path):
    (tmp_path / "inventory.ini").write_text(blocks("ini", PAGES[:1])[0])
    groups = json.loads(run("ansible-inventory -i inventory.ini --list"))
    assert groups["kube_control_plane"]["hosts"] and groups["kube_node"]["hosts"]
