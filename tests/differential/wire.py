"""What a running cluster does with queries. Nothing here reads a configuration or uses the collection's code.

Each server gets a fresh name of each kind, and every packet with that name is a hop from one server to another.
A cycle among the hops of one kind of name is a loop, if a query to CoreDNS or the node cache can get into it.
Three rounds make each server show all its upstreams: everything works; the outside refuses, so that dnsmasq and
unbound move on; each CoreDNS is left alone with closed ports, so that it walks its whole list. The first loop ends
the run.
"""

import contextlib
import graphlib
import itertools
import select
import socket
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import dns.message
import dns.rcode

from tests.differential import cluster as c
from tests.differential.capture import Capture, listening_sockets
from tests.differential.stage import SOURCE_PORTS, Server, Stage
from tests.lab.inside import inside
from tests.lab.tools import LabError

_CLIENT_PORT = 1053
# The fixed parts of a query, since dnspython would take most of the harness's time to build them.
_ONE_QUESTION, _A, _PTR = bytes.fromhex("0100 0001 0000 0000 0000"), b"\0\0\1\0\1", b"\0\0\14\0\1"
_RESOLVERS = tuple(SOURCE_PORTS)
_ROUND_SECONDS = 15  # longer than CoreDNS tries; reached only if a server stays silent
_QUIET_SECONDS = 1  # dnsmasq in strict order says nothing once its last upstream has refused
_MAX_PACKETS = 200_000
_RESOLVE_REPEATS = 4
_RANDOM_TRIES = 25
_MOST_RETRIES = 20  # a loop goes on to max_concurrent
_OWNERS = {
    address(index, version): f"{kind}{index}"
    for kind, address in (("node", c.node_address), ("pod", c.pod_address))
    for index in range(c.MAX_NODES)
    for version in (4, 6)
}


@dataclass
class Truth:
    loop: list[str] = field(default_factory=list)  # the servers of the first cycle
    zone: str = ""  # the kind of name that goes round
    unresolved: list[str] = field(default_factory=list)  # what a pod couldn't resolve; only tried without a loop


@dataclass
class _Trace:
    """One name on its way."""

    zone: str
    entered: dict[Server, int] = field(default_factory=dict)  # the port on which each server last got it
    hops: Counter = field(default_factory=Counter)
    reply: bytes = b""

    def origin(self, sender, destination):
        """A packet doesn't show which of CoreDNS's ports sent it. One that is sent again is first taken for a retry."""
        for (earlier, to), count in self.hops.items():
            if to == destination and earlier.startswith(f"{sender}:") and count <= _MOST_RETRIES:
                return earlier
        return f"{sender}:{self.entered[sender]}"

    @property
    def went_round(self):
        """A hop that repeats shows that a server has come to the end of its list."""
        return max(self.hops.values(), default=0) > 1


class _LoopSeen(Exception):
    pass


def observe(stage: Stage, cluster) -> Truth:
    """Examine the cluster that runs on the stage. This stops its daemons one by one."""
    with contextlib.closing(_Watch(stage, cluster)) as watch, contextlib.suppress(_LoopSeen):
        watch.ask_each(stage.running("coredns", "node-cache", *_RESOLVERS))
        watch.resolve_as_pods()
        if stage.running(*_RESOLVERS):
            stage.make_outside_refuse()
            watch.ask_each(stage.running(*_RESOLVERS))
        cached = bool(stage.running("node-cache"))
        stage.stop("outside", "node-cache", *_RESOLVERS)
        watch.ask_each(stage.running("coredns"), alone=True)
        stage.stop("coredns")
        if cached:
            watch.ask_each(stage.start_caches(len(cluster["nodes"])), alone=True)
    return watch.truth


