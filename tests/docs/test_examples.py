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


# What the README says that a command prints, by the command's last word.
QUOTED = dict(
    zip(("noloop_manifests=rendered.yaml", "noloop_name=example.com"), blocks("text", PAGES[:1]), strict=False)
)
SHOP = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "agent", "namespace": "shop"}}


def commands():
    """Each distinct one, less its way to become root. tests/live has those that need a kubeconfig."""
    lines = [line for block in blocks("sh") + blocks("text") for line in block.replace("\\\n", " ").splitlines()]
    found = set()
    for line in lines:
        if "noloop.dns." in line and line.startswith(("ansible", "ANSIBLE_")) and "noloop_kubeconfig" not in line:
            words = [word for word in shlex.split(line, comments=True) if word not in ("-b", "--become")]
            if "-i" in words:
                words[words.index("-i") + 1] = "fleet/inventory.yml"
            found.add(shlex.join(words))
    return sorted(found)


@pytest.fixture
def run(tmp_path):
    shutil.copytree(REPOSITORY / "examples/fleet", tmp_path / "fleet", symlinks=True)
    shutil.copytree(tmp_path / "fleet/manifests", tmp_path / "gitops")
    shutil.copy(tmp_path / "gitops/occm.yaml", tmp_path / "rendered.yaml")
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
def test_a_command(command, run, tmp_path):
    words = shlex.split(command)
    if words[0] == "ansible-doc":
        assert words[-1].upper() in run(*words).upper()
    elif words[0] == "ansible":
        assert "198.51.100.53" in run(*words, *FLEET, "-a", "root={{noloop_root}}")
    else:
        assert "-i" in words or "noloop_manifests" in command, "without an inventory, it must not read this machine"
        _prepare(command, run, tmp_path)
        output = run(*words, status=FOUND_ERRORS if "noloop.dns.audit" in words else 0)
        playbook = next(word for word in words if word.startswith("noloop.dns.")).rpartition(".")[2]
        assert {"rollback": "reverted: ", "explain": "Where does"}.get(playbook, "yours to") in output
        assert ("the installer runs" in output) == ("cluster.yml" in words)
        assert ('"verdict": "errors"' in output) == words[0].startswith("ANSIBLE_SHOW_CUSTOM_STATS")
        for passage in QUOTED.get(words[-1], "").split("[...]"):
            assert " ".join(passage.split()) in " ".join(output.split())


def _prepare(command, run, folder):
    if "noloop.dns.rollback" in command:
        run("ansible-playbook", *FLEET, "noloop.dns.cluster")
    if "reviewed.json" in command:
        run("ansible-playbook", *FLEET, "noloop.dns.audit", status=FOUND_ERRORS)
        shutil.copy(folder / "noloop-output/report.json", folder / "reviewed.json")
    if "shop/agent" in command:
        (folder / "fleet/manifests/shop.yaml").write_text(yaml.safe_dump(SHOP))


def test_the_readme_s_outputs_belong_to_commands_that_are_run():
    assert set(QUOTED) <= {shlex.split(command)[-1] for command in commands()}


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


def test_the_readme_s_inventory_has_the_node_groups(run, tmp_path):
    (tmp_path / "inventory.ini").write_text(blocks("ini", PAGES[:1])[0])
    groups = json.loads(run("ansible-inventory", "-i", "inventory.ini", "--list"))
    assert groups["kube_control_plane"]["hosts"] and groups["kube_node"]["hosts"]
