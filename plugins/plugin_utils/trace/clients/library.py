"""A client's resolver library: its hosts file, its search list, ndots, and its servers in turn."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ....module_utils.paths import ETC_RESOLV_CONF
from ...model.addresses import canonical, is_local
from ...model.cluster import Node
from ...model.hops import Actor, Hop, Origin, Place, Send, hop
from ...model.messages import Decision, Location, Value, message
from ...model.names import zone_name
from ...model.pod_dns import uses_cluster_dns
from ..coredns.words import of_type
from ..dns_service import is_gone
from ..locations import line_of_server, setting_of
from ..network import Network, Sender, sending
from ..paths import ANSWERED, Cause, Path, ends, thinned
from .client import Client
from .libraries import ERRORS, GLIBC, Habit, Reply, reply_of
from .wildcards import why_wildcard

POD_HOSTS = {"localhost": ["127.0.0.1", "::1"]}


class Lookup(Decision):
    IN_HOSTS_FILE = "clients.in-hosts-file"
    IN_HOST_ALIASES = "clients.in-host-aliases"
    CANNOT_START = "clients.cannot-start"
    FILE_NOT_READ = "clients.file-not-read"
    TRIES_OTHERS_FIRST = "clients.tries-others-first"
    SEARCHES = "clients.searches"
    GIVES_UP = "clients.gives-up"
    TOO_LONG = "clients.too-long"
    WILDCARD = "clients.wildcard"
    NOBODY_THERE = "clients.nobody-there"


def in_hosts_file(client: Client, of_node: Mapping[str, list[str]], name: str, record_type: str) -> Path | None:
    """A final dot makes no difference, as for Go's resolver. glibc would pass over the file."""
    listed = of_node if client.reads_hosts_file else POD_HOSTS
    if addresses := of_type(listed.get(zone_name(name), ()), record_type):
        return ends("static", hop(client.actor, Lookup.IN_HOSTS_FILE, Location("/etc/hosts")), addresses=addresses)
    return None


