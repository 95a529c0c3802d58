"""The cluster domain hides the name of the API server's load balancer."""

import contextlib

from tests.cluster.deployment import Deployment, eventually
from tests.cluster.scenario import Scenario
from tests.lab.cluster import CLUSTER_DNS

DOMAIN = "k8s.lab.test"
BALANCER, BALANCER_ADDRESS = f"lb.{DOMAIN}", "198.18.1.1"
APEX_ADDRESS = "198.18.0.51"
RECORDS = (
    f"{BALANCER}. A {BALANCER_ADDRESS}",
    f"{DOMAIN}. A {APEX_ADDRESS}",
    f"51.0.18.198.in-addr.arpa. PTR {DOMAIN}.",
)
SERVICES = f"kube-system.svc.{DOMAIN}"


class TestLoadBalancerUnderClusterDomain(Scenario):
    finding = "domain-shadowed"
    serving = True

    @contextlib.contextmanager
    def build(self):
        settings = {"controlPlaneEndpoint": f"{BALANCER}:6443"}
        with Deployment.in_new_lab(*RECORDS, domain=DOMAIN, cluster_settings=settings) as cluster:
            cluster.add_nodes(cp="resolved", worker="resolved")
            cluster.install()
            spec = {"clusterIP": "None", "selector": {"member": "yes"}, "ports": [{"name": "http", "port": 80}]}
            cluster.apply({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "headless"}, "spec": spec})
            yield cluster

    def see_failure(self, cluster):
        cluster.assert_pods_resolve()
        with cluster.client(cluster.nodes[1]) as pod:
            assert "status: NXDOMAIN" in cluster.execute(pod, "dig", BALANCER)
        assert BALANCER_ADDRESS in cluster.nodes[1].run("getent", "hosts", BALANCER).stdout

    def before_repair(self, cluster):
        assert cluster.play("cluster", check=False).returncode, "it must refuse without noloop_unshadow"
        assert cluster.state() == cluster.as_found
        cluster.variables["noloop_unshadow"] = True

    def see_cure(self, cluster):
        cluster.assert_pods_resolve()
        with cluster.client(cluster.nodes[1], hostname="member", subdomain="headless") as pod:
            cluster.kubectl("label", "pod", pod, "member=yes")
            address = eventually(lambda: cluster.get("pod", pod)["status"].get("podIP"), "the pod's address")
            answers = {
                BALANCER: BALANCER_ADDRESS,
                f"+search {BALANCER}": BALANCER_ADDRESS,
                DOMAIN: APEX_ADDRESS,
                f"-x {APEX_ADDRESS}": f"{DOMAIN}.",
                f"kube-dns.{SERVICES}": CLUSTER_DNS,
                "+search kube-dns.kube-system": CLUSTER_DNS,
                f"SRV _dns._udp.kube-dns.{SERVICES}": f"kube-dns.{SERVICES}.",
                f"-x {CLUSTER_DNS}": f"kube-dns.{SERVICES}.",
                f"headless.{SERVICES}": address,
                f"member.headless.{SERVICES}": address,
                f"SRV _http._tcp.headless.{SERVICES}": f"member.headless.{SERVICES}.",
                f"-x {address}": f"member.headless.{SERVICES}.",
                f"{address.replace('.', '-')}.kube-system.pod.{DOMAIN}": address,
                f"TXT dns-version.{DOMAIN}": '"1.1.0"',
            }
            for question, answer in answers.items():
                dig = ("dig", "+short", *question.split())
                eventually(lambda dig=dig, answer=answer: answer in cluster.execute(pod, *dig).split(), question)
            assert "status: NXDOMAIN" in cluster.execute(pod, "dig", f"missing.{SERVICES}")
