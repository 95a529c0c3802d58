"""Fleets of any size, each with a different load for the checker and the planner."""

import ipaddress
import json
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from plugins.plugin_utils.model.inputs import Inputs
from plugins.plugin_utils.model.variables import Variables
from tests.cases.fleet import Fleet

PING = Path(__file__).with_name("ping.yml")
STOCK_COREFILE = ".:53 {\n    kubernetes cluster.local in-addr.arpa ip6.arpa\n    forward . /etc/resolv.conf\n}\n"
ZONE_KINDS = ("added", "repaired")
_FIRST_ADDRESS = ipaddress.ip_address("198.18.1.1")
_RESOLVED_UPLINK = "/run/systemd/resolve/resolv.conf"

# Each gives a host of a case, from its address.
KINDS: dict[str, Callable[[str], dict]] = {
    "healthy": lambda ip: {"is": ["ubuntu", "resolved", "kubeadm"], "resolv_conf": _RESOLVED_UPLINK},
    "looping": lambda ip: {"is": ["ubuntu", "resolved", "kubeadm"]},
    "kubespray_defaults": lambda ip: {"is": ["ubuntu", "resolved"]},
    "own_resolver": lambda ip: {
        "is": ["debian", "dnsmasq", "kubeadm"],
        "dns": ["10.96.0.10", "198.51.100.53"],
        "files": {"/etc/resolv.conf": f"nameserver {ip}\n"},
    },
}


class LargeFleet(Fleet):
    def __init__(self, folder: Path, size: int, host: Callable[[str], dict]):
        self._addresses = {name: str(_FIRST_ADDRESS + number) for number, name in enumerate(host_names(size))}
        hosts = {name: host(address) for name, address in self._addresses.items()}
        super().__init__(folder, {"hosts": hosts, "vars": {"ansible_pipelining": True}})

    def lay_out(self, name, host):
        self.addresses[name] = self._addresses[name]
        super().lay_out(name, host)


def gathered(kind: str, size: int) -> Inputs:
    """As from reading so many nodes. One worker is read, and the others are copies with their own name and address."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = LargeFleet(Path(folder), 4, KINDS[kind]).inputs()
    *hosts, model = inputs.hosts
    text = json.dumps([model.snapshot, model.variables.values])
    for number, name in list(enumerate(host_names(size)))[len(hosts) :]:
        own = text.replace(model.name, name).replace(model.variables.values["ip"], str(_FIRST_ADDRESS + number))
        snapshot, values = json.loads(own)
        hosts.append(replace(model, name=name, snapshot=snapshot, variables=Variables(values)))
    return replace(inputs, hosts=hosts)


def with_zones(kind: str, count: int) -> Inputs:
    """One node. The inventory asks for so many zones, or the Corefile has them and each loops."""
    zones = [f"zone{number}.example" for number in range(count)]
    case, corefile = {"hosts": {"cp1": {"is": ["debian", "plain", "kubeadm"]}}}, STOCK_COREFILE
    if kind == "added":
        case["vars"] = {
            "coredns_external_zones": [{"zones": [zone], "nameservers": ["203.0.113.53"]} for zone in zones]
        }
    else:
        corefile += "".join(f"{zone}:53 {{\n    forward . 10.96.0.10 203.0.113.53\n}}\n" for zone in zones)
    with tempfile.TemporaryDirectory() as folder:
        return Fleet(Path(folder), {**case, "manifests": [{"object": "coredns", "corefile": corefile}]}).inputs()


def host_names(size: int) -> list[str]:
    return [f"cp{number}" if number <= 3 else f"node{number:04}" for number in range(1, size + 1)]
