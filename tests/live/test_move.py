"""A move to new resolvers through cluster.yml, with real CoreDNS and a client that queries throughout."""

import contextlib
import time

import pytest

from plugins.module_utils.kube.objects import ref
from plugins.module_utils.paths import OWN_RESOLV_CONF
from tests.lab.process import wait_for
from tests.lab.tools import tool
from tests.live import objects
from tests.live.doubles import CLUSTER_DNS
from tests.live.world import CONFIG, IGNORANT_UPSTREAM, OUTSIDE_NAME, restarts_of

OLD, NEW, NOBODY, CACHE = "198.18.0.4", "198.18.0.5", "198.18.0.6", "198.18.0.7"
CACHE_MAP = ref("v1", "ConfigMap", "kube-system", "node-local-dns")
CACHE_COREFILE = f"""\
cluster.local:53 {{
    bind {CACHE}
    forward . {CLUSTER_DNS}
}}
.:53 {{
    bind {CACHE}
    reload 2s
    forward . {OLD}
}}
"""


@pytest.fixture
def old(world):
    """The resolver that the nodes and the cluster's one DNS pod use. The new one runs too."""
    servers = [world.lab.upstream([f"{OUTSIDE_NAME}. A 198.18.0.50"], address) for address in (OLD, NEW)]
    for host in world.hosts:
        host.write("/etc/resolv.conf", f"nameserver {OLD}\n")
    world.install_dns(replicas=1)
    yield servers[0]
    for server in servers:
        server.stop()


def corefile(world, target=objects.COREDNS_MAP):
    return world.client.get(target)["data"]["Corefile"]


@contextlib.contextmanager
def node_cache(world):
    """Its pods are hollow. One CoreDNS answers for them, and gets the ConfigMap's text as a kubelet would give it."""
    container = {
        "args": ["-localip", CACHE, "-conf", "/etc/coredns/Corefile"],
        "volumeMounts": [{"name": "config", "mountPath": "/etc/coredns"}],
    }
    pod = {"hostNetwork": True, "dnsPolicy": "Default"}
    pod["volumes"] = [{"name": "config", "configMap": {"name": CACHE_MAP["name"]}}]
    image = "dns/k8s-dns-node-cache:1.25.0"
    world.plane.put(objects.item(CACHE_MAP, data={"Corefile": CACHE_COREFILE}))
    world.plane.put(objects.workload(objects.NODE_CACHE, "node-local-dns", image, container, **pod))
    for host in world.hosts:
        host.write(CONFIG, objects.KUBELET_CONFIG.replace(CLUSTER_DNS, CACHE))
    world.wait_for_pods("node-local-dns", 3)
    world.lab.add_hub_address(CACHE)
    mounted = world.lab.dir / "node-cache.conf"

    def mount():
        mounted.with_suffix(".new").write_text(corefile(world, CACHE_MAP))
        mounted.with_suffix(".new").replace(mounted)

    mount()
    with world.lab.hub.spawn(tool("coredns"), "-conf", mounted) as daemon:
        daemon.wait_for_log("CoreDNS-")
        yield daemon, mount


def test_a_cluster_with_one_dns_pod_and_a_node_cache_moves_and_loses_no_query(world, old):
    """w1's kubelet hands out a local stub, so it alone needs a restart."""
    world.w1.write("/etc/resolv.conf", "nameserver 127.0.0.1\n")
    old_pods, moved_at = world.pods().keys(), []
    with node_cache(world) as (cache, mount), world.no_query_lost(), world.no_query_lost(CACHE):

        def on_tick():
            mount()
            if NEW in corefile(world, CACHE_MAP) and old_pods.isdisjoint(world.pods()):
                moved_at.append(time.time())

        world.doubles.on_tick, caches = on_tick, world.pods("node-local-dns").keys()
        output = world.play("cluster", upstream_dns_servers=[NEW], noloop_expect=[OUTSIDE_NAME]).output
        cache.wait_for_log("Reloading complete")
        old.stop()
        time.sleep(1)
        world.doubles.on_tick = lambda: None
    assert f"the new resolver {NEW} was asked before the move" in output and "keep the old resolvers until" in output
    assert world.restarts() == {"cp": 0, "w1": 1, "w2": 0} and moved_at[0] < restarts_of(world.w1)[0]
    assert [line for line in world.w1.read(OWN_RESOLV_CONF).splitlines() if "nameserver" in line] == [
        f"nameserver {NEW}"
    ]
    assert world.pods("node-local-dns").keys() == caches and world.doubles.fewest_ready == 1
    assert world.statuses() == {"w1": "applied", "cluster": "applied"} and world.ansible.report()["apply"]["verified"]


def test_a_move_is_refused_if_a_new_resolver_is_silent_or_lacks_an_expected_name(world, old):
    before = world.state()
    servers = [NEW, IGNORANT_UPSTREAM, NOBODY]
    output = world.play("cluster", upstream_dns_servers=servers, noloop_expect=[OUTSIDE_NAME], passes=False).output
    assert f"{IGNORANT_UPSTREAM} does not resolve {OUTSIDE_NAME} (nxdomain)" in output
    assert f"{NOBODY} gives no reply" in output and f"resolver {NEW} " not in output
    assert "Nothing was changed." in output and world.state() == before
    assert "upstream-unreachable" in {finding["code"] for finding in world.ansible.report()["findings"]}


def test_a_kubelet_that_fails_after_the_corefile_has_moved_goes_back_alone(world, old):
    """Under the old Corefile, a pod that has started on w1 would loop."""
    world.w1.write("/etc/resolv.conf", "nameserver 127.0.0.1\n")
    world.w1.write("/run/double/breaks_on", f"{OWN_RESOLV_CONF}\n")
    world.doubles.schedulable, files = ["w1"], world.files()
    with world.no_query_lost():
        output = world.play("cluster", upstream_dns_servers=[NEW], noloop_timeout=5, passes=False).output
    assert "The DNS servers keep the new resolvers" in output and NEW in corefile(world)
    assert world.statuses()["w1"] == "reverted" and world.files() == files
    wait_for(lambda: [pod["spec"]["nodeName"] for pod in world.pods().values()] == ["w1"], "the new pod alone")
