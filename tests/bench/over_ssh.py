"""The playbooks beside a bare ping, on the same light ssh hosts."""

from functools import partial

from tests.bench.cost import cost_of, in_turns, ratio
from tests.bench.fleets import PING, LargeFleet, host_names
from tests.lab.ansible import MITOGEN, Ansible
from tests.lab.network import HUB_ADDRESS, Lab

PLAYBOOKS = {
    "ping": PING,
    "audit": "noloop.dns.audit",
    "unchanged": "noloop.dns.cluster",
}


def measure(size: int, rounds: int) -> dict:
    costs = _costs(size, rounds, {})
    return {
        "audit_vs_ping": ratio(costs, "audit", "ping"),
        "unchanged_vs_ping": ratio(costs, "unchanged", "ping"),
        "ssh": {"hosts": size, **costs},
    }


def measure_with_mitogen(size: int, rounds: int) -> dict:
    """Mitogen connects anew in each run."""
    costs = _costs(size, rounds, MITOGEN)
    return {"mitogen_audit_vs_ping": ratio(costs, "audit", "ping"), "mitogen": {"hosts": size, **costs}}


def _costs(size: int, rounds: int, env: dict[str, str]) -> dict[str, list[dict]]:
    with Lab() as lab:
        ansible = healthy_hosts(lab, size)
        ansible.playbook(PLAYBOOKS["ping"], env=env)  # opens the connections that every timed run reuses
        runs = {name: partial(cost_of, partial(_run, ansible, name, size, env)) for name in PLAYBOOKS}
        return in_turns(runs, rounds)


def healthy_hosts(lab: Lab, size: int) -> Ansible:
    """With the files that kubeadm leaves on a node."""
    hosts = lab.hosts(host_names(size))
    fleet = LargeFleet(lab.dir / "fleet", size, lambda ip: {"is": ["plain", "kubeadm"], "dns": [HUB_ADDRESS]})
    for host in hosts:
        root = fleet.root(host.name)
        host.seed({str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()})
    return Ansible(lab, {"kube_control_plane": hosts[:3], "kube_node": hosts[3:]})


def _run(ansible: Ansible, name: str, size: int, env: dict[str, str]) -> None:
    """A run that skipped its work would be fast, so each one's result is checked."""
    run = ansible.playbook(PLAYBOOKS[name], env=env, extra_vars={"noloop_probe": False})
    assert len(run.recap) == size and run.changed == 0, run.output
    if name != "ping":
        report = ansible.report()
        assert (report["findings"], len(report["nodes"])) == ([], size), run.output
        (ansible.output_dir / "report.json").unlink()
