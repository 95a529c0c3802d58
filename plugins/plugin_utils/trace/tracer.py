"""Follow one query from an address through every server that it can reach."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...module_utils.paths import ETC_RESOLV_CONF
from ..model.addresses import canonical, is_local, parse_address, why_unusable, with_port
from ..model.cluster import DnsServer, Node
from ..model.findings import Decision, listing
from ..model.messages import message
from ..model.names import ROOT, longest_match
from ..model.probes import PROBED
from .asks import AskGraph, Hop, Place, Query
from .coredns.outcomes import Attempt, Outcome, step_of
from .coredns.rewrite import RewriteDecision
from .coredns.words import of_type, reverse_name
from .dns_service import services_of, unserved_ports
from .local_zones import answer_before_forwarding, local_answer
from .paths import Cause, End, Path, ends, on_hosts, thinned
from .processes import with_aliases

_MOST_HOPS = 40
_ENDS: dict[str | None, End] = {
    "service": "service",
    "static": "static",
    "nodata": "nxdomain",
    "nxdomain": "nxdomain",
    "servfail": "servfail",
    "refused": "servfail",
    "dropped": "timeout",
}


class Sender(NamedTuple):
    """Whoever sends a query, and from which network."""

    who: str
    node: Node
    on_pod_network: bool


class Tracer:
    def __init__(self, graph: AskGraph, cold: bool = False) -> None:
        """With `cold`, no pod runs yet."""
        self.graph, self.state, self.cold = graph, graph.state, cold
        self._known: dict[tuple[Query, bool], list[Path]] = {}
        self._on_cycle: dict[tuple[Query, bool], list[Path]] = {}  # these hold only until the way is left
        self._own_answers: dict[tuple[int, int, str, str, bool], list[Path]] = {}  # the same on every node
        self._way: dict[tuple[Query, bool], int] = {}
        self._heeds_askers = any(one.router.uses("acl") or one.router.uses("view") for one in self.state.servers)
        self._missed_ports = [
            [
                (target, service.source)
                for service in services_of(self.state, server)
                for protocol, target in unserved_ports(server, service)
                if protocol == "UDP"
            ]
            for server in self.state.servers
        ]
        self._earliest = _MOST_HOPS  # the first hop of the way that a query has come back to

    def arriving(self, sender: Sender, place: Place | None, address: str, port: int, asked: Query) -> list[Path]:
        """The paths of a query from where it arrives. `place` is the server that we know at that address."""
        address = canonical(address)
        is_nodes = bool(self.graph.owner(address)) or (is_local(address) and not sender.on_pod_network)
        holder = (
            "" if place or self.graph.network.serves_dns(address) else self.graph.hosted.by_address.get(address, "")
        )
        if is_nodes and port == 53 and not (place and place.kind == "pod"):
            holder = self.graph.hosted.on_node(address, place is not None, self.cold) or holder
        is_clusters = place.kind != "resolver" if place else self.graph.network.serves_dns(address)
        if self.cold and (holder or is_clusters):
            says = f"No pod runs yet, so nothing answers at {address}."
            return [ends("timeout", holder or "cluster DNS", says, cause=Cause("cold", address, holder=holder))]
        if holder:
            says = f"Its pods get what is sent to {address}, and we can't read what they do with it."
            return [ends("unknown", holder, says, cause=Cause("hosted", address, holder=holder))]
        if place:
            return self._from(asked._replace(place=place), sender.on_pod_network)
        return [self._elsewhere(sender, address, port, is_nodes)]

    def _elsewhere(self, sender: Sender, address: str, port: int, is_nodes: bool) -> Path:
        """Loopback on another port is a sidecar or a local proxy, which counts as an upstream."""
        server, network = with_port(address, port), self.graph.network
        if network.serves_dns(address):
            caches = [one for one in self.state.servers if one.program == "node-cache" and one.config_map]
            if self.state.facts.objects.live or (caches and address not in network.cluster_dns):
                return ends("timeout", server, "The cluster has no DNS server there.", cause=Cause("nobody", address))
            return ends("unknown", server, "We were shown no DNS server of the cluster there.")
        if is_nodes and port == 53:
            return ends("unknown", server, "It is a node's address, where no resolver that we can read listens.")
        is_judged = sender.on_pod_network and not (is_local(address) and port != 53)
        if reason := (why_unusable(address, network) if is_judged else "") or sender.node.probes.why_dead(
            address, port
        ):
            return ends("timeout", server, f"It {reason}.")
        return Path((), "upstream", (server,))

    def _from(self, query: Query, by_pod: bool) -> list[Path]:
        key, depth = (query, by_pod and self._heeds_askers), len(self._way)
        if key in self._way:
            self._earliest = min(self._earliest, self._way[key])
            return [ends("loop", self._title(query.place), "The query has been here before.")]
        if key in self._known or key in self._on_cycle:
            self._earliest = self._earliest if key in self._known else 0
            return self._known.get(key) or self._on_cycle[key]
        if depth >= _MOST_HOPS:
            self._earliest = 0
            return [ends("unknown", self._title(query.place), f"We follow a query for {_MOST_HOPS} hops at most.")]
        before, self._earliest, self._way[key] = self._earliest, _MOST_HOPS, depth
        follow = {"service": self._service, "pod": self._pod, "resolver": self._resolver}[query.place.kind]
        paths = thinned(follow(query, by_pod))
        del self._way[key]
        if self._earliest < depth:
            self._on_cycle[key] = paths
        else:
            self._known[key], self._earliest = paths, _MOST_HOPS
        self._earliest = min(before, self._earliest)
        if not self._way:
            self._on_cycle.clear()
        return paths

    def _title(self, place: Place) -> str:
        if place.kind == "resolver":
            return self.graph.resolver(place)["name"]
        return "the cluster DNS Service" if place.kind == "service" else str(self.state.servers[place.number].title)

    def _service(self, query: Query, by_pod: bool) -> Iterator[Path]:
        """CoreDNS's next pod may start on any node. One that can't start gets no queries while another can."""
        server = self.state.servers[query.place.number]
        number, port = query.place.number, server.router.main_port
        if missed := self._missed_ports[number]:
            target, source = missed[0]
            says = f"It hands the query to port {target} of the pods, where the Corefile has no block."
            yield ends("timeout", self._title(query.place), says, source, Cause("stopped", server=server))
            return
        paths = on_hosts(
            (path, hosts)
            for node, hosts in self.graph.alike
            if node.kubelet
            for path in self._from(Query(Place("pod", number, node.name, port), query.name, query.type), by_pod)
        )
        for path in [one for one in paths if len(one.steps) > 1 or one.cause.kind != "stopped"] or paths:
            where = "any node" if len(path.hosts) == len(self.state.nodes) else listing(path.hosts)
            step = Decision(self._title(query.place), f"It hands the query to a CoreDNS pod on {where}.")
            yield replace(path.after(step), hosts=())

    def _pod(self, query: Query, by_pod: bool) -> Iterator[Path]:
        process, node = self.graph.processes[query.place.number], self.graph.hosts[query.place.host]
        server = process.server
        if stopped := self._why_stopped(query.place, node):
            yield Path((stopped,), "timeout", causes=(Cause("stopped", server=server),))
            return
        client = self.graph.network.pod_subnets if by_pod else ()
        outcomes = process.outcomes(query.name, query.type, query.place.port, client)
        key = (query.place.number, query.place.port, query.name, query.type, by_pod)
        if key in self._own_answers:
            yield from self._own_answers[key]
            return
        paths = [path for outcome in outcomes for path in self._outcome(query, outcome)]
        paths = [replace(path, conditional=True) for path in paths] if len(outcomes) > 1 else paths
        if not any(lookup.attempts for outcome in outcomes for lookup in with_aliases(outcome)):
            self._own_answers[key] = paths
        yield from paths

    def _outcome(self, query: Query, outcome: Outcome) -> Iterator[Path]:
        server = self.state.servers[query.place.number]
        *_, last = lookups = list(with_aliases(outcome))
        steps = [
            Decision(str(server.title), step.says, line_in(server, step.file, step.line))  # type: ignore[arg-type]
            for step in (step for lookup in lookups for step in lookup.steps)
        ]
        for path in self._concluded(query, last, Cause("plugin", server=server, outcome=last)):
            aliased = path.aliased or len(lookups) > 1
            if (rule := outcome.astray) and path.end not in ("loop", "timeout", "servfail"):
                step = step_of(rule, RewriteDecision.ASTRAY)
                cause = Cause("plugin", server=server, outcome=replace(outcome, steps=(*outcome.steps, step)))
                told = Decision(str(server.title), step.says, line_in(server, step.file, step.line))  # type: ignore[arg-type]
                path = Path((*path.steps, told), "timeout", causes=(cause,))
            yield replace(
                path.after(*steps),
                aliased=aliased,
                target=outcome.target or path.target,
                programs=path.programs | {server.program},
            )

    def _why_stopped(self, place: Place, node: Node) -> Decision | None:
        process = self.graph.processes[place.number]
        server, path = process.server, node.kubelet.path if node.kubelet else ""
        for problem in process.start_errors:
            return Decision(
                str(server.title),
                message("coredns.cannot-start", problem=problem.says),  # type: ignore[arg-type]
                line_in(server, problem.file, problem.line),
            )
        if path and node.file(path).stops_pods:
            return Decision(
                str(server.title), f"Its pod can't start: the kubelet's file {node.file(path).error}.", path
            )
        if server.down and self.state.moment == "now":
            return Decision(str(server.title), f"No pod of it is ready: {server.down}.", str(server.workload.source))
        return None

    def _concluded(self, query: Query, outcome: Outcome, cause: Cause) -> Iterator[Path]:
        """An outside server is taken to answer. What follows `next` may get the query all the same."""
        for attempt in outcome.attempts:
            paths = self._forwarded(query, outcome, attempt)
            passed = [path for path in paths if _replies(path) <= attempt.passes_on]
            for path in (path for path in paths if path not in passed or path.end == "loop"):
                yield _sent_by(cause, path)
            if not (maybe := [path for path in paths if _replies(path) & attempt.passes_on]):
                return
            passed = passed or [path for path in maybe if path.cause.kind == "kept"]
        if outcome.attempts and passed and outcome.then:
            yield from (path.after(*passed[0].steps) for path in self._outcome(query, outcome.then))
        if not outcome.attempts:
            is_empty_anyway = outcome.end == "nodata" and self.state.facts.objects.live
            is_guess = outcome.end != "service" and outcome.steps[-1].assumes and not is_empty_anyway
            end = "unknown" if is_guess and outcome.plugin == "kubernetes" else _ENDS.get(outcome.end, "unknown")
            yield Path((), end, addresses=outcome.addresses, causes=(cause,))

    def _forwarded(self, query: Query, outcome: Outcome, attempt: Attempt) -> list[Path]:
        server, node = self.state.servers[query.place.number], self.graph.hosts[query.place.host]
        sender = Sender(str(server.title), node, not server.workload.host_network)
        hops = list(self.graph.forwarded(query, outcome, attempt.forward))
        choices = [self._hop(sender, hop, outcome.name, outcome.type, self._why_asked(server, hop)) for hop in hops]
        file = node.file(node.kubelet.path) if node.kubelet and node.kubelet.path else None
        for word, target in attempt.forward.targets.items():
            if target.kind == "name":
                choices.append(("", [Path((), "upstream", (word,))]))
            elif target.kind != "address" and target.host != ETC_RESOLV_CONF:
                choices.append(("", [ends("unknown", str(server.title), "We can't read the servers of one upstream.")]))
            elif target.kind == "file" and file and file.unread and not hops:
                choices.append(("", [ends("unknown", str(server.title), "The kubelet's file was not read.")]))
            elif target.kind == "file" and file and file.substitutes and not hops:
                choices.append(("the installer's fallback", [Path((), "upstream", file.substitutes)]))
        if not choices:
            says = "It has no upstream there, as the kubelet's file names no server."
            return [ends("timeout", str(server.title), says, cause=Cause("stopped", server=server))]
        return _chosen(str(server.title), choices, in_order=attempt.policy == "sequential")

    def _why_asked(self, server: DnsServer, hop: Hop) -> str:
        node = self.graph.hosts[hop.asker.place.host]
        if hop.origin == "file" and node.kubelet:
            return line_of_server(node, node.kubelet.path, hop.address)
        setting = f"dnsPolicy {server.workload.dns_policy}" if hop.origin == "policy" else hop.origin
        return f"{setting} in {server.workload.source}" if setting else ""

    def _resolver(self, query: Query, by_pod: bool) -> list[Path]:
        resolver, node = self.graph.resolver(query.place), self.graph.hosts[query.place.host]
        sender = Sender(resolver["name"], node, on_pod_network=False)
        reads_hosts = resolver["name"] != "unbound" and resolver in node.resolvers
        if reads_hosts and (listed := _in_hosts(node, query)):
            return [listed]
        if hops := self.graph.hops(query):
            if answer := answer_before_forwarding(resolver, hops[0].zone, query.name, query.type):
                return [answer]
            choices = [self._hop(sender, hop, query.name, query.type, hop.origin) for hop in hops]
            zone = [] if hops[0].zone == ROOT else [Decision(sender.who, f"It has servers for {hops[0].zone}.")]
            paths = [path.after(*zone) for path in _chosen(sender.who, choices, in_order=False)]
            return [one for path in paths for one in self._chased(query, path)] if sender.who == "unbound" else paths
        if local := longest_match(query.name, resolver["local_zones"]):
            return [local_answer(resolver, local, query.name, query.type)]
        if any(one["source"] == PROBED for one in resolver["upstreams"]):  # an outside server, for all other names
            return [Path((), "upstream", (resolver["listeners"][0]["address"],))]
        if resolver["recursive"]:
            return [ends("upstream", sender.who, "It resolves the name from the root servers.")]
        return [ends("servfail", sender.who, "It has no server for the name.", cause=Cause("kept"))]

    def _chased(self, query: Query, path: Path) -> list[Path]:
        """unbound drops the records that come with a CNAME, and looks its target up itself."""
        if not path.target or path.end in ("loop", "timeout"):
            return [path]
        step = Decision("unbound", f"It looks up {path.target} itself.")
        return [
            replace(one.after(*path.steps, step), aliased=True, programs=one.programs | path.programs)
            for one in self._from(query._replace(name=path.target), by_pod=False)
        ]

    def _hop(self, sender: Sender, hop: Hop, name: str, kind: str, source: str) -> tuple[str, list[Path]]:
        place = hop.target.place if hop.target else None
        paths = self.arriving(sender, place, hop.address, hop.port, Query(hop.asker.place, name, kind))
        step = sends(sender, hop.address, hop.port, place, source)
        return source, [path.after(step) if path.steps else path for path in paths]


def _sent_by(forward: Cause, path: Path) -> Path:
    """A forward is why a name leaves the cluster, be it for an outside server or for a node resolver's own reply."""
    if path.cause.kind == "kept":
        return replace(path, causes=(forward, *path.causes))
    return replace(path, causes=(forward,)) if (path.cause.kind, path.end) == ("other", "upstream") else path


