"""Talos, read only: its machine configurations describe each node, and a fix is a change to them."""

from collections.abc import Iterable

from ...model.installer import Installer
from ...model.machine_configs import Key
from ...model.messages import Message, Value, message
from ...model.objects import Objects
from .deliver import TalosFixes
from .detect import TalosDetection, cluster_dns_key, node_name
from .machines import site_of
from .predict import TalosPrediction


class Talos(TalosDetection, TalosPrediction, TalosFixes, Installer):
    name, title = "talos", "Talos"
    reads_nodes, configures_machines = False, True
    forwards_are_fixed = True
    file_fix, host_fix = message("talos.file-fix"), message("talos.host-fix")

    def kubelet_place(self, objects: Objects, nodes: Iterable[str]) -> Message:
        names = list(nodes)
        places: list[Value] = [
            machine.settings[key].where
            for machine in site_of(objects).machines
            if node_name(machine) in names and (key := cluster_dns_key(machine) or Key.SERVICES) in machine.settings
        ]
        return message("talos.in-configuration", places=dict.fromkeys(places) or names)
