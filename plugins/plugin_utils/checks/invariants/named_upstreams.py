"""upstream-unreachable, for an upstream given by name. CoreDNS looks it up before it listens, or exits."""

from collections.abc import Iterator
from dataclasses import replace

from ....module_utils.formats.corefile.words import Target, parse_target
from ...model.addresses import is_local
from ...model.documents import records_at, texts_at
from ...model.findings import Blame, Finding, listing
from ...model.names import is_name, longest_match, zone_name
from ...model.routing import Forward
from ...trace.asks import AskGraph
from ...trace.coredns.words import values
from ..common import line_of, moments

_BY_ADDRESS = "Give the forward that upstream's address, or a `resolver` outside the cluster that knows the name."


def check_named(graph: AskGraph, number: int, forward: Forward, word: str) -> Iterator[Finding]:
    server, target = graph.state.servers[number], forward.targets[word]
    name = zone_name(target.host)
    if server.program != "coredns" or graph.processes[number].start_errors or not is_name(name):
        return

    def failure(why: str) -> Finding:
        summary = f"The forward of {server.title} ({line_of(server, forward)}) goes to {word}, {why}."
        return Finding("upstream-unreachable", summary, _BY_ADDRESS, moments=moments(graph.state))

    def is_itself(address: str, port: int = 53) -> bool:
        in_own_pod = is_local(address) and not server.workload.host_network and port in server.router.ports
        return in_own_pod or (address in server.addresses and port == 53)

    spec = server.workload.object.pod_spec if server.workload.object else {}
    aliases = {zone_name(one) for entry in records_at(spec, "hostAliases") for one in texts_at(entry, "hostnames")}
    resolvers: list[Target] = [parse_target(one) for one in values(forward.directive, "resolver")]
    if resolvers:
        if all(is_itself(one.host, one.port) for one in resolvers):
            yield failure("which it must look up to start, but its `resolver` is itself")
    elif name == "localhost":
        if target.scheme == "dns" and not server.router.binds and is_itself("127.0.0.1", target.port):
            yield failure("which is itself")
    elif name in aliases:
        return
    elif longest_match(name, [f"svc.{graph.state.facts.domain}"]) and not server.workload.dns_config:
        yield replace(
            failure("which it must look up to start, but only a running CoreDNS knows that name"),
            fix="Give the forward that Service's cluster IP.",
        )
    else:
        for host, node in graph.state.nodes.items():
            asked = graph.pod_servers(number, node)
            if asked and all(is_itself(address) for address, _ in asked):
                servers = listing([address for address, _ in asked])
                finding = failure(f"which it must look up to start, but its pod asks {servers}, which is itself")
                if all(origin == "file" for _, origin in asked):
                    fix = "Give the kubelet a file with the real upstreams. noloop.dns.cluster does that."
                    finding = replace(finding, fix=fix, blames=(Blame("file", host),))
                yield replace(finding, hosts=(host,))
