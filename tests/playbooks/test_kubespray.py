"""Our playbook in front of a stand-in for Kubespray's, which shows the variables that its templates would get.

tests/kubespray runs the real one.
"""

import base64
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from tests.cases.fleet import Fleet
from tests.lab.ansible import COLLECTIONS, VENV

U, OTHER = "198.51.100.53", "203.0.113.53"
OURS, UPLINK = "/etc/kubernetes/noloop-resolv.conf", "/run/systemd/resolve/resolv.conf"
FLAG = f"--resolv-conf={OURS}"
ONE_SITE = {"cp1": {"is": ["ubuntu", "resolved"]}, "w1": {"is": ["rocky", "nm"]}}
TWO_SITES = {**ONE_SITE, "w1": {"is": ["rocky", "nm"], "dns": [OTHER]}}
SHOWN = ("upstream_dns_servers", "kube_resolv_conf", "kubelet_custom_flags", "kubelet_config_extra_args")
STAND_IN = """
- hosts: all
  gather_facts: false
  tags: [always]
  tasks:
    - group_by: {key: k8s_cluster}
    - include_vars: ubuntu.yml
      when: inventory_hostname == 'cp1'
    - debug: {msg: "SEEN {{ inventory_hostname }} {{ values | to_json | b64encode }}"}
      vars: {values: "{{ dict(shown | zip(query('vars', *shown, default=''))) }}"}
"""
SUDO = '#!/bin/sh\ntouch "$0.used"\nwhile [ "$1" != /bin/sh ]; do shift; done\nexec "$@"\n'


class Site:
    """As in Kubespray's sample, settings are in group_vars/k8s_cluster/, and no file defines that group."""

    def __init__(self, folder, hosts, settings="", groups="[kube_control_plane]\ncp1\n[kube_node]\nw1\n"):
        self.folder, self.fleet = folder, Fleet(folder, {"hosts": hosts})
        python = os.environ.get("NOLOOP_TEST_PYTHON") or sys.executable
        shared = {"ansible_connection": "local", "ansible_python_interpreter": python, "shown": SHOWN}
        self.write("inventory/hosts", groups)
        self.write("inventory/group_vars/all.yml", json.dumps(shared))
        self.write("inventory/group_vars/k8s_cluster/settings.yml", settings)
        for host in hosts:
            self.write(f"inventory/host_vars/{host}/main.yml", json.dumps(self.fleet.host_variables(host)))
        for prefix in ("", "collections/ansible_collections/stand_in/kubespray/playbooks/"):
            self.write(f"{prefix}cluster.yml", STAND_IN)
            self.write(f"{prefix}ubuntu.yml", f"kube_resolv_conf: {UPLINK}")
        self.write("site.yml", "- import_playbook: noloop.dns.cluster\n- import_playbook: stand_in.kubespray.cluster")

    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)
        return self.folder / path

    def run(self, *words, passes=True, **environment):
        """What the stand-in saw, by host."""
        environment |= {"ANSIBLE_COLLECTIONS_PATH": f"{COLLECTIONS}:collections", "ANSIBLE_HOME": str(self.folder)}
        command = [VENV / "bin/ansible-playbook", "-i", "inventory/hosts", *words]
        options = {"cwd": self.folder, "env": os.environ | environment | {"LC_ALL": "C.UTF-8"}, "timeout": 600}
        done = subprocess.run(command, input="", capture_output=True, text=True, check=False, **options)
        self.log = done.stdout + done.stderr
        assert (done.returncode == 0) == passes, self.log[-4000:]
        seen = {host: json.loads(base64.b64decode(text)) for host, text in re.findall(r'"SEEN (\w+) (\S+)"', self.log)}
        return {host: {name: value for name, value in values.items() if value} for host, values in seen.items()}

    @property
    def report(self):
        return json.loads((self.folder / "noloop-output/report.json").read_text())

    def outputs(self, below=""):
        return "".join(path.read_text() for path in sorted((self.folder / "noloop-output" / below).rglob("*.*")))

    def has_our_file(self, host):
        return (self.fleet.root(host) / OURS[1:]).exists()


def vaulted(text):
    lines = VaultLib().encrypt(text, VaultSecret(b"key")).decode().splitlines()
    return "!vault |\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.compat
def test_on_the_command_line_with_tags_and_become(tmp_path):
    site = Site(tmp_path, TWO_SITES, "kubelet_custom_flags: [--v=2, !unsafe '--x={{ 1 + 1 }}']")
    sudo = site.write("sudo", SUDO)
    sudo.chmod(0o755)
    become = {"ANSIBLE_BECOME_EXE": str(sudo), "ANSIBLE_BECOME_ALLOW_SAME_USER": "1"}
    seen = site.run("--become", "--tags", "node", "noloop.dns.cluster", "cluster.yml", **become)
    own = ["--v=2", "--x={{ 1 + 1 }}"]
    assert seen == {
        "cp1": {"kube_resolv_conf": OURS, "kubelet_custom_flags": [*own, FLAG]},
        "w1": {"kube_resolv_conf": OURS, "kubelet_custom_flags": own},
    }
    assert site.has_our_file("cp1") and site.has_our_file("w1")
    assert (tmp_path / "sudo.used").exists()


