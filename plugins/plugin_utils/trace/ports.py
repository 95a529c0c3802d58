"""The ports that a DNS server on the host's network must bind, and who else has them on a node."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...module_utils.formats.corefile.parser import Directive, Server
from ...module_utils.formats.corefile.routing import Block
from ..model.addresses import canonical, parse_address
from ..model.cluster import DnsServer, Node, State
from ..model.documents import dig, load_one, mapping_at, records_at, text_at
from ..model.messages import Location, Value, message
from ..model.objects import KubeObject

EVERY_ADDRESS = "*"
_HTTP_PLUGINS = {"health": ":8080", "ready": ":8181", "prometheus": "localhost:9153"}  # with their default address
# They share a port with a DNS server of the cluster, since both set SO_REUSEPORT and open it as root.
_SHARING = ("coredns", "node-cache", "unbound")


class Port(NamedTuple):
    address: str
    number: int
    protocol: str

    def overlaps(self, other: "Port") -> bool:
        return self[1:] == other[1:] and (EVERY_ADDRESS in (self.address, other.address) or self[0] == other[0])


class Conflict(NamedTuple):
    needed: Port
    line: Directive | Server  # that asks for it
    held: Port
    holder: str  # a program, or an object's source
    where: Value  # the setting or object that gives the holder its port, or ""
    is_certain: bool = True


class Ports:
    def __init__(self, state: State) -> None:
        self._state = state
        self._needed = [dict(_needed(server, state)) for server in state.servers]
        self._known: dict[tuple[int, str], tuple[Conflict, ...]] = {}

    def conflicts(self, number: int, node: Node) -> tuple[Conflict, ...]:
        """Those of the DNS server with that number: one for each holder and port number."""
        if not (self._needed[number] and node.kubelet):
            return ()
        if (number, node.name) not in self._known:
            found = [
                *self._with_programs(number, node),
                *self._with_pods[number],
                *self._with_static_pods(number, node),
            ]
            bound = _bound_by_dns(node)  # what it has bound is not in its way
            found = [conflict for conflict in found if conflict.needed not in bound]
            distinct = {(conflict.holder, conflict.needed.number): conflict for conflict in reversed(found)}
            self._known[number, node.name] = tuple(reversed(distinct.values()))
        return self._known[number, node.name]

    def stops(self, number: int, node: Node) -> Conflict | None:
        """What keeps that server from starting there. CoreDNS's Service passes over such a pod."""
        return next((conflict for conflict in self.conflicts(number, node) if conflict.is_certain), None)

    def likeness(self, node: Node) -> tuple[object, ...]:
        """Empty where every server can bind its ports."""
        stopped = ((number, self.stops(number, node)) for number in range(len(self._needed)))
        return tuple((number, conflict.holder, conflict.held) for number, conflict in stopped if conflict)

    def _with_programs(self, number: int, node: Node) -> Iterator[Conflict]:
        sockets = [
            (Port(canonical(s["address"]), s["port"], s["protocol"]), s) for s in node.snapshot.get("sockets", ())
        ]
        for needed, line in self._needed[number].items():
            for held, socket in sockets:
                is_known = socket["program"] and (socket["source"] or socket["program"] not in _SHARING)
                if is_known and needed.overlaps(held):
                    where = Location(socket["source"]) if socket["source"] else ""
                    yield Conflict(needed, line, held, socket["program"], where)

    @cached_property
    def _with_pods(self) -> list[list[Conflict]]:
        """Only a DaemonSet that selects no nodes is known to run on each."""
        own = {workload.key for workload in self._state.workloads if workload.role == "DNS"}
        found = self._state.facts.objects.of_kind("DaemonSet", "Deployment", "StatefulSet")
        others = [other for other in found if other.key not in own]
        return [
            [conflict for other in others for conflict in self._with_pod(number, other, other.source)] if needed else []
            for number, needed in enumerate(self._needed)
        ]

    def _with_static_pods(self, number: int, node: Node) -> Iterator[Conflict]:
        for excerpt in (excerpt for excerpt in node.snapshot["static_pods"] if '"containerPort"' in excerpt["text"]):
            pod = KubeObject(load_one(excerpt["text"], excerpt["path"]), excerpt["path"])
            yield from self._with_pod(number, pod, excerpt["path"])

    def _with_pod(self, number: int, found: KubeObject, source: str) -> Iterator[Conflict]:
        """A host port of a pod on the pod network binds nothing, but the scheduler gives it to only one pod."""
        spec, server = found.pod_spec, self._state.servers[number].workload.object
        claimed = {port[1:] for port in _declared(server)} if server else set()
        selects = set(dig(spec, "nodeSelector") or ()) - {"kubernetes.io/os"} or dig(spec, "affinity", "nodeAffinity")
        is_there = found.kind == "Pod" or (found.kind == "DaemonSet" and not selects)
        for held in _declared(found):
            for needed, line in self._needed[number].items():
                if needed.overlaps(held) and (spec.get("hostNetwork") is True or held[1:] in claimed):
                    yield Conflict(needed, line, held, source, Location(source), is_there and not _is_ready(server))


