"""Faults that only probes find."""

import json
import os

import yaml

from plugins.plugin_utils.probes.remote.jobs import LABEL
from tests.cluster.deployment import KEYSTONE, KEYSTONE_ADDRESS, Deployment, eventually
from tests.lab.ansible import REPOSITORY, VENV, Ansible
from tests.lab.cluster import ADMIN_CONF
from tests.lab.node_image import PYTHON_IMAGE, python_image
from tests.lab.tools import tool


def install(cluster: Deployment, **flavours: str) -> None:
    """The DNS pods start before the worker joins, so they run on the control plane."""
    cluster.add_nodes(**flavours)
    cluster.init()
    cluster.wait_for_dns()
    cluster.join(cluster.nodes[1])
    cluster.assert_pods_resolve()
    assert {pod["spec"]["nodeName"] for pod in cluster.dns_pods()} == {cluster.control_plane.name}
    cluster.variables["noloop_verify_name"] = KEYSTONE


class TestFirewall:
    def test_the_default_audit_finds_a_firewall_between_two_nodes(self):
        with Deployment.in_new_lab() as cluster:
            install(cluster, cp="resolved", worker="resolved")
            cp, worker = cluster.nodes
            with cluster.client(cp), cluster.client(worker) as pod:
                cluster.wait_for_address(pod, KEYSTONE, KEYSTONE_ADDRESS)
                assert cluster.audit() == []
                healthy = cluster.report
                assert (healthy["measured"]["basis"], healthy["measured"]["not_run"]) == ("measured", [])

                rules = [("FORWARD", "-i", "eth0", "-p", way, "--dport", 53, "-j", "DROP") for way in ("udp", "tcp")]
                for rule in rules:
                    cp.run("iptables", "-I", *rule)
                assert KEYSTONE_ADDRESS not in cluster.execute(pod, "dig", "+time=2", "+tries=1", KEYSTONE, check=False)
                assert [(error["code"], error["hosts"]) for error in cluster.audit()] == [("probe-failed", ["worker"])]
                (cause,) = cluster.report["measured"]["causes"]
                assert (cause["kind"], cause["links"]) == ("overlay", [["worker", "cp"]])
                assert cluster.report["plan"]["id"] == healthy["plan"]["id"]

                for rule in rules:
                    cp.run("iptables", "-D", *rule)
                assert cluster.audit() == []


class TestProbePods:
    def test_a_looping_file_is_found_with_only_a_kubeconfig(self):
        """The worker's kubelet hands out systemd-resolved's stub. No DNS pod runs there yet, so nothing shows it."""
        with Deployment.in_new_lab(kubelet_settings={"resolvConf": "/etc/resolv.conf"}) as cluster:
            install(cluster, cp="plain", worker="resolved")
            for node in cluster.nodes:
                node.run("ctr", "--namespace=k8s.io", "images", "import", python_image())
            settings = {**cluster.variables, "noloop_kubeconfig": auditors_kubeconfig(cluster)}

            report = audit(cluster, settings)
            assert report["verdict"] == "incomplete"
            assert [(hop["hop"], hop["state"]) for hop in report["measured"]["hops"]] == [("dns-pod", "ok")] * 2

            settings |= {"noloop_probe_pods": True, "noloop_probe_image": PYTHON_IMAGE}
            settings |= {"noloop_probe_namespace": "noloop-dns-probes"}
            report = audit(cluster, settings)
            errors = [(found["code"], found["hosts"]) for found in report["findings"] if found["severity"] == "error"]
            assert errors == [("forward-loop", ["worker"])]
            assert (report["measured"]["basis"], report["measured"]["not_run"]) == ("measured", [])
            left = ("jobs,pods", "--all-namespaces", f"--selector={LABEL}")
            eventually(lambda: not cluster.get(*left)["items"], "the probe pods to go")

            cluster.play("cluster")
            assert audit(cluster, settings)["verdict"] == "clean"


def auditors_kubeconfig(cluster: Deployment) -> str:
    """With the rights that deploy/ gives, and no others."""
    for role in ("audit-role.yaml", "probe-role.yaml"):
        text = (REPOSITORY / "deploy" / role).read_text()
        cluster.control_plane.run("kubectl", "--kubeconfig", ADMIN_CONF, "apply", "-f", "-", input=text)
    config = yaml.safe_load(cluster.control_plane.read(ADMIN_CONF))
    config["users"][0]["user"] = {"token": cluster.kubectl("create", "token", "noloop-dns-audit").strip()}
    (path := cluster.lab.dir / "auditor.conf").write_text(json.dumps(config))
    return str(path)


def audit(cluster: Deployment, settings: dict) -> dict:
    ansible = Ansible(cluster.lab, {})
    ansible.inventory.unlink()
    env = {"HOME": str(ansible.dir), "PATH": f"{VENV}/bin:{tool('kubectl').parent}:{os.environ['PATH']}"}
    variables = {**settings, "noloop_output_dir": str(ansible.output_dir)}
    print(ansible.playbook("noloop.dns.audit", extra_vars=variables, check=False, env=env).output)
    return ansible.report()
