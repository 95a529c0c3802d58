"""The manual's examples, run on a copy of the example fleet. tests/packaging installs, and `make` is the CI itself."""

import json
import os
import shlex
import shutil
import subprocess

import pytest
import yaml

from tests.docs.manual import PAGES, blocks
from tests.lab.ansible import COLLECTIONS, REPOSITORY, VENV

FLEET = ["-i", "fleet/inventory.yml", "-e", "ansible_become=false"]
FOUND_ERRORS = 2
# It stands for Kubespray's playbook.
INSTALLER = [{"hosts": "all", "gather_facts": False, "tasks": [{"debug": {"msg": "the installer runs"}}]}]


def commands():
    """Each distinct one, less its inventory and its way to become root."""
    lines = [line for block in blocks("sh") + blocks("text") for line in block.replace("\\\n", " ").splitlines()]
    found = set()
    for line in lines:
        if "noloop.dns." in line and line.startswith(("ansible", "ANSIBLE_")):
            words = shlex.split(line, comments=True)
            kept = [word for before, word in zip(["", *words], words, strict=False) if "-i" not in (before, word)]
            found.add(shlex.join(word for word in kept if word not in ("-b", "--become")))
    return sorted(found)


@pytest.fixture
def run(tmp_path):
    shutil.copytree(REPOSITORY / "examples/fleet", tmp_path / "fleet", symlinks=True)
    (tmp_path / "cluster.yml").write_text(yaml.safe_dump(INSTALLER))
    environment = {"ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS), "ANSIBLE_HOME": str(tmp_path / "home")}
    environment |= {"LC_ALL": "C.UTF-8", "PATH": f"{VENV}/bin:{os.environ['PATH']}"}

    def command(*words, status=0):
        options = {"cwd": tmp_path, "env": os.environ | environment, "input": "", "capture_output": True, "text": True}
        done = subprocess.run(["env", *words], check=False, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return command


@pytest.mark.parametrize("command", commands())
def test_a_command(command, run):
    words = shlex.split(command)
    if words[0] == "ansible-doc":
        assert words[-1].upper() in run(*words).upper()
    elif words[0] == "ansible":
        assert "198.51.100.53" in run(*words, *FLEET, "-a", "root={{noloop_root}}")
    else:
        if "noloop.dns.rollback" in words:
            run("ansible-playbook", *FLEET, "noloop.dns.cluster")
        start = words.index("ansible-playbook") + 1
        status = FOUND_ERRORS if "noloop.dns.audit" in words else 0
        output = run(*words[:start], *FLEET, *words[start:], status=status)
        assert ("reverted: " if "noloop.dns.rollback" in words else "part of it is yours to commit.") in output
        assert ("the installer runs" in output) == ("cluster.yml" in words)
        assert ('"verdict": "errors"' in output) == words[0].startswith("ANSIBLE_SHOW_CUSTOM_STATS")


@pytest.mark.parametrize("text", blocks("yaml"), ids=lambda text: text.partition("\n")[0])
def test_a_yaml_example(text, run, tmp_path):
    example, path = yaml.safe_load(text), tmp_path / "example.yml"
    if isinstance(example, dict):
        path.write_text(text)
        run("ansible-playbook", *FLEET, "-e", f"@{path}", "noloop.dns.cluster", "--check")
        assert json.loads((tmp_path / "noloop-output/report.json").read_text())["complete"]
    elif "import_playbook" in text:
        path.write_text(text.replace("kubernetes_sigs.kubespray.cluster", "cluster.yml"))
        assert "the installer runs" in run("ansible-playbook", *FLEET, path)
    elif "hosts" in example[0]:
        path.write_text(text)
        run("ansible-playbook", *FLEET, path)
    else:  # tests/probes sends queries, in a network of its own
        path.write_text(yaml.safe_dump([{"hosts": "cp1", "gather_facts": False, "tasks": example}]))
        run("ansible-playbook", *FLEET, path, *["--syntax-check"] * ("dns_probe" in text))


def test_the_readme_quotes_the_demo(run):
    output = " ".join(run("ansible-playbook", *FLEET, "noloop.dns.cluster").split())
    for passage in blocks("text", PAGES[:1])[0].split("[...]"):
        assert " ".join(passage.split()) in output


def test_the_readme_s_inventory_has_the_node_groups(run, tmp_path):
    (tmp_path / "inventory.ini").write_text(blocks("ini", PAGES[:1])[0])
    groups = json.loads(run("ansible-inventory", "-i", "inventory.ini", "--list"))
    assert groups["kube_control_plane"]["hosts"] and groups["kube_node"]["hosts"]