def _bound_by_dns(node: Node) -> set[Port]:
    sockets = (socket for socket in node.snapshot.get("sockets", ()) if socket["program"] in ("coredns", "node-cache"))
    return {Port(canonical(socket["address"]), socket["port"], socket["protocol"]) for socket in sockets}


def _is_ready(workload: KubeObject | None) -> bool:
    """Then a pod that declares the same port may well bind another address."""
    status = mapping_at(workload.body, "status") if workload else {}
    return bool(status.get("numberReady") or status.get("readyReplicas"))


def _declared(found: KubeObject) -> Iterator[Port]:
    key = "containerPort" if found.pod_spec.get("hostNetwork") is True else "hostPort"
    for container in records_at(found.pod_spec, "containers"):
        for port in (port for port in records_at(container, "ports") if text_at(port, key).isdecimal()):
            if address := _address(text_at(port, "hostIP")):
                yield Port(address, int(text_at(port, key)), text_at(port, "protocol").lower() or "tcp")


def _needed(server: DnsServer, state: State) -> Iterator[tuple[Port, Directive | Server]]:
    """Of an assumed Corefile, only one that the installer will render counts."""
    is_rendered = state.moment == "installed" and not server.editable
    if not (server.workload.host_network and (server.config_map or is_rendered)):
        return
    for block in server.router.blocks:
        for address in _binds(block):
            for _, port in block.keys:
                yield from ((Port(address, port, protocol), block.server) for protocol in ("udp", "tcp"))
        for line in block.named(*_HTTP_PLUGINS):
            word = line.args[0] if line.args else _HTTP_PLUGINS[line.name]
            host, _, number = word.rpartition(":")
            address = _address(server.pillars.get(host, host).strip("[]"))
            if number.isdecimal() and address and (host or "{$" not in _as_written(server, line)):
                yield Port(address, int(number), "tcp"), line


def _as_written(server: DnsServer, line: Directive) -> str:
    """With its environment variables, of which one that was not read gives no text."""
    lines = (server.imports.get(line.origin, "") if line.origin else server.text).split("\n")
    return "".join(lines[line.line - 1 : line.line])


def _binds(block: Block) -> list[str]:
    """An interface or a placeholder may be any address, so nothing is held against it."""
    return list(filter(None, map(_address, filter(None, block.binds)))) if block.named("bind") else [EVERY_ADDRESS]


def _address(text: str) -> str:
    if text in ("", "0.0.0.0", "::"):
        return EVERY_ADDRESS
    return "127.0.0.1" if text == "localhost" else canonical(text) if parse_address(text) else ""


def described(port: Port) -> Value:
    if port.address == EVERY_ADDRESS:
        return message("ports.everywhere", port=port.number)
    return message("ports.at", port=port.number, address=port.address)
