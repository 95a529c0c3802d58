"""What real queries add to an explanation: each node's lookup, and the reply beside each predicted hop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..model.addresses import canonical
from ..model.cluster import Node
from ..model.hops import Hop, Origin, Send
from ..model.measurements import LOOKUP, Measurement, Server, probe_mode
from ..model.messages import Message, message
from ..model.names import zone_name
from ..probes.findings import described
from ..probes.hops import leaves_by_default
from ..trace.clients.wildcards import why_wildcard
from ..trace.paths import Path, by_host
from .measured import why_silent

_FAILURES = ("servfail", "refused", "timeout", "unreachable")
# What a real client can get at the end of each path. A server that gets no reply itself says SERVFAIL.
_FITS = {
    "service": ("answer",),
    "static": ("answer",),
    "upstream": ("answer", "nodata", "nxdomain"),
    "nxdomain": ("nodata", "nxdomain"),
    **dict.fromkeys(("servfail", "timeout", "loop"), _FAILURES),
}
_SENDERS = {
    "client": ("client", "node"),
    "coredns": ("dns-pod", "stand-in"),
    "node-cache": ("node-cache", "stand-in"),
    "resolver": ("node",),
}


class Reply(NamedTuple):
    server: str
    name: str
    status: str
    addresses: tuple[str, ...] = ()

    @property
    def told(self) -> Message:
        return message(f"lookups.{self.status}", server=self.server, name=self.name, addresses=self.addresses)


class Outcome(NamedTuple):
    replies: tuple[Reply, ...] = ()  # in the order of the queries
    result: Reply | None = None  # the one that the client goes by
    not_sent: Message | None = None  # why there is none


@dataclass(frozen=True)
class Probed:
    """What the same lookup gave on these nodes."""

    hosts: tuple[str, ...]
    outcome: Outcome
    as_predicted: bool | None  # None if nothing was sent, or nothing predicted


def outcome_of(measured: Measurement) -> Outcome:
    if not measured.lookup:
        return Outcome(not_sent=measured.why_not_run)
    steps = (*measured.lookup["steps"], measured.lookup["result"])
    *replies, result = (Reply(step["server"], step["name"], step["status"], tuple(step["addresses"])) for step in steps)
    return Outcome(tuple(replies), result)


def lookups(
    name: str, paths: Sequence[Path], nodes: Sequence[Node], measurements: Sequence[Measurement]
) -> list[Probed]:
    """For the nodes that the paths start from. Those with equal replies are one."""
    outcomes = {found.probe.sender.node: outcome_of(found) for found in measurements if found.probe.server == LOOKUP}
    starting, hosts = by_host(paths), dict[tuple[Outcome, bool | None], list[str]]()
    for node in (node for node in nodes if node.name in starting):
        outcome = outcomes.get(node.name) or Outcome(not_sent=_why_not_sent(node, starting[node.name], paths))
        hosts.setdefault((outcome, _as_predicted(name, outcome.result, starting[node.name])), []).append(node.name)
    return [Probed(tuple(own), *key) for key, own in hosts.items()]


def _why_not_sent(node: Node, own: Sequence[Path], paths: Sequence[Path]) -> Message:
    if not (node.read or node.shown):
        return message("not_run.no-node")
    if (node.read and "pods" not in node.snapshot) or probe_mode(node.variables) == "false":
        return why_silent(node)
    if any(path.end == "loop" for path in paths):
        return message("not_run.loops")
    if node.variables.boolean("noloop_air_gapped") and any(map(leaves_by_default, paths)):
        return message("not_run.air-gap")
    return message("not_run.no-client-pod" if any(path.sends for path in own) else "not_run.no-query")


def _as_predicted(name: str, reply: Reply | None, paths: Sequence[Path]) -> bool | None:
    if reply and any(_fits(name, reply, path) for path in paths):
        return True
    return False if reply and all(path.end != "unknown" for path in paths) else None


def _fits(name: str, reply: Reply, path: Path) -> bool:
    domain = reply.name.removeprefix(zone_name(name)).lstrip(".")
    if domain and path.end == "upstream" and not (path.aliased or why_wildcard(domain)):
        return False  # the search list caught it before it could leave as it is
    has_others = path.addresses and reply.addresses and set(path.addresses).isdisjoint(reply.addresses)
    return reply.status in _FITS.get(path.end, ()) and not has_others


def beside(hop: Hop, path: Path, measurements: Sequence[Measurement]) -> Iterator[Message]:
    """What each server that the hop sends to has said of the name. Senders that heard the same are one."""
    heard: dict[tuple[Server, str, tuple[str, ...]], list[Measurement]] = {}
    for found in (found for send in hop.sends for found in measurements if _tests(found, hop, send, path)):
        heard.setdefault((found.probe.server, found.status, tuple(found.answers)), []).append(found)
    for (server, status, addresses), own in sorted(heard.items()):
        reply = message(f"lookups.{status}", server=described(server), name=own[0].probe.name, addresses=addresses)
        lost, sent = sum(found.lost() for found in own), sum(found.sent() for found in own)
        values = {"ms": f"{max(found.ms for found in own):g}", "lost": str(lost), "sent": str(sent)}
        key = "lookups.hop-silent" if lost == sent else "lookups.hop-lossy" if lost else "lookups.hop"
        yield message(key, reply=reply, nodes=sorted({found.probe.sender.node for found in own}), **values)


def _tests(found: Measurement, hop: Hop, send: Send, path: Path) -> bool:
    probe = found.probe
    if not found.tallies or probe.purpose != "zone":
        return False
    if send.origin is Origin.SERVICE:
        return probe.server.hop == "dns-pod"
    is_from_its_node = hop.actor.kind in ("coredns", "resolver") or probe.sender.node in path.hosts
    is_its_sender = probe.sender.kind in _SENDERS.get(hop.actor.kind, ()) and is_from_its_node
    return is_its_sender and (probe.server.address, probe.server.port) == (canonical(send.address), send.port)
