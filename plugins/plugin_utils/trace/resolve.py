"""Every path that a query can take. It starts where the real one does: hosts files, the search list and ndots."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ...module_utils.formats.resolv_conf import ResolvConf
from ...module_utils.paths import ETC_RESOLV_CONF
from ..model.addresses import canonical, is_local
from ..model.cluster import Node
from ..model.findings import Decision, listing
from ..model.names import zone_name
from ..model.pod_dns import uses_cluster_dns
from .askers import Asker
from .asks import AskGraph, Place, Query
from .coredns.words import of_type
from .dns_service import is_gone
from .paths import ANSWERED, Cause, Path, ends, merged, thinned
from .tracer import Sender, Tracer, line_of_server, sends
from .wildcards import why_wildcard

_MOST_DOTS = 15
_POD_HOSTS = {"localhost": ["127.0.0.1", "::1"]}
_tracer = lru_cache(maxsize=4)(Tracer)  # it remembers the paths from each server


def resolve(graph: AskGraph, asker: Asker, name: str, kind: str = "", cold: bool = False) -> list[Path]:
    """Nodes with equal paths share one. A final dot switches the search list off. With `cold`, no pod runs yet.

    `kind` is the record type; by default, the addresses of the cluster's first family.
    """
    kind = kind or ("A" if 4 in graph.network.families else "AAAA")
    paths: list[Path] = []
    for stub, askers in _stubs(_tracer(graph, cold), asker, kind):
        own = askers if asker.reads_hosts_file or zone_name(name) in _POD_HOSTS else ()
        listed = {host: found for host in own if (found := _in_hosts_file(asker, graph.hosts[host], name, kind))}
        for host, addresses in listed.items():
            path = ends("static", asker.title, "Its hosts file lists the name.", "/etc/hosts")
            paths.append(replace(path, addresses=addresses, hosts=(host,)))
        if others := tuple(host for host in askers if host not in listed):
            paths += [replace(path, hosts=others) for path in stub.looks_up(name)]
    return merged(paths)


@lru_cache(maxsize=4)
def _stubs(tracer: Tracer, asker: Asker, kind: str) -> list[tuple["_Stub", list[str]]]:
    """Each with the hosts that it stands for."""
    graph = tracer.graph
    groups: dict[object, tuple[_Stub, list[str]]] = {}
    for node, hosts in graph.alike:
        if askers := [host for host in hosts if asker.runs_on(graph.hosts[host])]:
            stub = _Stub(tracer, asker, node, kind)
            groups.setdefault(stub.likeness(), (stub, []))[1].extend(askers)
    return list(groups.values())


def _in_hosts_file(asker: Asker, node: Node, name: str, kind: str) -> tuple[str, ...]:
    """A final dot makes no difference, as for Go's resolver. glibc would pass over the file."""
    listed = node.snapshot["hosts"] if asker.reads_hosts_file else _POD_HOSTS
    return of_type(listed.get(zone_name(name), ()), kind)


def candidates(name: str, conf: ResolvConf) -> list[str]:
    """The names that glibc asks for, in its order."""
    ndots = [int(match[1]) for option in conf.options if (match := re.match(r"ndots:(\d+)", option))]
    searched = [] if name.endswith(".") else [zone_name(f"{name}.{domain.strip('.')}") for domain in conf.search]
    is_first = name.count(".") >= min([1, *ndots][-1], _MOST_DOTS)
    found = [zone_name(name), *searched] if is_first else [*searched, zone_name(name)]
    if searched and not is_first and "." not in name and "no-tld-query" in conf.options:
        found.pop()
    return list(dict.fromkeys(one for one in found if len(one) <= 253))


