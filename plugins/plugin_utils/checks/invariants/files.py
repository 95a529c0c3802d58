"""resolv-conf-unusable and upstream-unreachable: what is wrong with a kubelet's `resolvConf` file, short of a loop."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...model.addresses import is_local, why_unusable
from ...model.cluster import Node
from ...model.findings import Blame, Finding, Severity
from ...model.hops import Origin
from ...model.messages import Location, Message, Value, message
from ...reading.kubelet import UNKNOWN_FILE
from ...trace.loops import loops, sender_of
from ...trace.topology import Topology
from ..common import PASSED_OVER_FIX, file_fix, is_passed_over, kubelet_file, moments
from .boot_files import is_volatile, writer_of


class _Fault(NamedTuple):
    words: Value  # to follow the file's name
    address: str = ""  # if the fault is one upstream's
    severity: Severity = "error"
    evidence: Literal["inferred", "probed"] = "inferred"


def check_files(topology: Topology) -> Iterator[Finding]:
    state = topology.state
    yield from _sosreport_gaps(topology)
    yield from _out_of_reach(topology)
    sends = (send for loop in loops(topology) for send in loop.sends if send.origin is Origin.KUBELET_FILE)
    looping = {(sender_of(send).place.host, send.address) for send in sends}
    for node in state.nodes.values():
        kubelet = kubelet_file(node)
        if not node.read and kubelet.path not in ("", *node.files):
            continue
        yield from _doubts(topology, node)
        for fault in _faults(topology, node, looping):
            yield Finding(
                code="upstream-unreachable" if fault.address else "resolv-conf-unusable",
                summary=_about(node, fault.words),
                fix=file_fix(kubelet, state) if fault.severity == "error" or kubelet.variable else PASSED_OVER_FIX,
                subject=("resolvConf", kubelet.path, fault.address),
                hosts=(node.name,),
                severity=fault.severity,
                moments=moments(state),
                blames=(Blame("file", node.name),),
                evidence=fault.evidence,
            )


def _about(node: Node, words: Value) -> Message:
    kubelet = kubelet_file(node)
    path = Location(kubelet.path) if kubelet.path else message("files.empty-path")
    return message("files.summary", path=path, set_by=kubelet.source, fault=words)


def _doubts(topology: Topology, node: Node) -> Iterator[Finding]:
    path = kubelet_file(node).path

    def doubt(words: Message, fix: Message, when: tuple[str, ...] = moments(topology.state)) -> Finding:
        subject = ("resolvConf", path, words.key)
        return Finding("not-inspected", _about(node, words), fix, (node.name,), "warning", when, subject=subject)

    if path not in ("", UNKNOWN_FILE, *node.files):
        yield doubt(message("files.not-read"), message("files.not-read-fix"))
    if is_volatile(node, path):
        yield doubt(message("files.volatile"), message("files.volatile-fix"), ("cold-start",))
    for address in node.file(path).servers:
        if (owner := topology.owner(address)) and not topology.locate(address, 53, node) and not is_local(address):
            whose = message("files.own-address") if owner is node else address
            yield doubt(message("files.no-listener", address=whose), message("files.no-listener-fix"))


def _sosreport_gaps(topology: Topology) -> Iterator[Finding]:
    for node in topology.state.hosts:
        path = node.kubelet.path if node.kubelet else ""
        named = [path] if path in node.files and node.file(path).unread else []
        if lacks := dict.fromkeys([*node.snapshot["lacks"], *named]):
            yield Finding(
                code="not-inspected",
                summary=message("files.sosreport", lacks=lacks),
                fix=message("files.sosreport-fix"),
                subject=("sosreport",),
                hosts=(node.name,),
                severity="warning",
                moments=moments(topology.state),
            )


def _out_of_reach(topology: Topology) -> Iterator[Finding]:
    """A kubelet that is started some other way can be checked, but no plan can give it another file."""
    for node in topology.state.nodes.values() if topology.state.moment == "now" else ():
        kubelet, path, running = node.snapshot["kubelet"], kubelet_file(node).path, node.setup.running
        if kubelet and not kubelet["has_service"] and running and running.path != path:
            summary, fix = message("files.no-service", path=path), message("files.no-service-fix")
            yield Finding("change-blocked", summary, fix, (node.name,), moments=("now",), subject=("kubelet.service",))


def _faults(topology: Topology, node: Node, looping: set[tuple[str, str]]) -> Iterator[_Fault]:
    """`looping` has the hosts and addresses that forward-loop tells of."""
    path, state = kubelet_file(node).path, topology.state
    file, network, air_gapped = node.file(path), topology.network, state.facts.settings.air_gapped
    if not path:
        yield _Fault(message("files.gives-loopback"))
    elif file.error:
        yield _Fault(file.error)
    elif file.unread:
        return
    elif daemon := _stopped_writer(node, path):
        yield _Fault(message("files.left-over", daemon=daemon))
    elif not file.servers:
        is_opened = any(forward.reads_resolv_conf for server in state.servers for forward in server.router.forwards)
        if is_opened or not air_gapped:
            yield _Fault(message("files.no-server"))
    elif all(map(network.serves_dns, file.servers)) and not air_gapped and not topology.names_to_files:
        yield _Fault(message("files.only-cluster-dns", addresses=file.servers))
    else:
        for address in dict.fromkeys(file.servers):
            unusable = why_unusable(address, network)
            reason = unusable or node.probes.why_dead(address)
            is_clusters = network.serves_dns(address) and (
                not topology.names_to_files or topology.locate(address, 53, node) is not None
            )
            if reason and not is_clusters and (topology.stand_ins[node.name].name, address) not in looping:
                severity: Severity = "warning" if is_passed_over(state, address, file.servers) else "error"
                words = message("files.unusable", address=address, reason=reason)
                yield _Fault(words, address, severity, "inferred" if unusable else "probed")


def _stopped_writer(node: Node, path: str) -> str:
    daemon = writer_of(node, path)
    return "" if not daemon or node.manager(daemon) or node.variables.has("noloop_root") else daemon