class Library:
    """That of one client on one node."""

    def __init__(self, network: Network, client: Client, node: Node, record_type: str, is_typed: bool) -> None:
        """Unless the question `is_typed`, it is for addresses, and the library may ask for both kinds."""
        self.network, self.topology, self.node, self.record_type = network, network.topology, node, record_type
        self.rules, self.is_dual_stack = client.rules, len(self.topology.network.families) > 1
        asks_both = not is_typed and (self.rules.asks_any_family or self.is_dual_stack)
        self.other_type = ("AAAA" if record_type == "A" else "A") if asks_both else ""
        self.workload = workload = client.workload
        self.sender = Sender(client.actor, node, bool(workload and not workload.host_network), workload)
        self.path = node.kubelet.path if node.kubelet and workload else ETC_RESOLV_CONF
        self.file = node.file(self.path) if self.path else None
        self.by_cluster = bool(workload and uses_cluster_dns(workload.dns_policy, workload.host_network))
        self.conf = client.resolv_conf(node, network.state)
        if not workload and (domain := _local_domain(node)):
            self.conf = replace(self.conf, search=(domain,))

    def likeness(self) -> object:
        """A pod that asks only the Service has the same paths on any node, whatever resolvers the node has."""
        places = [self._place(address) for address in self.conf.nameservers]
        asks_the_service = bool(places) and all(place and place.kind == "service" for place in places)
        if not (self.by_cluster and self.sender.on_pod_network and asks_the_service):
            return self.node.name
        stopped = self.file.error if self.file and self.file.stops_pods else None
        return self.conf, self.path, stopped, self._sources_of_search(), self.node.setup.cluster_dns

    def looks_up(self, name: str) -> list[Path]:
        actor, workload, file = self.sender.actor, self.workload, self.file
        if workload and file and file.stops_pods and not self.network.once_started:
            return [ends("timeout", hop(actor, Lookup.CANNOT_START, Location(self.path), problem=file.error or ""))]
        aliases = workload.host_aliases if workload else ()
        listed = (address for address, names in aliases if zone_name(name) in map(str.lower, names))
        if workload and (addresses := of_type(listed, self.record_type)):
            last = hop(actor, Lookup.IN_HOST_ALIASES, setting_of(workload, "hostAliases"), addresses=addresses)
            return [ends("static", last, addresses=addresses)]
        if file and file.unread and not self.by_cluster and not (workload and workload.dns_policy == "None"):
            return [ends("unknown", hop(actor, Lookup.FILE_NOT_READ, Location(self.path)))]
        return thinned(self._searches(name))

    def _searches(self, name: str) -> Iterator[Path]:
        """A name made from the search list counts as not found, unless something that is known answers it."""
        passed: list[str] = []
        failures: list[Path] = []
        voided: list[Path] = []  # they tell more than the later names that nobody has
        gave_up = False
        names = self.rules.candidates(name, self.conf)
        unsearched = self._why_unsearched(name, names)
        for candidate in names:
            domain = candidate.removeprefix(zone_name(name)).lstrip(".")
            if domain and gave_up:
                continue
            paths = self._addresses(candidate, domain)
            first = (*unsearched, *self._passed(passed))
            hops = (*first, self._searching(Lookup.SEARCHES, name=candidate)) if domain else first
            last = [path for path in paths if _is_found(path, domain) or self._stops_at(path)]
            for path in last:
                if domain and not _is_found(path, domain) and not _shows(path, Habit.NO_ROUTE):
                    reply, library = message(reply_of(path)), self.rules.name
                    yield path.after(*first, self._searching(Habit.STOPS, name=candidate, reply=reply, library=library))
                else:
                    yield path.after(*hops)
            if all(path in last or (path.fallback and path.end != "loop") for path in paths):
                return
            voided += [path.after(*hops) for path in paths if path not in last and _shows(path, Habit.ASKS_BOTH)]
            if not domain:
                failures = [path.after(*hops) for path in paths if path not in last]
            elif all(reply_of(path) in self.rules.skips_search_at for path in paths):
                gave_up = True
            passed.append(candidate)
        end = hop(self.sender.actor, Lookup.GIVES_UP if passed else Lookup.TOO_LONG)
        yield from voided or failures or [ends("nxdomain", end).after(*self._passed(passed))]

    def _stops_at(self, path: Path) -> bool:
        return reply_of(path) in self.rules.stops_at or _shows(path, Habit.NO_ROUTE)

    def _why_unsearched(self, name: str, names: list[str]) -> list[Hop]:
        rules = self.rules
        if rules is GLIBC or len(names) >= len(GLIBC.candidates(name, self.conf)):
            return []
        if rules.longest_line and rules.ignores_search(self.conf):
            return [self._searching(Habit.LONG_SEARCH, library=rules.name, most=rules.longest_line)]
        return [self._searching(Habit.NOT_SEARCHED, library=rules.name)]

    def _passed(self, names: list[str]) -> list[Hop]:
        return [self._searching(Lookup.TRIES_OTHERS_FIRST, names=tuple(names))] if names else []

    def _searching(self, decision: Decision, /, **values: Value) -> Hop:
        return hop(self.sender.actor, decision, *self._sources_of_search(), **values)

    def _addresses(self, name: str, domain: str) -> list[Path]:
        """The paths for its own type, unless the reply for the other one decides."""
        paths = [_with_wildcard(path, domain) for path in self._asks(name, self.record_type)]
        actor, rules, other_type = self.sender.actor, self.rules, self.other_type
        if not other_type:
            return paths
        found = [path for path in paths if _is_found(path, domain)]
        missed = [path for path in paths if path not in found and not path.fallback]
        if rules.needs_both_types or len(self.topology.types) == 1:  # then only an empty reply leaves hope
            missed = [path for path in missed if reply_of(path) is Reply.EMPTY]
        if not missed and not (found and rules.needs_both_types):
            return paths
        others = [path for path in self._asks(name, other_type) if not path.fallback]
        if missed and (instead := [path for path in others if path.end in ("service", "static") and path.addresses]):
            if self.is_dual_stack:
                instead = [path.after(hop(actor, Habit.OTHER_TYPE, type=other_type)) for path in instead]
            else:
                no_route = hop(actor, Habit.NO_ROUTE, type=other_type, library=rules.name)
                instead = [path.after(no_route) for path in missed]
            return [path for path in paths if path not in missed] + instead
        bad = [path for path in others if reply_of(path) in (Reply.NXDOMAIN, *ERRORS) and path.end != "unknown"]
        if not (bad := [path for path in bad if rules.needs_both_types and path not in paths]):
            return paths
        kept = paths if len(bad) < len(others) else [path for path in paths if path not in (*found, *missed)]
        return kept + [
            path.after(hop(actor, Habit.ASKS_BOTH, type=other_type, library=rules.name, reply=message(reply_of(path))))
            for path in bad
        ]

    def _sources_of_search(self) -> tuple[Value, ...]:
        sources: list[Value] = [message("model.cluster-domain")] if self.by_cluster else []
        if self.file and set(self.file.conf.search) & set(self.conf.search):
            sources.append(Location(self.path))
        if self.workload and self.workload.dns_config:
            sources.append(setting_of(self.workload, "dnsConfig"))
        return tuple(sources)

    def _asks(self, name: str, record_type: str) -> list[Path]:
        """With `rotate`, any of its servers may be the first."""
        servers = self.conf.nameservers or ("127.0.0.1",)
        if self.rules.asks_all_servers and servers[1:]:
            return self._at_once(servers, name, record_type)
        turns = range(len(servers) if "rotate" in self.conf.options else 1)
        return [path for turn in turns for path in self._in_turn(servers[turn:] + servers[:turn], name, record_type)]

    def _at_once(self, servers: tuple[str, ...], name: str, record_type: str) -> list[Path]:
        each = [self._at(server, name, record_type) for server in servers]
        paths = [path for own in each for path in own]
        if any(all(reply_of(path) not in ERRORS for path in own) for own in each):
            paths = [path for path in paths if reply_of(path) not in ERRORS or path.end == "loop"]
        asks = hop(self.sender.actor, Habit.ASKS_ALL, library=self.rules.name, servers=servers)
        return [path.after(asks) for path in paths]

    def _in_turn(self, servers: tuple[str, ...], name: str, record_type: str) -> Iterator[Path]:
        paths = self._at(servers[0], name, record_type)
        failed = [path for path in paths if _tries_the_next_server(path)] if servers[1:] else []
        yield from (path for path in paths if path not in failed or path.end == "loop" or path.aliased)
        if failed:
            causes = tuple(cause for path in failed for cause in path.causes)
            for path in self._in_turn(servers[1:], name, record_type):
                yield replace(path.after(*failed[0].hops), causes=causes + path.causes)

    def _at(self, address: str, name: str, record_type: str) -> list[Path]:
        place = self._place(address)
        target = self.network.query(self.sender, place, name, record_type)
        send = Send(None, target, address, 53, *self._origin_of(address), name=name)
        if self.by_cluster and self._is_nobodys(address, place):
            path = ends("timeout", hop(Actor("other", address), Lookup.NOBODY_THERE), Cause("nobody", address))
            return [path.after(sending(self.sender, send))]
        paths = self.network.send(self.sender, send)
        return paths if self.rules.checks_question else list(map(self._with_stray_reply, paths))

    def _with_stray_reply(self, path: Path) -> Path:
        """Only the first server's own: one that forwards checks the question."""
        servers = (passed.actor for passed in path.hops if passed.actor.kind in ("coredns", "node-cache", "resolver"))
        if not path.stray or next(servers) != path.hops[-1].actor:
            return path
        taken = hop(self.sender.actor, Habit.ANY_QUESTION, library=self.rules.name)
        return replace(path.stray, hops=(taken, *path.hops[:-1]), aliased=path.aliased, programs=path.programs)

    def _place(self, address: str) -> Place | None:
        if self.sender.on_pod_network:
            return None if is_local(address) else self.topology.locate(address, 53, self.node)
        return self.topology.host_server(address, self.node)

    def _is_nobodys(self, address: str, place: Place | None) -> bool:
        """The kubelet is trusted on where cluster DNS is, unless the DNS Service, or every Service, was read."""
        objects, address = self.network.state.facts.objects, canonical(address)
        is_read = not objects.service_addresses.isdisjoint(objects.dns_addresses)
        is_read = is_read or is_gone(self.network.state, address)
        is_kubelets = address in self.node.setup.cluster_dns and place is not None and place.kind == "service"
        return is_read and is_kubelets and address not in (*objects.dns_addresses, *objects.service_addresses)

    def _origin_of(self, address: str) -> tuple[Origin, Value]:
        workload = self.workload
        if workload and workload.dns_config and address in workload.dns_config.nameservers:
            return Origin.DNS_CONFIG, setting_of(workload, "dnsConfig")
        if workload and self.by_cluster:
            return Origin.DNS_POLICY, message("places.cluster-dns", policy=workload.dns_policy)
        line = line_of_server(self.node, self.path, address)
        if workload is None:
            return Origin.HOST, line
        if workload.dns_policy == "ClusterFirst":
            return Origin.KUBELET_FILE, message("places.on-host-network", line=line)
        return Origin.KUBELET_FILE, message("places.by-policy", line=line, policy=workload.dns_policy)


