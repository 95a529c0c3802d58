"""What a run judged, what it assumed, and what it didn't read."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..installers.registry import INSTALLERS
from ..model.cluster import DnsServer, Node
from ..model.names import zone_name
from ..model.probes import searched_name
from ..pipeline import Result
from ..reading.manifests import files_of
from ..reading.node_objects import unmatched
from ..trace.coredns.answer import assumed_plugins
from ..trace.forecast import Forecast
from .sentences import render

Kind = Literal["node", "dns-server", "workload", "file", "search-domain", "plugin"]
State = Literal["judged", "assumed", "not-read"]
_DOUBT: tuple[State, ...] = ("judged", "assumed", "not-read")


class Entry(NamedTuple):
    kind: Kind
    subject: str
    state: State
    source: str  # where it was read, what took its place, or why it wasn't read


def coverage(result: Result) -> list[Entry]:
    """Of a subject with many copies, such as a static pod, the one that we know least about counts."""
    found = [*_nodes(result)]
    if result.planning:
        forecast = result.planning.found
        found += [*_servers(forecast), *_workloads(forecast), *_search_domains(forecast)]
    entries: dict[tuple[Kind, str], Entry] = {}
    for entry in (*found, *_files(result)):
        other = entries.setdefault(entry[:2], entry)
        entries[entry[:2]] = max(other, entry, key=lambda one: _DOUBT.index(one.state))
    return list(entries.values())


def lacks_essentials(result: Result) -> bool:
    """Whether no node was read, or a Corefile that an installed cluster runs on. Other gaps have a finding."""
    if result.planning is None:
        return False
    cluster = result.planning.found.cluster
    return not cluster.nodes or (cluster.deployed and any(server.config_map is None for server in cluster.servers))


def _nodes(result: Result) -> Iterator[Entry]:
    cluster = result.planning.found.cluster if result.planning else None
    read = {node.name: node for node in cluster.hosts} if cluster else {}
    gaps = {
        host: render(finding.summary)
        for finding in reversed(result.findings)
        if finding.code in ("not-inspected", "invalid-input")
        for host in finding.hosts
    }
    for host in sorted(result.inputs.hosts, key=lambda one: one.name):
        if host.name not in read or not host.snapshot or host.snapshot["unmanaged"]:
            yield Entry("node", host.name, "not-read", gaps.get(host.name, "The run stopped before it was judged."))
        elif host.name in gaps:
            yield Entry("node", host.name, "assumed", gaps[host.name])
        else:
            yield Entry("node", host.name, "judged", _evidence(read[host.name]))
    described = {node.name: node.basis for node in read.values() if node.basis}
    yield from (Entry("node", name, "assumed", render(basis)) for name, basis in described.items())
    if cluster and not cluster.nodes:
        yield Entry("node", "the nodes", "not-read", "The inventory has no host, so no node's resolver was judged.")
    elif cluster:
        for name in unmatched(result.inputs.hosts, cluster.facts.objects.of_kind("Node"), INSTALLERS)[0]:
            if name not in described:
                yield Entry(
                    "node", name, "not-read", "The cluster has this Node, and no host that was read matches it."
                )


def _evidence(node: Node) -> str:
    return "its files and probes" if node.probes.results else "its files"


def _servers(forecast: Forecast) -> Iterator[Entry]:
    for server in (one for graph in forecast.graphs for one in graph.state.servers):
        if server.key not in {one.key for one in forecast.cluster.servers}:
            yield Entry("dns-server", server.key, "assumed", "what the installer will deploy")
    for server in forecast.cluster.servers:
        if server.config_map:
            yield Entry("dns-server", server.key, "judged", server.config_map.path or "the live cluster")
        else:
            yield Entry("dns-server", server.key, "assumed", render(server.source))
        yield from _plugins(server)


def _plugins(server: DnsServer) -> Iterator[Entry]:
    for step in assumed_plugins(server.router):
        where = f"line {step.line} of {step.file} in {server.source}"
        yield Entry("plugin", step.plugin, "assumed", f"{where}. {step.says}")
    for pattern in server.router.corefile.unresolved_imports:
        if "/custom/" not in pattern:
            yield Entry("plugin", f"import {pattern}", "assumed", f"{server.source}. We assume that it is empty.")


def _workloads(forecast: Forecast) -> Iterator[Entry]:
    """What the installer will make of one that was read is a forecast, and no doubt about the reading."""
    seen: set[str] = set()
    for graph in forecast.graphs:
        new = [one for one in graph.state.workloads if one.role != "DNS" and one.key not in seen]
        seen.update(one.key for one in new)
        for one in new:
            if one.object:
                yield Entry("workload", one.key, "judged", one.object.path or "the live cluster")
            else:
                yield Entry("workload", one.key, "judged" if one.host else "assumed", render(one.source))


def _search_domains(forecast: Forecast) -> Iterator[Entry]:
    """Pods try them first, and only a query shows whether one has a wildcard."""
    for graph in forecast.graphs:
        for node in graph.state.nodes.values():
            path = node.kubelet.path if node.kubelet else ""
            for domain in (one for one in map(zone_name, node.file(path).conf.search) if one != "."):
                name = searched_name(domain)
                replies = {one["status"] for one in node.probes.results if one["name"] == name}
                if replies & {"answer", "nodata", "nxdomain"}:
                    yield Entry("search-domain", domain, "judged", f"{path}, and a probe for a wildcard")
                else:
                    yield Entry("search-domain", domain, "assumed", f"{path}. We assume that it has no wildcard.")


def _files(result: Result) -> Iterator[Entry]:
    for file in files_of(result.inputs):
        if file.error or file.gap:
            yield Entry("file", file.path, "not-read", render(file.error.summary) if file.error else f"It {file.gap}.")
        elif result.planning:
            yield Entry("file", file.path, "judged", "noloop_manifests")
        else:
            yield Entry("file", file.path, "not-read", "The run stopped before it was judged.")
