"""nameserver-limit and search-list: entries that the kubelet drops, and search domains that take other names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....module_utils.formats import resolv_conf
from ...model.cluster import MAX_NAMESERVERS, Node
from ...model.findings import Finding
from ...model.messages import Location, Message, message
from ...model.names import searched_name, zone_name
from ...model.pod_dns import MAX_SEARCH_DOMAINS, MAX_SEARCH_LENGTH, cluster_search, fit_search
from ...reading.settings import UPSTREAMS, plain_servers, read_upstreams
from ...trace.clients.wildcards import why_wildcard
from ...trace.forecast import Forecast
from ...trace.topology import Topology
from ..common import kubelet_file, moments

_PUBLIC_SUFFIX = re.compile(r"com|net|org|edu|gov|info|biz|dev|app|cloud|[a-z]{2}|(co|com|org|net|ac)\.[a-z]{2}")


class _Limit(NamedTuple):
    code: str
    subject: tuple[str, ...]
    summary: Message
    fix: Message


def check_limits(topology: Topology) -> Iterator[Finding]:
    for node in topology.state.nodes.values():
        path = kubelet_file(node).path
        for code, subject, summary, fix in (
            *_dropped(topology, node, path),
            *_unheard(node, path),
            *_wide(topology, node, path),
        ):
            yield Finding(
                code, summary, fix, (node.name,), "warning", moments(topology.state), subject=(path, *subject)
            )


def check_own_files(forecast: Forecast) -> Iterator[Finding]:
    """A file that noloop.dns wrote holds only the servers that the kubelet keeps, so the others do not show in it."""
    for host in forecast.cluster.nodes:
        node = forecast.now.hosts[host]
        for path in forecast.own_files(host):
            kept = node.file(path).servers
            wanted = plain_servers(read_upstreams(node.variables)) or forecast.upstreams(host)
            if len(kept) == MAX_NAMESERVERS and set(kept) < set(wanted):
                dropped = [address for address in wanted if address not in kept]
                yield Finding(
                    code="nameserver-limit",
                    summary=message("limits.left-out", most=MAX_NAMESERVERS, file=Location(path), dropped=dropped),
                    fix=message("limits.left-out-fix", most=MAX_NAMESERVERS, variable=UPSTREAMS),
                    hosts=(host,),
                    severity="warning",
                    moments=moments(forecast.now.state),
                    subject=(path, "left-out", *dropped),
                )


def _dropped(topology: Topology, node: Node, path: str) -> Iterator[_Limit]:
    """Entries beyond the kubelet's limits."""
    conf, file = node.file(path).conf, Location(path)
    if dropped := conf.nameservers[MAX_NAMESERVERS:]:
        summary = message("limits.servers", most=MAX_NAMESERVERS, file=file, dropped=dropped)
        yield _Limit("nameserver-limit", ("dropped", *dropped), summary, message("limits.servers-fix"))
    search = tuple(dict.fromkeys(cluster_search("kube-system", topology.state.facts.domain) + conf.search))
    if dropped := tuple(domain for domain in search if domain not in fit_search(search)):
        summary = message(
            "limits.search", most=MAX_SEARCH_DOMAINS, length=MAX_SEARCH_LENGTH, file=file, dropped=dropped
        )
        yield _Limit("search-list", ("dropped", *dropped), summary, message("limits.search-fix"))


def _unheard(node: Node, path: str) -> Iterator[_Limit]:
    """Lines that the kubelet ignores."""
    conf, file = node.file(path).conf, Location(path)
    text = node.snapshot["files"][path]["text"] if path in node.snapshot["files"] else ""
    if node.file(path).ours and resolv_conf.parse(text) != conf:  # the plan rewrites it
        text = ""
    if line := re.match("\ufeff((nameserver|search) .*)", text):
        code = "search-list" if line[2] == "search" else "nameserver-limit"
        summary = message("limits.byte-order-mark", file=file, text=line[1])
        yield _Limit(code, ("byte-order-mark",), summary, message("limits.byte-order-mark-fix"))
    if not conf.search and (line := re.search(r"(?m)^domain (\S+)", text)):
        summary = message("limits.domain-line", file=file, domain=line[1])
        yield _Limit("search-list", ("domain-line", line[1]), summary, message("limits.domain-line-fix"))
    listed = [name for line in re.findall(r"(?m)^search (.*)", text) for name in map(zone_name, line.split())]
    if lost := [name for name in dict.fromkeys(listed) if name not in (".", *map(zone_name, conf.search))]:
        summary = message("limits.last-search", file=file, lost=lost)
        yield _Limit("search-list", ("last-search", *lost), summary, message("limits.last-search-fix"))


def _wide(topology: Topology, node: Node, path: str) -> Iterator[_Limit]:
    """Search domains that can answer an outside name."""
    for domain in map(zone_name, node.file(path).conf.search):
        if why := _captures(topology, domain):
            summary = message("limits.captures", domain=domain, file=Location(path), why=why)
            yield _Limit("search-list", ("captures", domain), summary, message("limits.captures-fix"))


def _captures(topology: Topology, domain: str) -> Message | str:
    if _PUBLIC_SUFFIX.fullmatch(domain):
        return message("limits.public-suffix")
    if coredns := topology.state.coredns:
        for outcome in topology.processes[0].outcomes(searched_name(domain)):
            if outcome.end in ("static", "service", "alias"):
                step = next((step for step in outcome.steps if step.plugin == "rewrite"), outcome.steps[-1])
                where = Location(coredns.source, step.file, step.line)
                return message("limits.answered-by-plugin", plugin=step.plugin, where=where)
    return why_wildcard(domain) or ""
