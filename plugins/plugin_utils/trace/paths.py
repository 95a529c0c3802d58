"""The way of one query, hop by hop, and how it ends."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from ..model.cluster import DnsServer
from ..model.findings import Decision
from .coredns.outcomes import Outcome

End = Literal["service", "static", "upstream", "nxdomain", "servfail", "timeout", "loop", "unknown"]
ANSWERED: frozenset[End] = frozenset(("service", "static", "upstream"))
# Of the paths that leave one server, this many are kept for each end.
MOST_PATHS = 16


class Cause(NamedTuple):
    """What ended a path, for the checks.

    plugin: a DNS server's own reply, or its forward to the outside. stopped: a DNS server that has no working pod.
    cold: an address that only pods serve, before any runs. hosted: such an address, with a server that we can't read.
    nobody: an address that the kubelet takes for cluster DNS, and isn't. kept: a node resolver's own reply.
    other: all that the steps tell well enough.
    """

    kind: Literal["plugin", "stopped", "cold", "hosted", "nobody", "kept", "other"]
    address: str = ""
    server: DnsServer | None = None
    outcome: Outcome | None = None
    holder: str = ""  # the Service or workload that has the address, if it is not the cluster's DNS


@dataclass(frozen=True)
class Path:
    steps: tuple[Decision, ...]
    end: End
    servers: tuple[str, ...] = ()  # the outside ones that get the query
    addresses: tuple[str, ...] = ()  # those in the answer, where they are known
    conditional: bool = False  # a view or an acl keeps it for some askers
    aliased: bool = False  # a CNAME of the cluster's leads to its end
    target: str = field(default="", compare=False)  # that of the first such CNAME
    programs: frozenset[str] = frozenset()  # the cluster's DNS servers that it passes
    causes: tuple[Cause, ...] = field(default=(Cause("other"),), compare=False)  # the last one ended it
    hosts: tuple[str, ...] = field(default=(), compare=False)  # the askers' nodes

    @property
    def cause(self) -> Cause:
        return self.causes[-1]

    def on(self, hosts: Collection[str]) -> Path:
        return replace(self, hosts=tuple(host for host in self.hosts if host in hosts))

    def after(self, *steps: Decision) -> Path:
        return replace(self, steps=(*steps, *self.steps)) if steps else self


def ends(end: End, who: str, says: str, source: str = "", cause: Cause | None = None) -> Path:
    return Path((Decision(who, says, source),), end, causes=(cause or Cause("other"),))


def merged(paths: Iterable[Path]) -> list[Path]:
    """Equal paths are one, with the hosts of all."""
    return on_hosts((path, path.hosts) for path in paths)


def on_hosts(pairs: Iterable[tuple[Path, Iterable[str]]]) -> list[Path]:
    """Each distinct path, with all the hosts that come with it."""
    hosts: dict[Path, list[str]] = {}
    for path, more in pairs:
        hosts.setdefault(path, []).extend(more)
    return [replace(path, hosts=tuple(sorted(set(own)))) for path, own in hosts.items()]


def thinned(paths: Iterable[Path]) -> list[Path]:
    """No end is lost."""
    by_end: dict[End, list[Path]] = {}
    for path in dict.fromkeys(paths):
        by_end.setdefault(path.end, []).append(path)
    return [path for same in by_end.values() for path in same[:MOST_PATHS]]
