"""The real OCCM on a new cluster: every Node is uninitialised, so CoreDNS waits for it."""

import contextlib
import time

import pytest

from tests.lab.process import wait_for
from tests.live import objects
from tests.live.control_plane import ADMIN_KUBECONFIG
from tests.live.doubles import CLUSTER_DNS
from tests.live.kubelet_pages import kubelet_pages
from tests.live.objects import item, ref
from tests.real_parts.cloud import ADDRESS, KEYSTONE, NEUTRON, NOVA, OCTAVIA, ZONE, Cloud, cloud_conf
from tests.real_parts.pods import UNINITIALIZED, give_kubelets

UPSTREAM = "198.18.0.4"
NODES = {"cp", "w1", "w2"}
LEASE = ref("coordination.k8s.io/v1", "Lease", "kube-system", "cloud-controller-manager")
IDLES = 'Skipping "cloud-node-controller"'
WORKS = 'Started "cloud-node-controller"'


class Site:
    def __init__(self, world, pods, cloud, upstream):
        self.world, self.pods, self.cloud, self.upstream = world, pods, cloud, upstream

    def publish(self, *names):
        self.upstream.add(*(f"{name}. A {ADDRESS}" for name in names))

    def pin_in_etc_hosts(self, name):
        for host in self.world.hosts:
            host.sh(f"echo {ADDRESS} {name} >>/etc/hosts")

    def deploy(self, dns_policy, load_balancer=True, **more):
        """CoreDNS, and OCCM on the control plane node. Returns OCCM's container."""
        world = self.world
        world.doubles.real_coredns = True
        occm = objects.occm()
        pod = occm["spec"]["template"]["spec"]
        pod.update(dnsPolicy=dns_policy, nodeSelector={"node-role.kubernetes.io/control-plane": ""}, **more)
        pod["containers"][0]["args"] += [
            "--cloud-provider=openstack",
            "--use-service-account-credentials=false",
            "--bind-address=127.0.0.1",
            f"--kubeconfig={ADMIN_KUBECONFIG}",
        ]
        secret = ref("v1", "Secret", "kube-system", "cloud-config")
        world.plane.put(item(secret, stringData={"cloud.conf": cloud_conf(load_balancer)}))
        world.plane.put(item(objects.COREDNS_MAP, data={"Corefile": objects.COREFILE}))
        world.plane.put(objects.coredns())
        world.plane.put(occm)
        return wait_for(lambda: self.pods.containers("occm"), "OCCM's pod")[0]

    def expect_initialised(self):
        wait_for(lambda: not self.pods.tainted(), "OCCM to lift the taints")
        self.world.wait_for_pods("kube-dns", 2)
        assert self.world.resolves(KEYSTONE)


@pytest.fixture
def site(world, pods, tmp_path):
    world.client.delete(LEASE)
    for event in list(world.client.each(ref("v1", "Event", "default"))):  # an earlier OCCM's, about the Nodes
        world.client.delete(ref("v1", "Event", "default", event["metadata"]["name"]))
    for host in world.hosts:
        host.seed({"/etc/resolv.conf": f"nameserver {UPSTREAM}\n", "/etc/hosts": "127.0.0.1 localhost\n"})
        taint = {"key": UNINITIALIZED, "value": "true", "effect": "NoSchedule"}
        labels = {"node-role.kubernetes.io/control-plane": ""} if host is world.cp else {}
        world.plane.edit(
            ref("v1", "Node", "", host.name), {"metadata": {"labels": labels}, "spec": {"taints": [taint]}}
        )
    wait_for(lambda: not world.doubles.schedulable, "the scheduler to see the taints")
    upstream = world.lab.upstream([], UPSTREAM)
    servers = {host.name: host.address for host in world.hosts}
    with (
        upstream.daemon,
        contextlib.closing(Cloud(world.lab, servers)) as cloud,
        kubelet_pages(world, tmp_path, pods.log),
    ):
        yield Site(world, pods, cloud, upstream)


def findings(world, code):
    return [finding for finding in world.ansible.report()["findings"] if finding["code"] == code]


def expect_exit(occm, name):
    assert occm.runs[0].wait() == 255
    assert f"lookup {name} on {CLUSTER_DNS}:53" in occm.runs[0].log


