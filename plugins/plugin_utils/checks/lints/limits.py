"""nameserver-limit and search-list: entries that the kubelet drops, and search domains that take other names."""

import re
from collections.abc import Iterator

from ....module_utils.formats import resolv_conf
from ...model.cluster import MAX_NAMESERVERS, Node
from ...model.findings import Finding, listing
from ...model.names import zone_name
from ...model.pod_dns import MAX_SEARCH_DOMAINS, MAX_SEARCH_LENGTH, cluster_search, fit_search
from ...model.probes import searched_name
from ...reading.settings import UPSTREAMS, plain_servers, read_upstreams
from ...trace.asks import AskGraph
from ...trace.forecast import Forecast
from ...trace.wildcards import why_wildcard
from ..common import kubelet_file, moments

_PUBLIC_SUFFIX = re.compile(r"com|net|org|edu|gov|info|biz|dev|app|cloud|[a-z]{2}|(co|com|org|net|ac)\.[a-z]{2}")


def check_limits(graph: AskGraph) -> Iterator[Finding]:
    for node in graph.state.nodes.values():
        for code, summary, fix in _limits(graph, node, kubelet_file(node).path):
            yield Finding(code, summary, fix, (node.name,), "warning", moments(graph.state))


def check_our_files(forecast: Forecast) -> Iterator[Finding]:
    """Our own file holds no more servers than the kubelet keeps, so what it leaves out doesn't show in it."""
    for host in forecast.cluster.nodes:
        node = forecast.now.hosts[host]
        for path in forecast.our_files(host):
            kept = node.file(path).servers
            wanted = plain_servers(read_upstreams(node.variables)) or forecast.upstreams(host)
            if len(kept) == MAX_NAMESERVERS and set(kept) < set(wanted):
                dropped = listing(one for one in wanted if one not in kept)
                summary = f"The kubelet keeps {MAX_NAMESERVERS} servers, so {path} leaves out {dropped}."
                fix = f"Name at most {MAX_NAMESERVERS} in {UPSTREAMS}, or accept the finding."
                yield Finding("nameserver-limit", summary, fix, (host,), "warning", moments(forecast.now.state))


def _limits(graph: AskGraph, node: Node, path: str) -> Iterator[tuple[str, str, str]]:
    conf = node.file(path).conf
    if dropped := conf.nameservers[MAX_NAMESERVERS:]:
        summary = f"The kubelet keeps the first {MAX_NAMESERVERS} servers in {path}, and drops {listing(dropped)}."
        yield "nameserver-limit", summary, "Put the servers that matter first, or name fewer."
    search = tuple(dict.fromkeys(cluster_search("kube-system", graph.state.facts.domain) + conf.search))
    if dropped := tuple(domain for domain in search if domain not in fit_search(search)):
        limits = f"{MAX_SEARCH_DOMAINS} search domains and {MAX_SEARCH_LENGTH} characters, the cluster's three included"
        yield (
            "search-list",
            f"A pod gets at most {limits}. From {path}, the kubelet drops {listing(dropped)}.",
            "Name fewer.",
        )
    text = node.snapshot["files"][path]["text"] if path in node.snapshot["files"] else ""
    if node.file(path).ours and resolv_conf.parse(text) != conf:  # the plan rewrites it
        text = ""
    if line := re.match("\ufeff((nameserver|search) .*)", text):
        summary = f"{path} starts with a byte order mark, so the kubelet and the host ignore its line `{line[1]}`."
        yield "search-list" if line[2] == "search" else "nameserver-limit", summary, "Save it without the mark."
    if not conf.search and (line := re.search(r"(?m)^domain (\S+)", text)):
        summary = f"The kubelet ignores the line `domain {line[1]}` in {path}, so pods don't search that domain."
        yield "search-list", summary, "Use a `search` line instead."
    listed = [name for line in re.findall(r"(?m)^search (.*)", text) for name in map(zone_name, line.split())]
    if lost := [name for name in dict.fromkeys(listed) if name not in (".", *map(zone_name, conf.search))]:
        summary = f"Only the last `search` line in {path} counts, so pods don't search {listing(lost)}."
        yield "search-list", summary, "Put all domains on one line."
    for domain in map(zone_name, conf.search):
        if why := _captures(graph, domain):
            summary = f"The search domain {domain} in {path} can capture outside names: pods try it first, and {why}."
            yield "search-list", summary, "Take it off the node's search list, or give pods a file without it."


def _captures(graph: AskGraph, domain: str) -> str:
    if _PUBLIC_SUFFIX.fullmatch(domain):
        return "anybody can register names under it"
    outcomes = graph.processes[0].outcomes(searched_name(domain)) if graph.state.coredns else ()
    for outcome in (one for one in outcomes if one.end in ("static", "service", "alias")):
        step = next((step for step in outcome.steps if step.plugin == "rewrite"), outcome.steps[-1])
        return f"the Corefile's {step.plugin} on line {step.line} answers every name under it"
    return why_wildcard(domain)
