"""The playbooks beside a bare ping, on the same light ssh hosts."""

import statistics
import time
from pathlib import Path

from tests.bench.fleets import LargeFleet, host_names
from tests.lab.ansible import Ansible
from tests.lab.network import HUB_ADDRESS, Lab

PLAYBOOKS = {
    "ping": Path(__file__).with_name("ping.yml"),
    "audit": "noloop.dns.audit",
    "unchanged": "noloop.dns.cluster",
}


def measure(size: int, rounds: int) -> dict:
    with Lab() as lab:
        ansible = healthy_hosts(lab, size)
        ansible.playbook(PLAYBOOKS["ping"])  # opens the connections that every timed run reuses
        seconds = {name: [] for name in PLAYBOOKS}
        for _ in range(rounds):  # in turns, so that a slow minute costs all alike
            for name in PLAYBOOKS:
                seconds[name].append(_timed(ansible, name, size))
    medians = {name: statistics.median(values) for name, values in seconds.items()}
    return {
        "audit_vs_ping": round(medians["audit"] / medians["ping"], 2),
        "unchanged_vs_ping": round(medians["unchanged"] / medians["ping"], 2),
        "ssh": {"hosts": size, "seconds": seconds},
    }


def healthy_hosts(lab: Lab, size: int) -> Ansible:
    """With the files that kubeadm leaves on a node."""
    hosts = lab.hosts(host_names(size))
    fleet = LargeFleet(lab.dir / "fleet", size, lambda ip: {"is": ["plain", "kubeadm"], "dns": [HUB_ADDRESS]})
    for host in hosts:
        root = fleet.root(host.name)
        host.seed({str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()})
    return Ansible(lab, {"kube_control_plane": hosts[:3], "kube_node": hosts[3:]})


def _timed(ansible: Ansible, name: str, size: int) -> float:
    """A run that skipped its work would be fast, so each one's result is checked."""
    start = time.perf_counter()
    run = ansible.playbook(PLAYBOOKS[name])
    seconds = round(time.perf_counter() - start, 2)
    assert len(run.recap) == size and run.changed == 0, run.output
    if name != "ping":
        report = ansible.report()
        assert (report["findings"], len(report["nodes"])) == ([], size), run.output
        (ansible.output_dir / "report.json").unlink()
    print(f"{name} on {size} ssh hosts: {seconds} s", flush=True)
    return seconds