def test_on_cluster_dns_it_fails_as_predicted_and_lifts_the_taint_after_the_repair(world, site):
    site.publish(KEYSTONE, NOVA, NEUTRON, OCTAVIA)
    expect_exit(site.deploy("ClusterFirstWithHostNet"), KEYSTONE)

    world.play("audit", passes=False)
    (finding,) = findings(world, "bootstrap-deadlock")
    assert finding["severity"] == "error" and "now" in finding["moments"] and KEYSTONE in finding["message"]
    assert site.pods.tainted() == NODES and not site.cloud.asked and not world.doubles.endpoints

    world.play("cluster")
    assert world.ansible.report()["apply"]["verified"]
    site.expect_initialised()
    assert site.cloud.asked == {KEYSTONE, NOVA, NEUTRON, OCTAVIA}
    for name, node in site.pods.nodes().items():
        assert node["spec"]["providerID"] == f"openstack:///{name}"
        assert node["metadata"]["labels"]["topology.kubernetes.io/zone"] == ZONE

    repaired = world.pods("occm").keys()
    assert world.play("cluster").changed == 0 and world.pods("occm").keys() == repaired


@pytest.mark.parametrize("dns_policy", ["Default", "ClusterFirst"])
def test_on_the_nodes_dns_it_works_and_the_audit_is_clean(world, site, dns_policy):
    site.publish(KEYSTONE, NOVA, NEUTRON, OCTAVIA)
    site.deploy(dns_policy)
    site.expect_initialised()
    world.play("audit")
    assert world.ansible.report()["verdict"] == "clean" and not findings(world, "bootstrap-deadlock")


@pytest.mark.parametrize("place", ["/etc/hosts", "hostAliases"])
def test_a_pin_for_keystone_alone_is_no_cure_and_the_audit_says_so(world, site, place):
    site.publish(KEYSTONE, NOVA, NEUTRON, OCTAVIA)
    if place == "/etc/hosts":
        site.pin_in_etc_hosts(KEYSTONE)
    aliases = [{"ip": ADDRESS, "hostnames": [KEYSTONE]}] if place == "hostAliases" else []
    expect_exit(site.deploy("ClusterFirstWithHostNet", hostAliases=aliases), NEUTRON)
    assert site.cloud.asked == {KEYSTONE} and site.pods.tainted() == NODES

    world.play("audit", passes=False)
    (finding,) = findings(world, "bootstrap-deadlock")
    assert finding["severity"] == "error", "no Node is initialised, so the pin has not helped"
    assert all(word in f"{finding['message']} {finding['fix']}" for word in (KEYSTONE, place, "catalog")), finding

    world.play("cluster")
    site.expect_initialised()


def idle_though_dns_is_back(site):
    """Neutron's name failed when OCCM started."""
    site.publish(KEYSTONE, NOVA)
    occm = site.deploy("Default", load_balancer=False)
    occm.runs[0].wait_for_log(IDLES)
    site.publish(NEUTRON)
    return occm


def test_without_load_balancers_it_idles_and_looks_healthy_until_it_is_restarted(world, site):
    occm = idle_though_dns_is_back(site)
    renewed = world.client.get(LEASE)["spec"]["renewTime"]
    time.sleep(15)
    world.wait_for_pods("occm", 1)
    assert len(occm.runs) == 1 and world.client.get(LEASE)["spec"]["renewTime"] > renewed
    assert site.pods.tainted() == NODES and site.cloud.asked == {KEYSTONE}
    assert not any("providerID" in node["spec"] for node in site.pods.nodes().values())

    (name,) = world.pods("occm")
    world.plane.end_pod(ref("v1", "Pod", "kube-system", name))
    site.expect_initialised()


def test_the_repair_restarts_one_that_idles_though_dns_is_back(world, site):
    idle_though_dns_is_back(site)
    world.play("cluster")
    (finding,) = findings(world, "cloud-controller-idle")
    assert NEUTRON in finding["message"] and world.ansible.report()["apply"]["verified"]
    site.expect_initialised()
    assert not any(world.restarts().values())


def test_the_repair_restarts_one_that_idles_on_the_kubelets_old_file(world, site):
    """Its own template is right, so nothing rolls it."""
    site.publish(KEYSTONE, NOVA, NEUTRON)
    site.pin_in_etc_hosts(KEYSTONE)
    give_kubelets(world, f"nameserver {CLUSTER_DNS}\n")
    site.deploy("Default", load_balancer=False).runs[0].wait_for_log(IDLES)
    world.play("cluster")
    site.expect_initialised()


def test_the_repair_keeps_one_that_works_beside_a_node_that_the_cloud_lacks(world, site):
    site.publish(KEYSTONE, NOVA, NEUTRON)
    del site.cloud.servers["w2"]
    occm = site.deploy("Default", load_balancer=False)
    occm.runs[0].wait_for_log(WORKS)
    wait_for(lambda: site.pods.tainted() == {"w2"}, "OCCM to initialise the other nodes")
    world.wait_for_pods("kube-dns", 2)
    assert world.play("cluster").changed == 0
    assert site.pods.containers("occm") == [occm] and len(occm.runs) == 1
