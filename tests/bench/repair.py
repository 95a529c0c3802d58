"""A repair that changes every host and restarts its kubelet, beside a bare ping, on the same light ssh hosts."""

from functools import partial

from tests.bench.cost import Cost, cost_of, in_turns, ratio
from tests.bench.fleets import PING, host_names
from tests.lab.ansible import Ansible
from tests.lab.network import HUB_ADDRESS, Lab
from tests.live.world import reset_node, restarts_of

VARIABLES = {"upstream_dns_servers": [HUB_ADDRESS], "noloop_settle_seconds": 0}


def measure(size: int, rounds: int) -> dict:
    with Lab() as lab:
        lab.upstream([])
        hosts = lab.hosts(host_names(size))
        ansible = Ansible(lab, {"kube_control_plane": hosts[:3], "kube_node": hosts[3:]}, VARIABLES)
        ping = partial(ansible.playbook, PING)
        ping()  # opens the connections that every timed run reuses
        costs = in_turns({"ping": partial(cost_of, ping), "repair": partial(_repair, ansible, hosts)}, rounds)
    return {"repair_vs_ping": ratio(costs, "repair", "ping"), "repair": {"hosts": size, **costs}}


def _repair(ansible: Ansible, hosts: list) -> Cost:
    """A run that skipped its work would be fast, so its result is checked."""
    for host in hosts:
        reset_node(host)
        host.write("/etc/resolv.conf", "nameserver 127.0.0.1\n")
    cost = cost_of(partial(ansible.playbook, "noloop.dns.cluster"))
    assert [len(restarts_of(host)) for host in hosts] == [1] * len(hosts)
    return cost
