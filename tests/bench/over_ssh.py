"""The playbooks beside a bare ping, on the same light ssh hosts."""

from functools import partial

from tests.bench.cost import Cost, cost_of, in_turns, ratio
from tests.bench.fleets import PING, LargeFleet, host_names
from tests.lab.ansible import Ansible
from tests.lab.network import HUB_ADDRESS, Lab

PLAYBOOKS = {
    "ping": PING,
    "audit": "noloop.dns.audit",
    "unchanged": "noloop.dns.cluster",
}


def measure(size: int, rounds: int) -> dict:
    with Lab() as lab:
        ansible = healthy_hosts(lab, size)
        ansible.playbook(PLAYBOOKS["ping"])  # opens the connections that every timed run reuses
        costs = in_turns({name: partial(_timed, ansible, name, size) for name in PLAYBOOKS}, rounds)
    return {
        "audit_vs_ping": ratio(costs, "audit", "ping"),
        "unchanged_vs_ping": ratio(costs, "unchanged", "ping"),
        "ssh": {"hosts": size, **costs},
    }


def healthy_hosts(lab: Lab, size: int) -> Ansible:
    """With the files that kubeadm leaves on a node."""
    hosts = lab.hosts(host_names(size))
    fleet = LargeFleet(lab.dir / "fleet", size, lambda ip: {"is": ["plain", "kubeadm"], "dns": [HUB_ADDRESS]})
    for host in hosts:
        root = fleet.root(host.name)
        host.seed({str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()})
    return Ansible(lab, {"kube_control_plane": hosts[:3], "kube_node": hosts[3:]})


def _timed(ansible: Ansible, name: str, size: int) -> Cost:
    return cost_of(partial(_run, ansible, name, size))


def _run(ansible: Ansible, name: str, size: int) -> None:
    """A run that skipped its work would be fast, so each one's result is checked."""
    run = ansible.playbook(PLAYBOOKS[name])
    assert len(run.recap) == size and run.changed == 0, run.output
    if name != "ping":
        report = ansible.report()
        assert (report["findings"], len(report["nodes"])) == ([], size), run.output
        (ansible.output_dir / "report.json").unlink()