class _Watch:
    def __init__(self, stage, cluster):
        self.truth = Truth()
        self._cluster = cluster
        self._pods = stage.running("coredns")
        self._caches = stage.running("node-cache")
        self._servers = {}
        self._learn(stage.running("coredns", "node-cache", *_RESOLVERS))
        places = list({server.place.name: server.place for server in stage.running()}.values())
        self._capture = Capture(places)
        self._clients = {place.name: _client(place) for place in places}
        self._traces = {}
        self._unanswered = {}
        self._graphs = defaultdict(lambda: defaultdict(set))
        self._over_tcp = set()
        self._numbers = itertools.count(1)
        self._packets = 0
        self._last_hop = 0.0

    def close(self):
        self._capture.close()
        for client in self._clients.values():
            client.close()

    def ask_each(self, servers, alone=False):
        """Send one name of each kind to each port of each server, and follow them."""
        self._learn(servers)
        zones = ["example.org", *c.ZONES, f"default.svc.{c.domain(self._cluster)}", *c.REVERSE_ZONES]
        questions = [
            (server.place, address, port, zone)
            for server in servers
            for port, address in {port: address for address, port in sorted(server.sockets)}.items()
            for zone in zones
            # A refused connection shows no name. Such a forward is generated with one upstream, seen by now.
            if not (alone and (str(server), zone) in self._over_tcp)
        ]
        if alone:
            self._walk_lists(questions)
            return
        traces = [self._ask(*question) for question in questions]
        self._last_hop = time.monotonic()
        self._follow(lambda: all(trace.reply for trace in traces) or self._is_quiet())

    def _is_quiet(self):
        self._note_queries()
        silent = time.monotonic() > self._last_hop + _QUIET_SECONDS
        return silent and not any(server.wants_to_run for server in self._servers.values())

    def _walk_lists(self, questions):
        """Once CoreDNS has marked all its upstreams as down, it tries just one, at random: then ask again."""
        for _ in range(_RANDOM_TRIES):
            traces = [self._ask(*question) for question in questions]
            self._follow(lambda traces=traces: all(trace.reply or trace.went_round for trace in traces))
            questions = [
                one for one, t in zip(questions, traces, strict=True) if t.reply and t.hops and not t.went_round
            ]
            if not questions:
                return

    def resolve_as_pods(self):
        """Ask from each pod's network what its resolv.conf would name: the cluster DNS, and the node cache."""
        addresses = [c.CLUSTER_DNS[version] for version in c.versions(self._cluster)]
        inside_name = f"kubernetes.default.svc.{c.domain(self._cluster)}"
        for pod, address in itertools.product(self._pods, addresses + [c.NODE_CACHE] * bool(self._caches)):
            asked = [(self._send(pod.place, address, 53, inside_name, _Trace("")), inside_name, c.API_SERVICE[4])]
            for _ in range(_RESOLVE_REPEATS):
                asked.append((self._ask(pod.place, address, 53, "example.org"), "an outside name", c.OUTSIDE_ANSWER))
            self._follow(lambda asked=asked: all(trace.reply for trace, _, _ in asked))
            for trace, name, expected in asked:
                reply = dns.message.from_wire(trace.reply) if trace.reply else None
                if not reply or expected not in [str(record) for rrset in reply.answer for record in rrset]:
                    got = dns.rcode.to_text(reply.rcode()) if reply else "no reply"
                    self.truth.unresolved.append(f"{pod.place.name} asked {address} for {name}: {got}")
            if self.truth.unresolved:
                return

    def _learn(self, servers):
        for server in servers:
            server.sockets = server.sockets or listening_sockets(server.daemon)
            if not server.sockets:
                raise LabError(f"{server} listens nowhere: {server.daemon.log[-500:]}")
            self._servers[server.place.name, server.program] = server

    def _ask(self, place, address, port, zone):
        high, low = divmod(next(self._numbers), 200)
        unique = f"{low + 20}.{high + 20}"
        name = {"in-addr.arpa": f"{unique}.7.7.{zone}", "96.10.in-addr.arpa": f"{unique}.{zone}"}.get(zone)
        name = name or f"q{high}-{low}.{zone}"
        self._traces[name] = _Trace(zone)
        return self._send(place, address, port, name, self._traces[name])

    def _send(self, place, address, port, name, trace):
        query_id = next(self._numbers).to_bytes(2, "big")
        labels = b"".join(bytes([len(label)]) + label for label in name.encode().split(b"."))
        query = query_id + _ONE_QUESTION + labels + (_PTR if name.endswith(".arpa") else _A)
        self._unanswered[query_id] = trace
        address = "127.0.0.1" if address == "*" else address
        self._clients[place.name].sendto(query, (address if ":" in address else f"::ffff:{address}", port))
        return trace

    def _follow(self, done):
        deadline = time.monotonic() + _ROUND_SECONDS
        while True:
            last = done() or time.monotonic() > deadline
            self._note_queries()
            if last:
                return
            ready, _, _ = select.select([*self._clients.values(), *self._capture.sockets], [], [], 0.05)
            for client in set(ready) & set(self._clients.values()):
                with contextlib.suppress(BlockingIOError):
                    while reply := client.recv(4096, socket.MSG_DONTWAIT):
                        self._unanswered.pop(reply[:2], _Trace("")).reply = reply

    def _note_queries(self):
        for query in self._capture.read():
            self._packets += 1
            if self._packets > _MAX_PACKETS:
                raise LabError(f"more than {_MAX_PACKETS} queries were seen, and no cycle")
            if trace := self._traces.get(query.name):
                self._last_hop = time.monotonic()
                self._note_hop(trace, query)

    def _note_hop(self, trace, query):
        sender, receiver = self._sender(trace, query), self._receiver(query)
        address, port = query.destination
        if sender in trace.entered:
            origin = trace.origin(sender, query.destination)
            trace.hops[origin, query.destination] += 1
            if query.tcp and len(trace.entered) == 1:  # it was asked over UDP, so it forces TCP
                self._over_tcp.add((str(sender), trace.zone))
            # kube-proxy may hand a query for the Service to any pod.
            receivers = self._pods if address in c.CLUSTER_DNS.values() else [receiver] if receiver else []
            self._add_edges(trace.zone, origin, {f"{server}:{port}" for server in receivers})
        if receiver:
            trace.entered[receiver] = port

    def _sender(self, trace, query):
        address, port = query.source
        place = _OWNERS.get(address, query.place.name)  # any other source address is local
        if port == _CLIENT_PORT:
            return None
        for program, ports in SOURCE_PORTS.items():
            if port in ports:
                return self._servers.get((place, program))
        sender = self._servers.get((place, "coredns")) or self._servers.get((place, "node-cache"))
        # Over TCP all daemons use the kernel's ports. The others show the same hops over UDP.
        others = [server for server in trace.entered if server.place.name == place and server is not sender]
        return None if query.tcp and others else sender

    def _receiver(self, query):
        here = [server for server in self._servers.values() if server.place is query.place]
        for wanted in (query.destination, ("*", query.destination[1])):
            for server in here:
                if wanted in server.sockets:
                    return server
        return None

    def _add_edges(self, zone, origin, targets):
        topology = self._graphs[zone]
        if targets <= topology[origin]:
            return
        topology[origin] |= targets
        reached = [vertex for vertex in topology if vertex.startswith(("coredns@", "node-cache@"))]
        for vertex in reached:
            reached += sorted(topology.get(vertex, set()).difference(reached))
        try:
            graphlib.TopologicalSorter({vertex: topology.get(vertex, ()) for vertex in reached}).prepare()
        except graphlib.CycleError as error:
            self.truth = Truth(error.args[1][::-1], zone)
            raise _LoopSeen from None


def _client(place):
    with inside(place):
        client = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)
    client.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    client.bind(("::", _CLIENT_PORT))
    return client