def sends(sender: Sender, address: str, port: int, place: Place | None, source: str) -> Decision:
    where = f", on {place.host}" if place and place.host not in ("", sender.node.name) else ""
    own = ". In a pod, that is the pod itself" if sender.on_pod_network and is_local(address) else ""
    return Decision(sender.who, f"It asks {with_port(address, port)}{where}{own}.", source)


def line_in(server: DnsServer, file: str, line: int) -> str:
    whole = f"the Corefile in {server.source}"
    return f"line {line} of {whole if file == 'Corefile' else f'{file}, imported by {whole}'}" if line else whole


def line_of_server(node: Node, path: str, address: str) -> str:
    """A file that is only predicted or planned has no lines yet."""
    read = node.snapshot["files"].get(path)
    lines = read["text"].split("\n") if read else []
    wanted = f"nameserver {address}"
    return f"line {lines.index(wanted) + 1} of {path}" if wanted in lines else path or "the kubelet's empty resolvConf"


def _in_hosts(node: Node, query: Query) -> Path | None:
    """dnsmasq and systemd-resolved serve the node's hosts file, unless they are told not to."""
    hosts = node.snapshot["hosts"]
    addresses = of_type(hosts.get(query.name, ()), query.type)
    listed = (address for own in hosts.values() for address in own if parse_address(address))
    if addresses or (query.type == "PTR" and query.name in map(reverse_name, listed)):
        says = "It lists the name. We assume that the resolver serves this file, as it does by default."
        return replace(ends("static", "the node's hosts file", says, "/etc/hosts"), addresses=addresses)
    return None


