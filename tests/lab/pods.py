"""Pods on light hosts, as a kubelet and a network plugin leave them: namespaces, mounts and folders. No runtime.

network = PodNetwork(lab, hosts)               # 10.244.N.0/24 on host N, routed through the hub
sandbox = network.sandbox(host)                # a network namespace with an address
pod = start_pod(sandbox, "default/web-0", "nameserver 10.96.0.10\\n", "sleep", "infinity")
network.serve(host, [sandbox.address])         # kube-proxy's rule for the DNS Service
"""

import socket
import struct
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.lab.hosts import Host
from tests.lab.inside import inside
from tests.lab.network import HUB_ADDRESS, Lab
from tests.lab.process import Daemon, Place, Word
from tests.lab.tools import call, tool

POD_SUBNET, SERVICE_SUBNET, CLUSTER_DNS = "10.244.0.0/16", "10.96.0.0/12", "10.96.0.10"
_ROUTER = """cd /proc/sys/net/ipv4; echo 1 >ip_forward
for file in conf/*/rp_filter conf/*/send_redirects conf/*/accept_redirects; do echo 0 >"$file"; done"""
_START = """folder=$1; shift
mount --bind "$folder/etc-hosts" /etc/hosts; mount --bind "$folder/resolv.conf" /etc/resolv.conf
echo started; exec "$@"
"""
_HOOKS = ("prerouting", "input", "forward", "output", "postrouting")
_NETLINK_NETFILTER, _DELETE_CONNECTIONS, _REQUEST_WITH_ACK = 12, 0x102, 5


class Sandbox(NamedTuple):
    host: Host
    address: str = ""  # "" for the host's own network

    @property
    def enter(self) -> list[str]:
        return ["nsenter", f"--net=/run/netns/{self.address}"] if self.address else []


class PodNetwork:
    def __init__(self, lab: Lab, hosts: Sequence[Host]):
        self.lab, self._numbers, self._made = lab, {host.name: n for n, host in enumerate(hosts)}, Counter()
        lab.hub.sh(_ROUTER)
        lab.ip(lab.hub, *(f"route add {self.subnet(host)} via {host.address}" for host in hosts))
        for host in hosts:
            host.sh(_ROUTER)
            lab.ip(host, *(f"route add {subnet} via {HUB_ADDRESS}" for subnet in (POD_SUBNET, SERVICE_SUBNET)))

    def subnet(self, host: Host) -> str:
        return f"10.244.{self._numbers[host.name]}.0/24"

    def sandbox(self, host: Host) -> Sandbox:
        self._made[host.name] += 1
        number = self._made[host.name]
        address, gateway = (self.subnet(host).replace("0/24", str(last)) for last in (number + 1, 1))
        host.sh(f"""
            mkdir -p /run/netns; touch /run/netns/{address}; unshare --net=/run/netns/{address} true
            ip link add pod{number} up type veth peer name eth0 netns {address}
            ip address add {gateway} peer {address} dev pod{number}
            printf '%s\\n' 'link set lo up' 'link set eth0 up' 'address add {address} peer {gateway} dev eth0' \\
                'route add default via {gateway}' | nsenter --net=/run/netns/{address} ip -batch -
        """)
        return Sandbox(host, address)

    def serve(self, host: Host, endpoints: Sequence[str], protocols: str = "udp, tcp") -> None:
        """With no endpoint, the host has no rule for the Service."""
        choices = ", ".join(f"{number} : {address}" for number, address in enumerate(endpoints))
        match = f"ip daddr {CLUSTER_DNS} meta l4proto {{ {protocols} }} th dport 53"
        rule = f"{match} dnat to numgen random mod {len(endpoints)} map {{ {choices} }}" if endpoints else ""
        masquerade = f"ip saddr {POD_SUBNET} ip daddr != {POD_SUBNET} masquerade"
        set_rules(host, "proxy", {"prerouting": rule, "output": rule, "postrouting": masquerade}, "nat", -100)


def set_rules(place: Place | Sandbox, table: str, rules: Mapping[str, str], kind="filter", priority=0) -> None:
    """Replace one nftables table. `rules` has those of each hook."""
    chains = [
        f"chain {hook} {{ type {kind} hook {hook} priority {priority};\n{rules[hook]}\n}}"
        for hook in _HOOKS
        if rules.get(hook)
    ]
    script = "\n".join([f"table ip {table}", f"delete table ip {table}", f"table ip {table} {{", *chains, "}", ""])
    is_pod = isinstance(place, Sandbox)
    network = f"/proc/{place.host.pid}/root/run/netns/{place.address}" if is_pod else f"/proc/{place.pid}/ns/net"
    call("nsenter", f"--net={network}", tool("nft"), "-f", "-", input=script)


def forget_connections(place: Place) -> None:
    """Else a new query from an old port would follow the old rules."""
    with inside(place), socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_NETFILTER) as kernel:
        kernel.send(struct.pack("=IHHIIB3x", 20, _DELETE_CONNECTIONS, _REQUEST_WITH_ACK, 1, 0, socket.AF_INET))
        (error,) = struct.unpack_from("=i", kernel.recv(4096), 16)
        assert not error


def on(host: Host, path: str) -> Path:
    """A host's file, for this process. No link on the way may be absolute."""
    return Path(f"/proc/{host.pid}/root{path}")


def start_pod(sandbox: Sandbox, key: str, resolv_conf: str, *command: Word, env=None) -> Daemon:
    """`key` is NAMESPACE/NAME. Its log says "started" once the node can find it."""
    host, uid = sandbox.host, uuid.uuid5(uuid.NAMESPACE_DNS, key)
    folder = f"/var/lib/kubelet/pods/{uid}"
    for path in (folder, f"/var/log/pods/{key.replace('/', '_')}_{uid}"):
        on(host, path).mkdir(parents=True, exist_ok=True)
    on(host, f"{folder}/etc-hosts").write_text("127.0.0.1 localhost\n")
    on(host, f"{folder}/resolv.conf").write_text(resolv_conf)
    return host.spawn(*sandbox.enter, "unshare", "--mount", "sh", "-ec", _START, "sh", folder, *command, env=env)
