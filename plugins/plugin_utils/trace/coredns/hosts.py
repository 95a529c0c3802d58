"""The hosts plugin."""

import posixpath
from collections.abc import Iterator

from ....module_utils.formats.corefile.parser import Directive
from ...model.addresses import parse_address
from ...model.messages import Decision, message
from ...model.names import longest_match, zone_name
from ...model.routing import Block, zones_in
from . import words
from .facts import ClusterFacts
from .outcomes import CommonDecision, End, Outcome, step_of

_POD_HOSTS = "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback"


class HostsDecision(Decision):
    LISTS_ADDRESS = "coredns.hosts-lists-address"
    LISTS_NAME = "coredns.hosts-lists-name"
    LACKS_TYPE = "coredns.hosts-lacks-type"


class Hosts:
    def __init__(self, directive: Directive, block: Block, cluster: ClusterFacts) -> None:
        self.directive, self.build = directive, cluster.build
        self.zones = zones_in(directive.args[1:]) or block.zones
        self.falls_through = words.fallthrough(directive)
        self.flags = {option.name for option in words.options(directive)}
        self.path = words.path_of((directive.args or ["/etc/hosts"])[0], block)
        text = cluster.files.get(self.path, _POD_HOSTS if self.path == "/etc/hosts" else None)
        # k3s fills NodeHosts with the nodes. Of another file that wasn't read we can only assume so.
        self.assumes = self.path if text is None and posixpath.basename(self.path) != "NodeHosts" else ""
        lines = [line.partition("#")[0].split() for line in (text or "").splitlines()]
        if text is None:
            lines = [[address, name] for name, addresses in cluster.nodes.items() for address in addresses]
        self.tables = [self._table(lines), self._table([[line.name, *line.args] for line in directive.children])]
        self.reverse_names = {
            words.reverse_name(address)
            for table in self.tables
            for name, addresses in table.items()
            for address in addresses
            if "no_reverse" not in self.flags and not (name.startswith("*.") and self.build.does("hosts-wildcards"))
        }

    def _table(self, lines: list[list[str]]) -> dict[str, list[str]]:
        table: dict[str, list[str]] = {}
        for address, *names in filter(None, lines):
            for name in map(zone_name, names):
                if parse_address(address) and longest_match(name, self.zones):
                    table.setdefault(name, []).append(address)
        return table

    def _addresses(self, name: str, record_type: str) -> tuple[str, ...]:
        wildcard = f"*.{name.partition('.')[2]}" if self.build.does("hosts-wildcards") else name
        return tuple(
            address
            for table in self.tables
            for address in words.of_type(table.get(name, ()), record_type)
            or words.of_type(table.get(wildcard, ()), record_type)
        )

    def __call__(self, query: Outcome) -> Iterator[Outcome]:
        if query.type == "PTR" and query.name in self.reverse_names:
            yield query.ends("static", step_of(self.directive, HostsDecision.LISTS_ADDRESS))
        elif query.type == "PTR" or not longest_match(query.name, self.zones):
            yield query
        else:
            yield self._looked_up(query)

    def _looked_up(self, query: Outcome) -> Outcome:
        source, falls = self.directive, longest_match(query.name, self.falls_through)
        if addresses := self._addresses(query.name, query.type):
            return query.ends("static", step_of(source, HostsDecision.LISTS_NAME, addresses=addresses), addresses)
        if falls and "fallthrough_unsupported" in self.flags and query.type not in ("A", "AAAA"):
            reason = message("coredns.hosts-unsupported", type=query.type)
            return query.after(step_of(source, CommonDecision.FALLS_THROUGH, reason=reason))
        if self._addresses(query.name, "A") or self._addresses(query.name, "AAAA"):
            return query.ends("nodata", step_of(source, HostsDecision.LACKS_TYPE, type=query.type))
        reason = message("coredns.hosts-unread", path=self.path) if self.assumes else message("coredns.hosts-lacks")
        if falls:
            return query.after(step_of(source, CommonDecision.FALLS_THROUGH, self.assumes, reason=reason))
        end: End = "servfail" if self.build.does("hosts-miss-is-servfail") else "nxdomain"
        return query.ends(end, step_of(source, CommonDecision.NO_FALLTHROUGH, self.assumes, reason=reason))