def _replies(path: Path) -> set[str]:
    """What the server before it may get back, in the words of forward's `next`."""
    if path.end in ("nxdomain", "servfail") and path.cause.outcome and not path.aliased:
        return {str(path.cause.outcome.end).upper()}
    if path.end in ("nxdomain", "servfail") and path.cause.kind == "kept" and not path.aliased:
        return {"NXDOMAIN", "NODATA", "NOERROR"} if path.end == "nxdomain" else {"REFUSED", "SERVFAIL"}
    return (
        {"NOERROR"} if path.end in ("service", "static") else {"NOERROR", "NODATA", "NXDOMAIN", "SERVFAIL", "REFUSED"}
    )


def _chosen(who: str, choices: Sequence[tuple[str, list[Path]]], in_order: bool) -> list[Path]:
    """Each choice has its source and its paths. A server passes over upstreams that don't reply."""
    live = [(source, paths) for source, paths in choices if not all(map(_is_silent, paths))]
    taken = (live[:1] if in_order else live) or choices
    inner = [path for _, paths in taken for path in paths if path.steps]
    outside = [(source, path) for source, paths in taken for path in paths if not path.steps]
    if not outside:
        return inner
    servers = _unique(server for _, path in outside for server in path.servers)
    says = f"It asks the outside server{'s' if len(servers) > 1 else ''} {listing(servers)}."
    step = Decision(who, says, "; ".join(filter(None, _unique(source for source, _ in outside))))
    return [*inner, Path((step,), "upstream", servers)]


def _is_silent(path: Path) -> bool:
    return path.end == "timeout" and not (path.cause.outcome and path.cause.outcome.astray)


def _unique(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))
