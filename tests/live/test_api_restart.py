"""Proxies reconnect late to an API server that was away. Until then, no serving DNS pod may go."""

import time

from tests.live.plans import Plan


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
    sick, began = world.pods(), time.monotonic()
    world.doubles.crashes = lambda pod: pod["metadata"]["name"] in sick
    world.plane.api_server.stop()
    world.plane.start_api_server()
    world.plane.wait_until_ready()

    assert cluster.on_cluster(Plan(world).corefile(), reconnect=600)["roll"] == {"notes": [], "recreated": list(sick)}
    outcome = cluster.on_cluster(undo="all", reconnect=time.monotonic() - began + 5)
    assert outcome["patch"]["notes"] == []  # the Corefile goes back at once
    assert "for the nodes' proxies to reconnect" in outcome["roll"]["notes"][0]
