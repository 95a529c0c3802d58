"""A repair of noloop_root folders beside a kubeconfig, which has no node to send a query from."""

import json
import shlex

from tests.cases.fleet import Fleet
from tests.lab.ansible import Ansible
from tests.live import objects
from tests.live.test_kubeconfig_alone import NO_WAITING

LOOPING = objects.COREFILE.replace("/etc/resolv.conf", "198.18.0.1 127.0.0.1")


def test_it_passes_without_a_word_on_the_health_of_dns_and_rolls_back(world, tmp_path):
    world.install_dns(LOOPING, real=False, replicas=1)
    variables = {**NO_WAITING, "noloop_kubeconfig": str(world.plane.kubeconfig)}
    hosts = {host.name: {"is": ["ubuntu", "resolved", "kubeadm"], "cluster_dns": "10.96.0.10"} for host in world.hosts}
    fleet = Fleet(tmp_path, {"hosts": hosts, "vars": variables})
    fleet.write_inventory()
    found, ansible = (fleet.contents(), world.objects()), Ansible(world.lab, {})

    output = ansible.playbook("-i", "inventory/hosts.yml", "noloop.dns.cluster", cwd=tmp_path).output
    done = json.loads((tmp_path / "out/report.json").read_text())["apply"]
    assert (done["failures"], done["verified"], done["cluster"]["status"]) == ([], False, "applied")
    assert "not healthy" not in output and fleet.contents() != found[0]

    (undo,) = {line for line in output.splitlines() if "ansible-playbook" in line and "noloop.dns.rollback" in line}
    ansible.playbook(*shlex.split(undo.partition("ansible-playbook")[2]), cwd=tmp_path)
    assert (fleet.contents(), world.objects()) == found
