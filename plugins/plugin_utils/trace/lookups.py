"""A real lookup, sent from a node as the asker's resolver library would send it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...module_utils.dns.client import ProbeResult
from ...module_utils.dns.wire import Question
from ..model.addresses import is_local, parse_address
from ..model.cluster import Node, State
from ..model.findings import listing
from ..model.names import zone_name
from .clients.client import Client
from .clients.library import candidates

Ask = Callable[[list[str], list[Question]], list[ProbeResult]]
_FINAL = ("answer", "nodata", "nxdomain")  # after any other status, the next server is asked
_SILENT = ("timeout", "unreachable")
_TOLD = {
    "nodata": "says that {name} has no address",
    "nxdomain": "says that there is no {name}",
    "servfail": "fails on {name} (SERVFAIL)",
    "refused": "refuses {name}",
    "timeout": "gives no reply for {name}",
    "unreachable": "can't be reached",
}


class NotSent(Exception):
    """The node could not send a query. The message says why."""


class Reply(NamedTuple):
    server: str
    name: str
    status: str  # as the module dns_probe has it
    addresses: tuple[str, ...] = ()

    @property
    def told(self) -> str:
        if self.status == "answer":
            return f"{self.server} answers {self.name} with {listing(self.addresses)}"
        return f"{self.server} {_TOLD.get(self.status, 'gives a broken reply for {name}').format(name=self.name)}"


@dataclass(frozen=True)
class Outcome:
    replies: tuple[Reply, ...] = ()  # in the order of the queries
    result: Reply | None = None  # the one that the asker goes by
    not_sent: str = ""  # why there is none

    @property
    def resolves(self) -> bool:
        return bool(self.result and self.result.status == "answer")


@dataclass(frozen=True)
class Lookup:
    name: str
    servers: tuple[str, ...]
    candidates: tuple[str, ...]
    types: tuple[str, ...]
    obstacle: str = ""  # why the node sends nothing

    def send(self, ask: Ask) -> Outcome:
        """One query after the other, so that no server sees a name that the asker would not have sent it."""
        if self.obstacle:
            return Outcome(not_sent=self.obstacle)
        replies: list[Reply] = []
        try:
            for name in self.candidates:
                replies += (own := self._in_turn(ask, name))
                if own[-1].status == "answer" or all(reply.status in _SILENT for reply in own):
                    return Outcome(tuple(replies), own[-1])
        except NotSent as error:
            return Outcome(tuple(replies), not_sent=str(error))
        return Outcome(tuple(replies), {reply.name: reply for reply in replies}.get(self.name, replies[-1]))

    def _in_turn(self, ask: Ask, name: str) -> list[Reply]:
        replies = []
        for server in self.servers:
            replies.append(_best(server, name, ask([server], [Question(name, kind) for kind in self.types])))
            if replies[-1].status in _FINAL:
                break
        return replies


def lookup_for(state: State, asker: Client, node: Node, name: str) -> Lookup:
    conf, workload = asker.resolv_conf(node, state), asker.workload
    servers = [server for server in conf.nameservers or ("127.0.0.1",) if parse_address(server)]
    if workload and not workload.host_network:
        servers = [server for server in servers if not is_local(server)]
    names = tuple(candidates(name, conf))
    obstacles = {
        "no node was read": not node.read,
        "the node is a folder (noloop_root)": node.variables.has("noloop_root"),
        "hostAliases answer before any query": workload and workload.alias(zone_name(name)),
        "the hosts file answers before any query": asker.reads_hosts_file and zone_name(name) in node.snapshot["hosts"],
        "the asker has no server that a node can reach": not servers,
        "the name is too long": not names,
    }
    types = tuple({4: "A", 6: "AAAA"}[family] for family in state.facts.network.families)
    obstacle = next((why for why, holds in obstacles.items() if holds), "")
    return Lookup(zone_name(name), tuple(servers), names, types, obstacle)


def _best(server: str, name: str, results: Sequence[ProbeResult]) -> Reply:
    """An address of either family will do."""
    addresses = tuple(address for result in results for address in result["answers"])
    return Reply(server, name, "answer" if addresses else results[0]["status"], addresses)
