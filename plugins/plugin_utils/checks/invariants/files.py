"""resolv-conf-unusable and upstream-unreachable: what is wrong with a kubelet's file, short of a loop."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...model.addresses import is_local, why_unusable
from ...model.cluster import Node
from ...model.findings import Blame, Finding, Severity, listing
from ...model.names import ANY
from ...model.probes import evidence_of
from ...reading.kubelet import UNKNOWN_FILE
from ...trace.asks import AskGraph, Query
from ...trace.processes import route
from ..common import PASSED_OVER_FIX, file_fix, is_passed_over, kubelet_file, moments

_WRITERS = {"/run/systemd/resolve": "systemd-resolved", "/run/NetworkManager": "NetworkManager"}
_VOLATILE = re.compile(r"/tmp/|(/var)?/run/(?!systemd/resolve/|NetworkManager/|resolvconf/|netconfig/|dnsmasq)")


class FileFault(NamedTuple):
    words: str  # to follow the file's name
    code: str = "resolv-conf-unusable"
    severity: Severity = "error"


def check_files(graph: AskGraph) -> Iterator[Finding]:
    yield from _sosreport_gaps(graph)
    yield from _out_of_reach(graph)
    for node in graph.state.nodes.values():
        kubelet = kubelet_file(node)
        if not node.read and kubelet.path not in ("", *node.files):
            continue
        subject = f"The kubelet's file {kubelet.path or '(an empty string)'}, set by {kubelet.source},"
        if kubelet.path not in ("", UNKNOWN_FILE, *node.files):
            fix = "Set kube_resolv_conf to that path for one run, so that it is read."
            yield Finding(
                "not-inspected", f"{subject} was not read.", fix, (node.name,), "warning", moments(graph.state)
            )
        if _VOLATILE.match(kubelet.path) and not node.file(kubelet.path).error:
            summary = f"{subject} lies in a folder that a reboot empties, and no program that we know writes it."
            fix = "Make sure that something writes it before the kubelet starts, or move it to /etc."
            yield Finding("not-inspected", summary, fix, (node.name,), "warning", ("cold-start",))
        for address in node.file(kubelet.path).servers if graph.names_to_files else ():
            if graph.owner(address) and not graph.locate(address, 53, node) and not is_local(address):
                whose = "the node's own address" if graph.owner(address) is node else address
                summary = f"{subject} names {whose}, where no resolver that we can read listens."
                fix = (
                    "Make sure that something answers there, and that it doesn't ask the cluster, or use noloop_probe."
                )
                yield Finding("not-inspected", summary, fix, (node.name,), "warning", moments(graph.state))
        for fault, code, severity in file_faults(graph, node, kubelet.path):
            yield Finding(
                code=code,
                summary=f"{subject} {fault}.",
                fix=file_fix(kubelet, graph.state) if severity == "error" or kubelet.variable else PASSED_OVER_FIX,
                hosts=(node.name,),
                severity=severity,
                moments=moments(graph.state),
                blames=(Blame("file", node.name),),
                evidence=evidence_of(fault),
            )


def _sosreport_gaps(graph: AskGraph) -> Iterator[Finding]:
    for node in graph.state.hosts:
        path = node.kubelet.path if node.kubelet else ""
        named = [path] if path in node.files and node.file(path).unread else []
        if lacks := dict.fromkeys([*node.snapshot["lacks"], *named]):
            summary = f"The sosreport doesn't hold {listing(lacks)}, so what depends on that is not proven."
            fix = "Copy that from the node into the sosreport, or audit the node itself."
            yield Finding("not-inspected", summary, fix, (node.name,), "warning", moments(graph.state))


def _out_of_reach(graph: AskGraph) -> Iterator[Finding]:
    """A kubelet that is started some other way can be judged, but no plan can give it another file."""
    for node in graph.state.nodes.values() if graph.state.moment == "now" else ():
        kubelet, path, running = node.snapshot["kubelet"], kubelet_file(node).path, node.setup.running
        if kubelet and not kubelet["has_service"] and running and running.path != path:
            summary = f"The kubelet needs {path}, but no kubelet.service starts it, so we can't change or restart it."
            fix = "Give it a file of usable upstreams with --resolv-conf, where it is started, and restart it."
            yield Finding("change-blocked", summary, fix, (node.name,), moments=("now",))


def file_faults(graph: AskGraph, node: Node, path: str) -> Iterator[FileFault]:
    """An address that closes a loop is not among them."""
    file, network = node.file(path), graph.network
    air_gapped = graph.state.facts.settings.air_gapped
    if not path:
        yield FileFault("makes the kubelet give pods 127.0.0.1")
    elif file.error:
        yield FileFault(str(file.error))
    elif file.unread:
        return
    elif daemon := _stopped_writer(node, file.target):
        yield FileFault(f"is left over from {daemon}, which doesn't run: after a reboot it is gone")
    elif not file.servers:
        is_opened = any(one.reads_resolv_conf for server in graph.state.servers for one in server.router.forwards)
        if is_opened or not air_gapped:
            yield FileFault("names no server")
    elif all(map(network.serves_dns, file.servers)) and not air_gapped and not graph.names_to_files:
        yield FileFault(f"names only the cluster's own DNS ({', '.join(file.servers)})")
    else:
        for address in dict.fromkeys(file.servers):
            reason = why_unusable(address, network) or node.probes.why_dead(address)
            if reason and not _is_judged_elsewhere(graph, node, address):
                severity: Severity = "warning" if is_passed_over(graph.state, address, file.servers) else "error"
                yield FileFault(f"names {address}, which {reason}", "upstream-unreachable", severity)


def _stopped_writer(node: Node, target: str) -> str:
    daemon = _WRITERS.get(posixpath.dirname(target), "")
    return "" if not daemon or node.manager(daemon) or node.variables.has("noloop_root") else daemon


def _is_judged_elsewhere(graph: AskGraph, node: Node, address: str) -> bool:
    if graph.network.serves_dns(address):
        return not graph.names_to_files or graph.locate(address, 53, node) is not None
    coredns = graph.state.coredns
    reads_it = coredns is not None and any(one.reads_resolv_conf for one in route(coredns, ANY).forwards)
    return (
        is_local(address)
        and reads_it
        and (address, "file") in graph.pod_servers(0, node)
        and _is_itself(graph, node, address)
    )


def _is_itself(graph: AskGraph, node: Node, address: str) -> bool:
    place = graph.locate(address, 53, node, 0)
    return place is not None and Query(place, ANY) in graph.cycles
