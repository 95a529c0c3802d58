"""The audit with its probes, on hosts that run pods: beside a ping, and with every server silent."""

import shutil
from functools import partial

from tests.bench.cost import cost_of, in_turns, ratio
from tests.bench.fleets import PING, host_names
from tests.differential.fake_api import FakeApi
from tests.differential.faults.cluster import Cluster
from tests.lab.ansible import Ansible
from tests.lab.inside import inside
from tests.lab.network import HUB_ADDRESS, Lab
from tests.lab.pods import PodNetwork, on, set_rules, start_pod
from tests.lab.tools import tool

_CLUSTER = Cluster(upstreams=(HUB_ADDRESS,))
_NODES_FOR_A_DNS_POD = 16  # as the usual autoscaler has it


def measure(size: int, rounds: int) -> dict:
    with Lab() as lab:
        hosts = lab.hosts(host_names(size))
        _start_cluster(lab, hosts)
        (lab.dir / "dns.yaml").write_text(_CLUSTER.manifests)
        variables = {"noloop_manifests": [str(lab.dir / "dns.yaml")]}
        ansible = Ansible(lab, {"kube_control_plane": hosts[:3], "kube_node": hosts[3:]}, variables)
        ansible.playbook(PING)  # opens the connections that every timed run reuses
        runs = {"ping": partial(ansible.playbook, PING), "probed": partial(_audit, ansible, "clean", size)}
        costs = in_turns({name: partial(cost_of, run) for name, run in runs.items()}, rounds)
        for place in (lab.hub, *hosts):
            set_rules(place, "silence", {"prerouting": "meta l4proto { udp, tcp } th dport 53 drop"}, priority=-300)
        silent = cost_of(partial(_audit, ansible, "errors"))
    return {
        "probed_audit_vs_ping": ratio(costs, "probed", "ping"),
        "silent_extra_seconds": round(silent.seconds - min(cost["seconds"] for cost in costs["probed"]), 1),
        "probed": {"hosts": size, **costs, "silent": silent._asdict()},
    }


def _start_cluster(lab: Lab, hosts) -> None:
    lab.upstream(["example.com. A 192.0.2.80"])
    with inside(lab.hub):
        api = FakeApi(HUB_ADDRESS, lab.dir / "account")
    lab.resources.callback(api.close)
    network = PodNetwork(lab, hosts)
    servers = [network.sandbox(host) for host in hosts[: max(2, len(hosts) // _NODES_FOR_A_DNS_POD)]]
    for number, host in enumerate(hosts):
        host.seed(_CLUSTER.node_files(host.address))
        network.serve(host, [server.address for server in servers])
        conf = _CLUSTER.pod_resolv_conf("default")
        start_pod(network.sandbox(host), f"default/web-{number}", conf, "sleep", "infinity").wait_for_log("started")
    for number, server in enumerate(servers):
        shutil.copytree(lab.dir / "account", on(server.host, "/run/secrets/kubernetes.io/serviceaccount"))
        server.host.write("/run/Corefile", _CLUSTER.corefiles["coredns"])
        key, command = f"kube-system/coredns-{number}", (tool("coredns"), "-conf", "/run/Corefile")
        start_pod(server, key, _CLUSTER.resolv_conf, *command, env=api.environment).wait_for_log("CoreDNS-")


def _audit(ansible: Ansible, verdict: str, probed_nodes: int = 0) -> None:
    """A run that skipped its probes would be fast, so each one's result is checked."""
    run = ansible.playbook("noloop.dns.audit", check=False)
    report = ansible.report()
    working = {hop["node"] for hop in report["measured"]["hops"] if (hop["hop"], hop["state"]) == ("service", "ok")}
    assert (report["verdict"], len(working)) == (verdict, probed_nodes), run.output
