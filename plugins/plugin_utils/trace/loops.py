"""The loops among the paths from each DNS pod."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, cast

from ..model.cluster import Node
from ..model.hops import Query, Send
from .clients.client import asking
from .paths import Path
from .topology import Topology
from .trace import trace


class Loop(NamedTuple):
    path: Path
    sends: list[Send]  # from a DNS pod, to the query that came round again
    lead_in: int  # how many of them only lead to the cycle, which then passes no DNS pod

    @property
    def first(self) -> Query:
        return sender_of(self.sends[0])


@lru_cache(maxsize=4)
def loops(topology: Topology) -> list[Loop]:
    """The plainest name comes first, CoreDNS before the node cache, and a short loop before a long one."""
    clients = [
        asking(server, port, node.name)
        for number, server in enumerate(topology.state.servers)
        for node, _ in topology.alike
        if node.kubelet and _may_be_asked_again(topology, number, node)
        for port in sorted(server.router.ports)
    ]
    return [
        loop
        for record_type in topology.types
        for name in (topology.names if clients else ())
        for client in clients
        for path in sorted(
            trace(topology, client, name, record_type, once_started=True), key=lambda path: len(path.hops)
        )
        if path.end == "loop"
        for loop in _loop_on(topology, path)
    ]


def sender_of(send: Send) -> Query:
    return cast(Query, send.sender)  # these paths start at a DNS pod, so none has a client's hop


def _may_be_asked_again(topology: Topology, number: int, node: Node) -> bool:
    """Most pods forward only to the outside. A loop through the node cache's hop to CoreDNS is met from CoreDNS."""
    places = (
        topology.forwarded_to(word, address, port, node, number)
        for forward in topology.state.servers[number].router.forwards
        for word, address, port, _ in topology.endpoints(forward, number, node)
    )
    return any(place and (place.kind != "service" or place.number == number) for place in places)


def _loop_on(topology: Topology, path: Path) -> Iterator[Loop]:
    """Nothing for a path that only leads to another DNS pod's loop, as that pod's own paths show it."""
    chain: list[Send] = []
    for send in reversed(path.sends):  # without those that were answered on the way
        if not chain or send.target == chain[0].sender:
            chain.insert(0, send)
    closes = next((number for number, send in enumerate(chain) if send.sender == chain[-1].target), len(chain))
    pods = [number for number, send in enumerate(chain) if sender_of(send).place.kind == "pod"]
    on_cycle = [number for number in pods if number >= closes]
    if not on_cycle:
        yield Loop(path, chain[pods[-1] :], closes - pods[-1])
    elif closes == 0 or not _is_traced_itself(topology, sender_of(chain[on_cycle[0]])):
        yield Loop(path, chain[on_cycle[0] :] + chain[closes : on_cycle[0]], 0)


def _is_traced_itself(topology: Topology, query: Query) -> bool:
    is_sample = query.name in topology.names and query.type in topology.types
    return is_sample and not query.from_pod and topology.stand_ins[query.place.host].name == query.place.host
