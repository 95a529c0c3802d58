"""What every kind of policy is read into: whom it selects, and rules on peers, ports and names."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...model.cluster import Workload
from ...model.messages import Location, Value, message
from ...model.objects import KubeObject
from .ranges import Ranges, covers, without
from .selectors import PLACEHOLDER, Labels, Maybe, NotUnderstood, Selector, agreed, every, selects, some

Direction = Literal["egress", "ingress"]
DIRECTIONS: tuple[Direction, ...] = ("egress", "ingress")
_NONE = Labels({}, has_no_others=True)


def home_of(found: KubeObject) -> str:
    """Its namespace. Objects that leave that to Helm or Kustomize are taken to share one with their folder."""
    return found.given_namespace or f"{posixpath.dirname(found.path)}/"


def is_folder(home: str) -> bool:
    return home.endswith("/")


@dataclass(frozen=True, eq=False)
class Peer:
    """One end of a connection, after any Service's address is translated.

    local: an address that each node has for itself, as a node cache on the host's network does.
    """

    kind: Literal["pod", "node", "local", "api", "outside"]
    name: Value
    workload: Workload | None = None
    home: str = ""
    labels: Labels = _NONE
    namespace_labels: Labels = _NONE
    port_names: Mapping[tuple[str, str], int] | None = None  # by name and protocol; None if they were not read
    machines: tuple[tuple[str, ...], ...] = ()  # the addresses of each machine that it may be, where they are known
    somewhere_in: Ranges = ()  # else all that its address may be
    disguises: Ranges = ()  # further addresses that a policy may see, such as a node's end of a tunnel
    seen_by_address: Maybe = True  # Cilium knows pods and nodes by their identity alone
    services: tuple[str, ...] = ()  # those in front of it, as NAMESPACE/NAME
    folder: str = ""  # a second home, for a DNS server whose manifest has no namespace
    is_own_node: bool = False  # the node that the other end runs on


_ANY_SERVER = Peer("outside", "")
Matcher = Callable[[Peer], Maybe]


@dataclass(frozen=True)
class Pods:
    selector: Selector = ()
    namespaces: Selector = ()
    home: str = ""  # "" for any

    def __call__(self, peer: Peer) -> Maybe:
        if peer.kind != "pod":
            return False
        elsewhere = None if is_folder(self.home) or is_folder(peer.home) else False
        at_home = self.home in ("", peer.home, peer.folder) or elsewhere
        return every((at_home, selects(self.selector, peer.labels), selects(self.namespaces, peer.namespace_labels)))


class Block:
    def __init__(self, cidr: str, exceptions: list[str], field: str) -> None:
        self._known: dict[object, Maybe] = {}
        try:
            self._ranges = None if PLACEHOLDER.search(str([cidr, exceptions])) else without([cidr], exceptions)
        except ValueError:
            raise NotUnderstood(field, message("policies.bad-cidr")) from None

    def __call__(self, peer: Peer) -> Maybe:
        if peer.seen_by_address is False or self._ranges is None:
            return peer.seen_by_address and None
        if (key := (peer.machines, peer.somewhere_in, peer.disguises)) not in self._known:
            self._known[key] = _has(self._ranges, peer)
        return every((self._known[key], peer.seen_by_address))


def _has(block: Ranges, peer: Peer) -> Maybe:
    each = [some(covers(block, without([address])) for address in machine) for machine in peer.machines]
    found = agreed(each) if each else covers(block, peer.somewhere_in)
    return None if found is False and covers(block, peer.disguises) is not False else found


def anybody(peer: Peer) -> Maybe:
    return True


class Port(NamedTuple):
    protocol: str  # "" for any
    first: int = 0
    last: int = 65535
    name: str = ""

    def has(self, protocol: str, number: int, target: Peer) -> Maybe:
        if self.protocol not in ("", protocol):
            return False
        if not self.name:
            return self.first <= number <= self.last
        if PLACEHOLDER.search(self.name) or (target.kind == "pod" and target.port_names is None):
            return None
        return (target.port_names or {}).get((self.name, protocol)) == number


def read_port(protocol: str, port: str, end: str, field: str) -> Port:
    if protocol not in ("", "TCP", "UDP", "SCTP"):
        raise NotUnderstood(field, message("policies.unknown-value", value=protocol))
    if port in ("", "0"):
        return Port(protocol)
    if not port.isdecimal():
        return Port(protocol, name=port)
    if end and not end.isdecimal():
        raise NotUnderstood(field)
    return Port(protocol, int(port), max(int(port), int(end or 0)))


@dataclass(frozen=True, eq=False)
class Rule:
    direction: Direction
    field: str  # such as spec.egress[0]
    peers: tuple[Matcher, ...]
    ports: tuple[Port, ...]  # none for all
    denies: bool = False
    names: tuple[re.Pattern[str], ...] | None = None  # the only ones that may be asked for

    def has_port(self, protocol: str, number: int, target: Peer) -> Maybe:
        return not self.ports or some(port.has(protocol, number, target) for port in self.ports)

    def has_peer(self, peer: Peer) -> Maybe:
        return some(matches(peer) for matches in self.peers)


@dataclass(frozen=True, eq=False)
class Policy:
    object: KubeObject
    subjects: Pods
    isolates: Mapping[Direction, str]  # with the field that says so
    rules: tuple[Rule, ...]

    def restricts(self, direction: Direction) -> bool:
        """Whether it may keep DNS from some peer, whatever the other policies say."""
        own = [rule for rule in self.rules if rule.direction == direction]
        is_open = any(
            anybody in rule.peers and rule.has_port("UDP", 53, _ANY_SERVER) and not rule.names for rule in own
        )
        return any(rule.denies for rule in own) or (direction in self.isolates and not is_open)

    def at(self, field: str) -> Location:
        return Location(self.object.source, field=field)
