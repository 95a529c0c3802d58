"""The kubelet hands CoreDNS a file that names a stub on loopback."""

import contextlib

from tests.cluster.deployment import DNS_PODS, KEYSTONE, KEYSTONE_ADDRESS, Deployment, eventually
from tests.cluster.scenario import Scenario
from tests.lab.flavours import FLAVOURS
from tests.lab.hosts import Link

HOST_FILE = {"resolvConf": "/etc/resolv.conf"}
LOOP = "[FATAL] plugin/loop: Loop"


class TestCrashLoop(Scenario):
    finding = "forward-loop"

    @contextlib.contextmanager
    def build(self):
        with Deployment.in_new_lab(kubelet_settings=HOST_FILE) as cluster:
            cluster.add_nodes(cp="resolved", worker="nm-dnsmasq")
            cluster.install()
            yield cluster

    def see_failure(self, cluster):
        cluster.wait_for_log(LOOP, DNS_PODS)
        eventually(lambda: cluster.kubectl("get", "pods", DNS_PODS).count("CrashLoopBackOff") == 2, "the back-off")


class TestHiddenLoop(Scenario):
    """CoreDNS started on a static file. Since then the nodes have moved to the stub, and to another upstream."""

    finding = "forward-loop"
    serving = True

    @contextlib.contextmanager
    def build(self):
        with Deployment.in_new_lab(kubelet_settings=HOST_FILE) as cluster:
            old = cluster.lab.upstream([f"{KEYSTONE}. A {KEYSTONE_ADDRESS}"], "198.18.0.2")
            cluster.add_nodes(cp="resolved", worker="resolved")
            for node in cluster.nodes:
                node.write("/etc/resolv.conf", f"nameserver {old.address}\n")
            cluster.install()
            cluster.wait_for_dns()
            for node in cluster.nodes:
                node.seed({"/etc/resolv.conf": Link("../run/systemd/resolve/stub-resolv.conf")})
            yield cluster

    def see_failure(self, cluster):
        cluster.assert_pods_resolve()
        healthy = cluster.processes()
        cluster.kubectl("scale", "deployment/coredns", "--replicas=3")
        cluster.wait_for_log(LOOP, DNS_PODS)
        cluster.kubectl("scale", "deployment/coredns", "--replicas=2")
        cluster.wait_for_dns()
        assert cluster.processes() == healthy

    def before_repair(self, cluster):
        cluster.stale_pods = {pod["metadata"]["name"] for pod in cluster.dns_pods()}

    def see_cure(self, cluster):
        cluster.assert_pods_resolve()
        assert cluster.stale_pods.isdisjoint(pod["metadata"]["name"] for pod in cluster.dns_pods())


def test_every_flavour_in_one_cluster():
    def host_resolves(node):
        with cluster.client(node, dnsPolicy="Default") as pod:
            return KEYSTONE_ADDRESS in cluster.execute(pod, "dig", "+short", "+time=5", KEYSTONE, check=False)

    with Deployment.in_new_lab(kubelet_settings=HOST_FILE) as cluster:
        cluster.add_nodes(**{flavour: flavour for flavour in FLAVOURS})
        cluster.install()
        broken = {node.name for node in cluster.nodes if not host_resolves(node)}
        assert broken == set(FLAVOURS) - {"nm", "plain"}
        assert {host for error in cluster.audit() for host in error["hosts"]} == broken

        before = cluster.processes()
        cluster.play("cluster")
        after = cluster.processes()
        assert {name for name in FLAVOURS if before[name] != after[name]} == broken
        assert all(map(host_resolves, cluster.nodes))
        cluster.assert_pods_resolve()
        assert cluster.play("cluster").changed == 0

        cluster.cold_start()
        assert all(map(host_resolves, cluster.nodes))
        cluster.assert_pods_resolve()
