"""Proxies reconnect late to an API server that was away. Until then, no serving DNS pod may go."""

import time

from tests.live import objects
from tests.live.plans import Plan, dns_server

STEPS = ("inspect", "lock", "record", "await_proxies")


def restart_api_server(world):
    world.plane.api_server.stop()
    world.plane.start_api_server()
    world.plane.wait_until_ready()


def test_no_query_is_lost_when_a_repair_restarts_the_api_server_and_replaces_dns_pods(world):
    world.install_dns(replicas=1)
    world.doubles.proxy_backoff = 15
    plan = Plan(world).corefile().api_server("None")
    with world.no_query_lost():
        run = plan.run(noloop_restart_api_server=True, noloop_reconnect_seconds=20)
    assert "for the nodes' proxies to reconnect" in run.output


def test_a_restart_by_somebody_else_counts_but_only_serving_pods_are_waited_for(world, cluster):
    world.doubles.crashes = lambda pod: True
    world.install_dns(real=False, replicas=1, ready=False)
    began = time.monotonic()
    restart_api_server(world)

    def notes(seconds):
        plan = Plan(world).but(dns_servers=[dns_server(objects.COREDNS, stale_pods=list(world.pods()))])
        return cluster.on_cluster(plan, STEPS, reconnect=seconds)["await_proxies"].get("notes")

    assert not notes(10**4)
    world.doubles.crashes = lambda pod: False
    world.wait_for_pods("kube-dns", 1)
    assert not notes(0.1)
    assert notes(time.monotonic() - began + 5)
