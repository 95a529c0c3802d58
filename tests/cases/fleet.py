"""A case's hosts as folders for noloop_root, and the two ways to run the collection on them.

The keys of a case are described in docs/testing.md. Its expectations are model-labelled.
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from string import Template

import yaml

from plugins.module_utils.collect import collect
from plugins.module_utils.edits import render_edit
from plugins.module_utils.root import Root
from plugins.plugin_utils import pipeline
from plugins.plugin_utils.inputs import HostInput, Inputs, LiveInput
from plugins.plugin_utils.installers.kubespray_hosts import chosen_paths
from plugins.plugin_utils.outputs import artifacts, report
from plugins.plugin_utils.variables import Variables
from tests.lab.ansible import COLLECTIONS, VENV

HERE = Path(__file__).parent
LAYERS = yaml.safe_load((HERE / "layers.yml").read_text())
OBJECTS = yaml.safe_load((HERE / "objects.yml").read_text())
CASES = {
    f"{group.stem}/{name}": case
    for group in sorted(HERE.glob("groups/*.yml"))
    for name, case in yaml.safe_load(group.read_text()).items()
}
_DEFAULTS = {"dns": ["198.51.100.53"], "search": "corp.example", "resolv_conf": "/etc/resolv.conf"}


@dataclass
class Run:
    passed: bool
    report: dict
    outputs: dict[str, str]
    log: str = ""

    def codes(self, severity="error"):
        return sorted({finding["code"] for finding in self.report["findings"] if finding["severity"] == severity})


class Fleet:
    def __init__(self, folder: Path, case: dict):
        self.folder, self.case = folder, case
        self.addresses = {name: f"192.0.2.{number}" for number, name in enumerate(case["hosts"], start=11)}
        self.variables = dict(case.get("vars", {}))
        self.use_manifests(case.get("manifests", []))
        for name, host in case["hosts"].items():
            self.lay_out(name, host)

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
        for path, content in files.items():
            target = self.root(host) / path.lstrip("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            if isinstance(content, str) and content.startswith("-> "):
                target.symlink_to(content.removeprefix("-> "))
            elif content is not None:
                text = yaml.safe_dump(content, sort_keys=False) if isinstance(content, dict) else content
                target.write_bytes(text if isinstance(text, bytes) else text.encode())

    def contents(self):
        paths = (path for path in (self.folder / "hosts").rglob("*") if path.is_symlink() or path.is_file())
        return {
            str(path.relative_to(self.folder / "hosts")): os.readlink(path) if path.is_symlink() else path.read_bytes()
            for path in paths
        }

    def host_variables(self, name):
        return {"ip": self.addresses[name], "noloop_root": str(self.root(name))} | self.case["hosts"][name].get(
            "vars", {}
        )

    def inputs(self, order=None):
        hosts = []
        for name in order or self.case["hosts"]:
            variables = Variables(self.variables | self.host_variables(name))
            absence = "limit" if name in self.case.get("left_out", []) else ""
            absence = "excluded" if name in self.variables.get("noloop_exclude", []) else absence
            paths = [path for path in chosen_paths(variables) if path]
            snapshot = None if absence else collect(Root(str(self.root(name))), paths)
            hosts.append(HostInput(name, snapshot, variables, name.startswith("cp"), absence))
        lead = min(hosts, key=lambda host: (not host.control_plane, host.name))
        if self.case.get("live"):
            objects = [one for text in self.manifests for one in yaml.safe_load_all(text) if one]
            return Inputs(hosts, lead.variables, live=LiveInput(objects))
        return Inputs(hosts, lead.variables, manifests=[(f"{n}.yaml", text) for n, text in enumerate(self.manifests)])

    def in_process(self, playbook) -> Run:
        """All but Ansible itself."""
        result = pipeline.run(self.inputs())
        outputs = artifacts.files(result.planning) if result.planning else {}
        if playbook == "cluster" and not result.refused:
            for host, change in result.planning.delivery.nodes.items():
                root = Root(str(self.root(host)))
                for edit in change.edits + change.static_pod_edits:
                    path = Path(root.locate(edit["path"]))
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(render_edit(root, edit, path.read_bytes() if path.exists() else None))
        passed = not (result.errors if playbook == "audit" else result.refused)
        return Run(passed, json.loads(json.dumps(report.build(result, "2000-01-01T00:00:00Z"))), outputs)

    def by_playbook(self, playbook, *arguments) -> Run:
        out = self.folder / "out"
        self._write_inventory(out)
        environment = {"ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS), "ANSIBLE_HOME": str(self.folder / "home")}
        words = [*self.case.get("args", []), *(arguments or ("-vvv", "--diff")), f"noloop.dns.{playbook}"]
        done = subprocess.run(
            [VENV / "bin/ansible-playbook", "-i", "inventory/hosts.yml", *words],
            cwd=self.folder,
            env=os.environ | environment | {"LC_ALL": "C.UTF-8"},
            input="",
            capture_output=True,
            text=True,
            timeout=600 + 2 * len(self.addresses),
            check=False,
        )
        log = done.stdout + done.stderr
        assert (out / "report.json").exists(), log[-3000:]
        outputs = {str(path.relative_to(out)): path.read_text() for path in out.rglob("*") if path.is_file()}
        return Run(done.returncode == 0, json.loads(outputs["report.json"]), outputs, log)

    def _write_inventory(self, out):
        shared = {
            "ansible_connection": "local",
            "ansible_python_interpreter": os.environ.get("NOLOOP_TEST_PYTHON") or sys.executable,
            "noloop_output_dir": str(out),
            **({"noloop_manifests": [str(self.folder / "manifests")]} if self.manifests else {}),
        }
        hosts = {name: self.host_variables(name) for name in self.addresses}
        groups = {"kube_control_plane": [name for name in hosts if name.startswith("cp")], "kube_node": hosts}
        children = {name: {"hosts": dict.fromkeys(members)} for name, members in groups.items()}
        inventory = {
            "hosts": hosts,
            "vars": shared | self.variables,
            "children": children if self.case.get("groups", True) else {},
        }
        files = {"inventory/hosts.yml": yaml.safe_dump({"all": inventory}).encode()}
        for group, values in self.case.get("group_vars", {}).items():
            files[f"inventory/group_vars/{group}.yml"] = yaml.safe_dump(values).encode()
        for name, content in (files | {f"manifests/{n}.yaml": text for n, text in enumerate(self.manifests)}).items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)


def _manifest(entry) -> bytes:
    if "object" in entry:
        values = entry | {"corefile": json.dumps(entry.get("corefile", ""))}
        return Template(OBJECTS[entry["object"]]).substitute(values).encode()
    text = entry["text"] if "text" in entry else yaml.safe_dump(entry, sort_keys=False)
    return text.encode(entry.get("encoding", "utf-8"))