class _Stub:
    """The resolver library of one asker on one node."""

    def __init__(self, tracer: Tracer, asker: Asker, node: Node, kind: str) -> None:
        self.tracer, self.graph, self.node, self.kind = tracer, tracer.graph, node, kind
        self.workload = asker.workload
        self.sender = Sender(asker.title, node, bool(asker.workload and not asker.workload.host_network))
        self.path = node.kubelet.path if node.kubelet and asker.workload else ETC_RESOLV_CONF
        self.file = node.file(self.path) if self.path else None
        self.by_cluster = bool(
            asker.workload and uses_cluster_dns(asker.workload.dns_policy, asker.workload.host_network)
        )
        self.conf = asker.resolv_conf(node, self.graph.state)
        if not asker.workload and (domain := _local_domain(node)):
            self.conf = replace(self.conf, search=(domain,))

    def likeness(self) -> object:
        """A pod that asks only the Service has the same paths on any node, whatever resolvers the node has."""
        places = [self._place(address) for address in self.conf.nameservers]
        asks_the_service = bool(places) and all(place and place.kind == "service" for place in places)
        if not (self.by_cluster and self.sender.on_pod_network and asks_the_service):
            return self.node.name
        stopped = self.file.error if self.file and self.file.stops_pods else None
        return self.conf, self.path, stopped, self._source_of_search(), self.node.setup.cluster_dns

    def looks_up(self, name: str) -> list[Path]:
        who, workload = self.sender.who, self.workload
        if workload and self.file and self.file.stops_pods:
            return [ends("timeout", who, f"It can't start: the kubelet's file {self.file.error}.", self.path)]
        aliases = workload.host_aliases if workload else ()
        addresses = of_type((one for one, names in aliases if zone_name(name) in map(str.lower, names)), self.kind)
        if workload and addresses:
            path = ends("static", who, f"Its hostAliases give {listing(addresses)}.", str(workload.source))
            return [replace(path, addresses=addresses)]
        if self.file and self.file.unread and not self.by_cluster and not (workload and workload.dns_policy == "None"):
            return [ends("unknown", who, "Its servers come from a file that was not read.", self.path)]
        return thinned(self._searches(name))

    def _searches(self, name: str) -> Iterator[Path]:
        """A name made from the search list counts as not found, unless something that we know answers it."""
        passed: list[str] = []
        failures: list[Path] = []
        gave_up = False
        for candidate in candidates(name, self.conf):
            domain = candidate.removeprefix(zone_name(name)).lstrip(".")
            if domain and gave_up:
                continue
            paths = [self._wildcard(path, domain) for path in self._asks(candidate)]
            found = [path for path in paths if _is_found(path, domain)]
            steps = self._tried(passed, candidate, domain)
            yield from (path.after(*steps) for path in found)
            if len(found) == len(paths):
                return
            if not domain:
                failures = [path.after(*steps) for path in paths if path not in found]
            elif all(map(_ends_the_search, paths)):
                gave_up = True
            passed.append(candidate)
        says = "It asks for no other name." if passed else "The name is too long to be asked for."
        yield from failures or [ends("nxdomain", self.sender.who, says).after(*self._tried(passed, "", ""))]

    def _tried(self, passed: list[str], candidate: str, domain: str) -> list[Decision]:
        source = self._source_of_search()
        says = f"It first tries {listing(passed)}. Nothing that we know answers {'it' if len(passed) == 1 else 'them'}."
        steps = [Decision(self.sender.who, says, source)] if passed else []
        if domain:
            steps.append(Decision(self.sender.who, f"Its search list makes {candidate} of the name.", source))
        return steps

    def _source_of_search(self) -> str:
        own = self.workload and self.workload.dns_config
        sources = ["the kubelet's clusterDomain"] if self.by_cluster else []
        sources += [self.path] if self.file and set(self.file.conf.search) & set(self.conf.search) else []
        return "; ".join(sources + ([f"dnsConfig in {self.workload.source}"] if self.workload and own else []))

    def _wildcard(self, path: Path, domain: str) -> Path:
        why = why_wildcard(domain) if domain and path.end == "upstream" else ""
        step = Decision("the search domain", f"It has a wildcard: {why}.")
        return replace(path, steps=(*path.steps, step)) if why else path

    def _asks(self, name: str) -> list[Path]:
        """With `rotate`, any of its servers may be the first."""
        servers = self.conf.nameservers or ("127.0.0.1",)
        turns = range(len(servers) if "rotate" in self.conf.options else 1)
        return [path for turn in turns for path in self._in_turn(servers[turn:] + servers[:turn], name)]

    def _in_turn(self, servers: tuple[str, ...], name: str) -> Iterator[Path]:
        paths = self._at(servers[0], name)
        failed = [path for path in paths if _tries_the_next_server(path)] if servers[1:] else []
        yield from (path for path in paths if path not in failed or path.end == "loop" or path.aliased)
        if failed:
            causes = tuple(cause for path in failed for cause in path.causes)
            for path in self._in_turn(servers[1:], name):
                yield replace(path.after(*failed[0].steps), causes=causes + path.causes)

    def _at(self, address: str, name: str) -> list[Path]:
        place, source = self._place(address), self._source_of(address)
        step = sends(self.sender, address, 53, place, source)
        if self.by_cluster and self._is_nobodys(address, place):
            says = "No Service of the cluster, and no node cache, has that address."
            return [ends("timeout", address, says, cause=Cause("nobody", address)).after(step)]
        asked = Query(place or Place("service", 0), name, self.kind)
        return [path.after(step) for path in self.tracer.arriving(self.sender, place, address, 53, asked)]

    def _place(self, address: str) -> Place | None:
        if self.sender.on_pod_network:
            return None if is_local(address) else self.graph.locate(address, 53, self.node)
        return self.graph.host_server(address, self.node)

    def _is_nobodys(self, address: str, place: Place | None) -> bool:
        """We take the kubelet's word for where cluster DNS is, unless the Service, or every Service, was read."""
        objects, address = self.graph.state.facts.objects, canonical(address)
        is_read = not objects.service_addresses.isdisjoint(objects.dns_addresses)
        is_read = is_read or is_gone(self.graph.state, address)
        is_kubelets = address in self.node.setup.cluster_dns and place is not None and place.kind == "service"
        return is_read and is_kubelets and address not in (*objects.dns_addresses, *objects.service_addresses)

    def _source_of(self, address: str) -> str:
        workload = self.workload
        if workload and workload.dns_config and address in workload.dns_config.nameservers:
            return f"dnsConfig in {workload.source}"
        if workload and self.by_cluster:
            return f"the kubelet's clusterDNS, by dnsPolicy {workload.dns_policy}"
        line = line_of_server(self.node, self.path, address)
        if workload and workload.dns_policy == "ClusterFirst":
            return f"{line}, since dnsPolicy ClusterFirst means the kubelet's file on the host's network"
        return f"{line}, by dnsPolicy {workload.dns_policy}" if workload else line


def _local_domain(node: Node) -> str:
    """Unlike the kubelet, libc takes a `domain` line for the search list, if no `search` line follows it."""
    read = node.snapshot["files"].get(ETC_RESOLV_CONF)
    lines: list[tuple[str, str]] = re.findall(r"(?m)^(search|domain) (\S+)", read["text"]) if read else []
    return lines[-1][1] if lines and lines[-1][0] == "domain" else ""


def _tries_the_next_server(path: Path) -> bool:
    """If the look-up behind a CNAME fails, the reply is the CNAME alone, and no error."""
    return path.end in ("timeout", "loop") or (path.end == "servfail" and not path.aliased)


def _ends_the_search(path: Path) -> bool:
    """glibc goes on after SERVFAIL, but skips the rest of its list if it is refused or ignored."""
    return bool(path.cause.outcome and path.cause.outcome.end in ("refused", "dropped") and not path.aliased)


def _is_found(path: Path, domain: str) -> bool:
    """`domain` is the search domain that the name was made with, or ""."""
    if not domain:
        return path.end in ANSWERED or path.end == "unknown"
    return path.end in ("service", "static") or (
        path.end == "upstream" and (path.aliased or bool(why_wildcard(domain)))
    )
