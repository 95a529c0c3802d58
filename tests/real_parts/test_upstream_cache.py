"""The real node cache as Kubernetes' manual installs it on kubeadm, where it takes the DNS Service's address too."""

import pytest

from tests.lab.process import wait_for
from tests.live import objects
from tests.live.doubles import CLUSTER_DNS
from tests.live.objects import item, ref
from tests.live.world import INSIDE_NAME
from tests.real_parts import cache
from tests.real_parts.pods import give_kubelets

LOCAL = "169.254.20.10"
UPSTREAM = "198.18.0.5"
SECOND_SERVICE = "10.96.0.11"  # kube-dns-upstream, by which the cache reaches CoreDNS
COREFILE = f"""\
cluster.local:53 {{
    errors
    cache 30
    reload
    loop
    bind {LOCAL} {CLUSTER_DNS}
    forward . __PILLAR__CLUSTER__DNS__ {{
        force_tcp
    }}
    prometheus :9253
    health {LOCAL}:8080
}}
.:53 {{
    errors
    cache 30
    reload
    loop
    bind {LOCAL} {CLUSTER_DNS}
    forward . __PILLAR__UPSTREAM__SERVERS__
    prometheus :9253
}}
"""


@pytest.fixture
def network(world):
    """A zone file answers at the second Service, since the double of kube-proxy has no TCP."""
    lab = world.lab
    outside = lab.upstream([cache.OUTSIDE_RECORD, "keystone.lab.test. A 198.18.0.50"], UPSTREAM)
    cluster = lab.upstream([f"{INSIDE_NAME}. A 10.96.0.1"], SECOND_SERVICE)
    for host in world.hosts:
        host.write("/etc/resolv.conf", f"nameserver {UPSTREAM}\n")
        lab.ip(host, f"route replace {SECOND_SERVICE} dev eth0")
        cache.add_interface(lab, host)
    with outside.daemon, cluster.daemon:
        yield
    for host in world.hosts:
        lab.ip(host, "link delete nodelocaldns")


def deploy(world, pods, corefile):
    world.install_dns()
    container = {
        "args": [
            *("-localip", f"{LOCAL},{CLUSTER_DNS}", "-conf", "/etc/Corefile"),
            *("-upstreamsvc", "kube-dns-upstream", "-setupiptables=false"),
        ],
        "env": [{"name": "KUBE_DNS_UPSTREAM_SERVICE_HOST", "value": SECOND_SERVICE}],
        "volumeMounts": [{"name": "config", "mountPath": "/etc/coredns"}],
    }
    source = {"name": "node-local-dns", "items": [{"key": "Corefile", "path": "Corefile.base"}]}
    daemons = objects.node_cache()
    pod = daemons["spec"]["template"]["spec"]
    pod["containers"][0].update(container)
    pod["volumes"] = [{"name": "config", "configMap": source}]
    world.plane.put(item(ref("v1", "ConfigMap", "kube-system", "node-local-dns"), data={"Corefile": corefile}))
    world.plane.put(daemons)
    wait_for(lambda: len(pods.containers("node-local-dns")) == len(world.hosts), "the cache's pods")


def expect_resolving(world):
    world.wait_for_pods("node-local-dns", len(world.hosts))
    for host in world.hosts:
        assert cache.ask_outside(host, LOCAL) == ({cache.ANSWER}, {UPSTREAM})
        assert cache.ask(host, CLUSTER_DNS, INSIDE_NAME) == ["10.96.0.1"]


@pytest.mark.usefixtures("network")
@pytest.mark.parametrize("fault", ["kubelets-file", "corefile"])
def test_it_loops_as_predicted_and_resolves_after_the_repair(world, pods, fault):
    if fault == "kubelets-file":
        give_kubelets(world, f"nameserver {LOCAL}\n")
        deploy(world, pods, COREFILE)
    else:
        deploy(world, pods, COREFILE.replace("__PILLAR__UPSTREAM__SERVERS__", CLUSTER_DNS))
    for container in pods.containers("node-local-dns"):
        assert container.runs[0].wait() == 1 and cache.LOOP in container.runs[0].log

    world.play("audit", passes=False)
    loops = [finding for finding in world.ansible.report()["findings"] if finding["code"] == "forward-loop"]
    assert any("node cache" in loop["message"] and "now" in loop["moments"] for loop in loops), loops

    world.play("cluster")
    expect_resolving(world)
    assert world.play("cluster").changed == 0


@pytest.mark.usefixtures("network")
def test_on_a_sound_file_it_resolves_and_the_audit_is_clean(world, pods):
    deploy(world, pods, COREFILE)
    expect_resolving(world)
    world.play("audit")
    assert world.ansible.report()["verdict"] == "clean"
