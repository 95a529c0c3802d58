"""A case's hosts as folders for noloop_root, and the two ways to run the collection on them.

The keys of a case are described in docs/contributing/testing.md. Its expectations are model-labelled.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template

import pytest
import yaml

from tests.cases import product
from tests.cases.product import Run
from tests.lab.ansible import COLLECTIONS, VENV

HERE = Path(__file__).parent
LAYERS = yaml.load((HERE / "layers.yml").read_text(), yaml.CSafeLoader)
OBJECTS = yaml.load((HERE / "objects.yml").read_text(), yaml.CSafeLoader)
CASES = {
    f"{group.stem}/{name}": case
    for group in sorted(HERE.glob("groups/*.yml"))
    for name, case in yaml.load(group.read_text(), yaml.CSafeLoader).items()
}
VERBOSE = ("-vvv", "--diff")
_DEFAULTS = {
    "dns": ["198.51.100.53"],
    "search": "corp.example",
    "cluster_domain": "cluster.local",
    "resolv_conf": "/etc/resolv.conf",
}


class Fleet:
    def __init__(self, folder: Path, case: dict):
        self.folder, self.case = folder, case
        self.addresses = {name: f"192.0.2.{number}" for number, name in enumerate(self.hosts, start=11)}
        self.variables = dict(case.get("vars", {}))
        self._inventory = {}
        folder.mkdir(parents=True, exist_ok=True)
        self.use_manifests(case.get("manifests", []))
        for name, host in self.hosts.items():
            self.lay_out(name, host)
        _write(folder, case.get("files", {}))

    @property
    def hosts(self):
        return self.case.get("hosts", {})

    @property
    def manifests(self) -> list[bytes]:
        return self._manifests

    @manifests.setter
    def manifests(self, texts):
        self._manifests = texts
        shutil.rmtree(self.folder / "manifests", ignore_errors=True)
        _write(self.folder / "manifests", {f"{number}.yaml": text for number, text in enumerate(texts)})

    def use_manifests(self, entries):
        self.manifests = [_manifest(entry) for entry in entries]

    def root(self, host) -> Path:
        return self.folder / "hosts" / host

    def lay_out(self, name, host):
        values = {**_DEFAULTS, "cluster_dns": "10.233.0.3", **host, "name": name, "ip": self.addresses[name]}
        values["nameservers"] = "\n".join(f"nameserver {address}" for address in values["dns"])
        values["servers"] = "\n".join(f"server={address}" for address in values["dns"])
        layers = [LAYERS[layer] for layer in ("base", *host["is"])]
        files = {path: Template(text).safe_substitute(values) for layer in layers for path, text in layer.items()}
        self.write(name, files | host.get("files", {}))

    def write(self, host, files):
        _write(self.root(host), files)

    def contents(self, folder="hosts"):
        top = self.folder / folder
        paths = (path for path in top.rglob("*") if path.is_symlink() or path.is_file())
        return {
            str(path.relative_to(top)): os.readlink(path) if path.is_symlink() else path.read_bytes() for path in paths
        }

    def host_variables(self, name):
        return {"ip": self.addresses[name], "noloop_root": str(self.root(name))} | self.hosts[name].get("vars", {})

    def _shared_variables(self):
        in_files = self.manifests and not self.case.get("live")
        manifests = {"noloop_manifests": [str(self.folder / "manifests")]} if in_files else {}
        return {"noloop_output_dir": str(self.folder / "out")} | manifests | self.variables

    def inputs(self, order=None):
        shared, hosts = self._shared_variables(), []
        for name in order or self.hosts:
            absence = "limit" if name in self.case.get("left_out", []) else ""
            absence = "excluded" if name in shared.get("noloop_exclude", []) else absence
            values = shared | self.host_variables(name)
            hosts.append(product.read_host(name, self.root(name), values, name.startswith("cp"), absence))
        lead = min(self.hosts, key=lambda name: (not name.startswith("cp"), name), default=None)
        objects = (one for text in self.manifests for one in yaml.safe_load_all(text) if one)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            values = shared | (self.host_variables(lead) if lead else {})
            return product.gather(hosts, values, list(objects) if self.case.get("live") else None)

    def in_process(self, playbook) -> Run:
        """All but Ansible itself. Nothing is written to the output folder."""
        roots = {name: self.root(name) for name in self.hosts}
        return {
            "audit": lambda: product.audit(self.inputs()),
            "cluster": lambda: product.repair(self.inputs(), roots),
            "rollback": lambda: product.roll_back(roots, self.variables.get("noloop_keep_edits", False)),
        }[playbook]()

    def by_playbook(self, playbook, *arguments) -> Run:
        run = self.launch(playbook, *(arguments or VERBOSE))
        assert run.report, run.log[-3000:]
        return run

    def launch(self, playbook, *arguments) -> Run:
        """One of the collection's playbooks, or a file of the case. The run may end without a report."""
        self.write_inventory()
        source = ("-i", "inventory/hosts.yml") if self.hosts else ("-e", "@vars.yml")
        target = playbook if playbook.endswith(".yml") else f"noloop.dns.{playbook}"
        environment = {"ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS), "ANSIBLE_HOME": str(self.folder / "home")}
        done = subprocess.run(
            [VENV / "bin/ansible-playbook", *source, *self.case.get("args", []), *arguments, target],
            cwd=self.folder,
            env=os.environ | environment | {"LC_ALL": "C.UTF-8"},
            input="",
            capture_output=True,
            text=True,
            timeout=600 + 2 * len(self.addresses),
            check=False,
        )
        log = done.stdout + done.stderr
        with (self.folder / f"{playbook}.log").open("a") as file:
            file.write(log)
        outputs = {name: text.decode() for name, text in self.contents("out").items() if isinstance(text, bytes)}
        report = json.loads(outputs.get("report.json", "{}"))
        return Run(done.returncode == 0, report, outputs, log, status=done.returncode)

    def write_inventory(self):
        """Only when the case has changed, since a step may have edited the files."""
        files = self._inventory_files() if self.hosts else {"vars.yml": yaml.safe_dump(self._shared_variables())}
        if files != self._inventory:
            _write(self.folder, files)
            self._inventory = files

    def _inventory_files(self):
        connection = {
            "ansible_connection": "local",
            "ansible_python_interpreter": os.environ.get("NOLOOP_TEST_PYTHON") or sys.executable,
        }
        hosts = {name: self.host_variables(name) for name in self.addresses}
        groups = {"kube_control_plane": [name for name in hosts if name.startswith("cp")], "kube_node": hosts}
        children = {name: {"hosts": dict.fromkeys(members)} for name, members in groups.items()}
        inventory = {
            "hosts": hosts,
            "vars": connection | self._shared_variables(),
            "children": children if self.case.get("groups", True) else {},
        }
        files = {f"group_vars/{group}.yml": values for group, values in self.case.get("group_vars", {}).items()}
        files["hosts.yml"] = {"all": inventory}
        return {f"inventory/{name}": yaml.safe_dump(content) for name, content in files.items()}


def _write(folder, files):
    for path, content in files.items():
        target = folder / path.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        if isinstance(content, str) and content.startswith("-> "):
            target.symlink_to(content.removeprefix("-> "))
        elif content is not None:
            text = yaml.safe_dump(content, sort_keys=False) if isinstance(content, dict) else content
            target.write_bytes(text if isinstance(text, bytes) else text.encode())


def _manifest(entry) -> bytes:
    if "object" in entry:
        values = entry | {"corefile": json.dumps(entry.get("corefile", ""))}
        return Template(OBJECTS[entry["object"]]).substitute(values).encode()
    text = entry["text"] if "text" in entry else yaml.safe_dump(entry, sort_keys=False)
    return text.encode(entry.get("encoding", "utf-8"))
