"""An audit, a repair and a rollback from the controller, with a kubeconfig and no inventory."""

import json

import yaml

from plugins.module_utils.kube.objects import JOURNAL, LOCK, dig, ref
from tests.lab.ansible import Ansible
from tests.live import objects
from tests.live.world import OUTSIDE_NAME

LOOPING = objects.COREFILE.replace("/etc/resolv.conf", "127.0.0.1")
NAMESAKE = ref("v1", "Node", "", "localhost")  # as Ansible calls the controller
NO_WAITING = {"noloop_settle_seconds": 0, "noloop_reconnect_seconds": 0, "noloop_timeout": 60}


def test_a_corefile_and_a_cloud_controller_are_repaired_and_rolled_back(world):
    taint = {"key": "node.cloudprovider.kubernetes.io/uninitialized", "effect": "NoSchedule"}
    for host in world.hosts:
        world.plane.edit(ref("v1", "Node", "", host.name), {"spec": {"taints": [taint]}})
    world.plane.put(objects.item(NAMESAKE, spec={"taints": [{"key": "no-kubelet", "effect": "NoExecute"}, taint]}))
    world.install_dns(LOOPING, ready=False)
    world.plane.put(objects.occm())
    world.plane.put(objects.cloud_config(OUTSIDE_NAME))
    found = world.state()

    ansible = Ansible(world.lab, {})
    ansible.inventory.unlink()
    config = yaml.safe_load(world.plane.kubeconfig_text()) | {"current-context": "another"}
    (ansible.dir / ".kube").mkdir()
    (ansible.dir / ".kube/config").write_text(yaml.safe_dump(config))

    def play(name, *more, passes=True):
        """Ansible can run no module here: it has no interpreter for one, and no way to become root."""
        options = ("-e", "noloop_kubeconfig=~/.kube/config", "-e", "noloop_kube_context=lab", "--become", *more)
        settings = {**NO_WAITING, "noloop_probe": True, "ansible_python_interpreter": "/none"}
        env = {"HOME": str(ansible.dir), "ANSIBLE_BECOME_EXE": "/none"}
        run = ansible.playbook(f"noloop.dns.{name}", "-vvv", *options, extra_vars=settings, check=False, env=env)
        assert (run.returncode == 0) == passes, run.output[-6000:]
        assert "SECRET-" not in run.output and "> EXEC " not in run.output
        return run.output, json.loads((ansible.dir / "noloop-output/report.json").read_text())

    try:
        output, audit = play("audit", passes=False)
        assert {"forward-loop", "bootstrap-deadlock"} <= {one["code"] for one in audit["findings"]}
        approval = f"noloop_approved={audit['plan']['id']}"
        assert f"{approval} noloop.dns.cluster" in output and world.state() == found
        service = world.client.get(ref("v1", "Service", "default", "kubernetes"))
        assert (audit["cluster"]["uid"], audit["cluster"]["context"]) == (service["metadata"]["uid"], "lab")
        assert f"Cluster: context lab, API server {world.client.server}" in output

        _, repair = play("cluster", "-e", approval)
        assert world.resolves() and world.files() == found[0]
        assert dig(world.client.get(objects.OCCM), "spec", "template", "spec", "dnsPolicy") == "Default"
        assert world.client.get(JOURNAL)["data"]["unfinished"] == "false" and not world.client.get(LOCK)
        done = repair["apply"]
        assert done["cluster"]["status"] == "applied" and not (done["hosts"] or done["verified"] or repair["remaining"])
        assert any("no node to send a query from" in note for note in done["notes"])

        output, _ = play("rollback")
        assert "this fault will return: forward-loop" in output and "only objects are rolled back" in output
        assert world.state() == found
    finally:
        world.client.delete(NAMESAKE)