def test_imported_before_a_collection_in_check_mode_with_old_group_names(tmp_path):
    site = Site(tmp_path, TWO_SITES, groups="[kube-master]\ncp1\n[kube-node]\nw1\n")
    site.write("inventory/group_vars/kube_node.yml", "kubelet_custom_flags: [--v=2]")
    site.write("inventory/group_vars/kube_control_plane.yml", "kubelet_custom_flags: [--v=3]")
    seen = site.run("--check", "site.yml")
    assert [seen[host]["kubelet_custom_flags"] for host in TWO_SITES] == [["--v=3", FLAG], ["--v=2"]]
    assert not site.has_our_file("cp1") and not site.has_our_file("w1")


@pytest.mark.compat
def test_the_export_cures_a_plain_run_and_outlasts_a_limited_one(tmp_path):
    site = Site(tmp_path, ONE_SITE, "upstream_dns_servers: []")
    site.run("noloop.dns.audit", passes=False)
    shutil.copytree(tmp_path / "noloop-output/inventory", tmp_path / "export")
    seen = site.run("-i", "export", "noloop.dns.audit", "cluster.yml")
    assert seen["cp1"] == {"upstream_dns_servers": [U], "kube_resolv_conf": UPLINK}
    assert site.report["verdict"] == "clean"
    shared = site.outputs("inventory/group_vars")
    site.run("--limit", "w1", "noloop.dns.audit", passes=False)
    assert site.outputs("inventory/group_vars") == shared != ""


@pytest.mark.parametrize("playbooks", [["noloop.dns.cluster", "cluster.yml"], ["site.yml"]])
def test_after_a_refusal_kubespray_does_not_start(tmp_path, playbooks):
    site = Site(tmp_path, TWO_SITES, "upstream_dns_servers: [10.233.0.3]")
    assert site.run("--limit", "w1", "--tags", "node", *playbooks, passes=False) == {}
    assert site.report["refused"] and "upstream_dns_servers" in site.log
    assert not site.has_our_file("w1")


def test_scaling_with_a_limit_cures_the_new_node_and_changes_nothing_shared(tmp_path):
    site = Site(tmp_path, ONE_SITE)
    assert site.run("--limit", "w1", "noloop.dns.cluster", "cluster.yml") == {"w1": {"kube_resolv_conf": OURS}}
    assert site.has_our_file("w1") and not site.has_our_file("cp1")


def test_extra_vars_that_would_beat_our_facts_are_worked_around(tmp_path):
    site = Site(tmp_path, ONE_SITE)
    forced = json.dumps({"upstream_dns_servers": [], "kubelet_custom_flags": ["--v=2"]})
    assert site.run("-e", forced, "noloop.dns.cluster", "cluster.yml")["cp1"] == {
        "kube_resolv_conf": OURS,
        "kubelet_custom_flags": ["--v=2"],
        "kubelet_config_extra_args": {"resolvConf": OURS},
    }


@pytest.mark.compat
def test_vaults_facts_and_role_defaults_in_the_inventory(tmp_path):
    settings = f"""
external_openstack_password: {vaulted("SECRET-unused")}
token: {vaulted("SECRET-token")}
unused: "{{{{ nobody_defines_this }}}}"
dns_etchosts: "{{{{ ansible_default_ipv4.address }}}} api"
kube_service_addresses: 172.30.0.0/16
skydns_server: "{{{{ kube_service_subnets | ansible.utils.ipaddr(3) }}}}"
nodelocaldns_external_zones: [{{zones: [corp.example], nameservers: ["{{{{ skydns_server }}}}"]}}]
coredns_external_zones: [{{zones: [corp.example], nameservers: [{U}]}}]
kubelet_custom_flags: ["--token={{{{ token }}}}"]
kubeadm_patches: [{{target: kube-apiserver, patch: {{metadata: {{name: "{{{{ ansible_hostname }}}}"}}}}}}]
"""
    site = Site(tmp_path, TWO_SITES, settings)
    site.write("inventory/group_vars/kube_node.yml", "kubelet_custom_flags: ['--id={{ ansible_hostname }}']")
    site.write("inventory/host_vars/w1/shown.yml", "shown: [kube_resolv_conf]")
    site.write("key", "key")
    seen = site.run("--vault-password-file", "key", "-vvv", "--diff", "noloop.dns.cluster", "cluster.yml")
    assert seen["cp1"]["kubelet_custom_flags"] == ["--token=SECRET-token", FLAG]
    assert seen["w1"] == {"kube_resolv_conf": OURS}
    assert "SECRET" not in site.log + site.outputs()
    assert "kubelet_custom_flags of cp1" in (tmp_path / "noloop-output/inventory/noloop.yml").read_text()
    assert "forward . 172.30.0.3\n" in (tmp_path / "noloop-output/Corefile.nodelocal").read_text()


def test_a_locked_vault_that_we_do_not_need_is_no_obstacle(tmp_path):
    site = Site(tmp_path, ONE_SITE, f"external_openstack_password: {vaulted('SECRET')}")
    assert site.run("noloop.dns.cluster", "cluster.yml")["w1"] == {"upstream_dns_servers": [U]}
