"""Lab hosts under Kubespray's sample inventory, and Kubespray's own playbooks run on them."""

import json
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from tests.kubespray import stand_ins
from tests.kubespray.checkout import bytecode_cache, checkout, programs
from tests.lab.ansible import COLLECTIONS, Ansible
from tests.lab.hosts import Host
from tests.lab.network import HUB_ADDRESS, Lab
from tests.lab.nodes import Node

# Every task that writes a resolver's settings, the kubelet's configuration or a Corefile, and none that downloads.
TAGS = "resolvconf,kubelet,coredns,nodelocaldns"
_API_PORT = 6443


class Site:
    """The first host is the control plane. Only the hosts and how to reach them are added to the sample."""

    def __init__(self, lab: Lab, hosts: Sequence[Host], variables: Mapping[str, object] | None = None):
        self.lab, self.hosts = lab, list(hosts)
        self.ansible = Ansible(lab, {})
        self.dir = self.ansible.dir
        self.inventory = self.dir / "sample/inventory.ini"
        self._write_inventory(variables or {})
        self._link_collection()
        (self.dir / "www").mkdir()
        (self.dir / "www/healthz").write_text("ok")
        lab.hub.spawn(sys.executable, "-m", "http.server", "--bind", HUB_ADDRESS, _API_PORT, cwd=self.dir / "www")
        for host in hosts:
            host.seed({**stand_ins.PROGRAMS, **({} if isinstance(host, Node) else stand_ins.WITHOUT_SYSTEMD)}, 0o755)
            host.run("mkdir", "-p", *stand_ins.FOLDERS)
            if isinstance(host, Node):
                host.run("systemctl", "mask", "containerd")

    def install(self, way: str | None) -> None:
        """Run Kubespray's cluster.yml without us, or by the way "command-line", "import", "collection" or "export"."""
        if way is None:
            self.playbook("cluster.yml")
        elif way == "command-line":
            self.playbook("noloop.dns.cluster", "cluster.yml")
        elif way == "import":
            self.playbook(self._importing(checkout() / "cluster.yml"))
        elif way == "collection":
            self.playbook(self._importing("kubernetes_sigs.kubespray.cluster"), in_checkout=False)
        else:
            self._install_from_export()

    def audit(self) -> dict:
        """The report, whether or not it has errors."""
        output = self.playbook("noloop.dns.audit", *self._instead_of_api(), check=False)
        report = self.ansible.report()
        assert not {"not-inspected", "invalid-input"} & {one["code"] for one in report["findings"]}, output
        return report

    def playbook(self, *arguments: str | Path, check: bool = True, in_checkout: bool = True) -> str:
        options = ["-i", self.inventory, "--become", "--tags", TAGS]
        options += ["-e", stand_ins.variables(f"http://{HUB_ADDRESS}:{_API_PORT}")]
        command = (programs() / "ansible-playbook", *options, *arguments)
        folder = checkout() if in_checkout else self.dir
        return self.lab.hub.run(*command, check=check, timeout=1500, env=self._environment(folder), cwd=folder).stdout

    def output(self, name: str) -> str:
        return (self.ansible.output_dir / name).read_text()

    def corefile(self, name: str) -> str:
        """What Kubespray last applied to the ConfigMap `coredns` or `nodelocaldns`."""
        return self._config_maps()[name]["data"]["Corefile"]

    def _config_maps(self) -> dict[str, dict]:
        host = self.hosts[0]
        objects = yaml.safe_load_all(host.read(stand_ins.APPLIED)) if host.exists(stand_ins.APPLIED) else ()
        return {item["metadata"]["name"]: item for item in objects if item and item["kind"] == "ConfigMap"}

    def _instead_of_api(self) -> list[str]:
        """No API server can show the Corefiles, so an audit is given them."""
        path = self.dir / "applied.yml"
        path.write_text(yaml.safe_dump_all(self._config_maps().values()))
        return ["-e", f"noloop_manifests={path}"] if path.read_text() else []

    def _install_from_export(self) -> None:
        """Do as the export's notes say, and no more."""
        self.audit()
        export = shutil.copytree(self.ansible.output_dir / "inventory", self.dir / "export")
        for command in re.findall(r"^# +(ansible -i .*)", (export / "noloop.yml").read_text(), re.MULTILINE):
            line = command.replace("YOUR_INVENTORY", str(self.inventory)).replace("THIS_FOLDER", str(export))
            self.lab.hub.sh(line, env=self._environment(checkout()), cwd=checkout())
        self.playbook("-i", export, "cluster.yml")

    def _importing(self, playbook: str | Path) -> Path:
        path = self.dir / "site.yml"
        path.write_text(json.dumps([{"import_playbook": "noloop.dns.cluster"}, {"import_playbook": str(playbook)}]))
        return path

    def _environment(self, folder: Path) -> dict[str, str]:
        return {
            **self.ansible.env,
            "ANSIBLE_CONFIG": str(folder / "ansible.cfg"),
            "ANSIBLE_COLLECTIONS_PATH": f"{COLLECTIONS}:{self.dir}/collections",
            "ANSIBLE_HOME": str(self.dir / "home"),
            "ANSIBLE_CACHE_PLUGIN_CONNECTION": str(self.dir / "facts"),
            **bytecode_cache(),
            "PATH": f"{programs()}:{self.ansible.env['PATH']}",
        }

    def _write_inventory(self, variables: Mapping[str, object]) -> None:
        folder = shutil.copytree(checkout() / "inventory/sample", self.inventory.parent)
        first, *others = (f"{host.name} ansible_host={host.address} ip={host.address}" for host in self.hosts)
        lines = ["[kube_control_plane]", first, "[etcd]", self.hosts[0].name, "[kube_node]", *others]
        self.inventory.write_text("\n".join([self.inventory.read_text(), *lines, ""]))
        connection = json.loads(self.ansible.inventory.read_text())["all"]["vars"]
        (folder / "group_vars/all/lab.json").write_text(json.dumps(connection))
        (folder / "group_vars/k8s_cluster/test.json").write_text(json.dumps(variables))

    def _link_collection(self) -> None:
        link = self.dir / "collections/ansible_collections/kubernetes_sigs/kubespray"
        link.parent.mkdir(parents=True)
        link.symlink_to(checkout())


def kubelet_file(host: Host) -> str:
    """The path that a kubelet would take from what Kubespray wrote: a flag beats the configuration."""
    flags = re.findall(r"--resolv-conf[= ]([^\s\"]+)", host.read("/etc/kubernetes/kubelet.env"))
    return flags[-1] if flags else yaml.safe_load(host.read("/etc/kubernetes/kubelet-config.yaml"))["resolvConf"]


def nameservers(host: Host, path: str) -> list[str]:
    return re.findall(r"^nameserver\s+(\S+)", host.read(path), re.MULTILINE) if host.exists(path) else []