def _local_domain(node: Node) -> str:
    """Unlike the kubelet, libc takes a `domain` line for the search list, if no `search` line follows it."""
    read = node.snapshot["files"].get(ETC_RESOLV_CONF)
    lines: list[tuple[str, str]] = re.findall(r"(?m)^(search|domain) (\S+)", read["text"]) if read else []
    return lines[-1][1] if lines and lines[-1][0] == "domain" else ""


def _with_wildcard(path: Path, domain: str) -> Path:
    why = why_wildcard(domain) if domain and path.end == "upstream" else None
    if why is None:
        return path
    last = hop(Actor("other", message("actors.search-domain")), Lookup.WILDCARD, why=why)
    return replace(path, hops=(*path.hops, last))


def _tries_the_next_server(path: Path) -> bool:
    """If the look-up behind a CNAME fails, the reply is the CNAME alone, and no error."""
    return path.end in ("timeout", "loop") or (path.end == "servfail" and not path.aliased)


def _shows(path: Path, habit: Habit) -> bool:
    return path.hops[0].decision is habit


def _is_found(path: Path, domain: str) -> bool:
    """`domain` is the search domain that the name was made with, or ""."""
    if not domain:
        return path.end in ANSWERED or path.end == "unknown"
    is_caught = path.end == "upstream" and (path.aliased or path.hops[-1].decision is Lookup.WILDCARD)
    return path.end in ("service", "static") or is_caught
