"""The hosts plugin."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile

from .....module_utils.formats.corefile.parser import Directive
from .....module_utils.formats.corefile.routing import Block
from ....model.addresses import parse_address
from ....model.messages import Decision, message
from ....model.names import longest_match, zone_name
from .. import arguments, words
from ..arguments import Form
from ..facts import ClusterFacts
from ..outcomes import CommonDecision, End, Outcome, step_of
from ..plugin import Plugin
from ..problems import Problem, Source
from ..versions import Build, releases, table

_HOSTS_WILDCARDS = releases(">=1.14.5")
_HOSTS_MISS_IS_SERVFAIL = releases(">=1.6.1")
_IN_EVERY_POD = {"/etc/hosts": "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback", "/dev/null": ""}


class HostsDecision(Decision):
    LISTS_ADDRESS = "coredns.hosts-lists-address"
    LISTS_NAME = "coredns.hosts-lists-name"
    LACKS_TYPE = "coredns.hosts-lacks-type"


class Hosts:
    def __init__(self, directive: Directive, block: Block, cluster: ClusterFacts) -> None:
        self.directive, self.build = directive, cluster.build
        self.zones = words.zones_after(1, directive, block)
        self.falls_through = words.fallthrough(directive)
        self.flags = {option.name for option in words.options(directive)}
        self.path = words.path_of((directive.args or ["/etc/hosts"])[0], block)
        text = cluster.files.get(self.path, _IN_EVERY_POD.get(self.path))
        # k3s fills NodeHosts with the nodes. Of another file that wasn't read that can only be assumed.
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
            if "no_reverse" not in self.flags and not (name.startswith("*.") and self.build.does(_HOSTS_WILDCARDS))
        }

    def _table(self, lines: list[list[str]]) -> dict[str, list[str]]:
        table: dict[str, list[str]] = {}
        for address, *names in filter(None, lines):
            for name in map(zone_name, names):
                if parse_address(address) and longest_match(name, self.zones):
                    table.setdefault(name, []).append(address)
        return table

    def _addresses(self, name: str, record_type: str) -> tuple[str, ...]:
        wildcard = f"*.{name.partition('.')[2]}" if self.build.does(_HOSTS_WILDCARDS) else name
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
        end: End = "servfail" if self.build.does(_HOSTS_MISS_IS_SERVFAIL) else "nxdomain"
        return query.ends(end, step_of(source, CommonDecision.NO_FALLTHROUGH, self.assumes, reason=reason))


def entries(blocks: Iterable[Block], cluster: ClusterFacts) -> set[tuple[str, str]]:
    """Each name and address that is listed, inline or in a file."""
    lists = (Hosts(directive, block, cluster) for block in blocks for directive in block.named("hosts"))
    tables = (table for hosts in lists for table in hosts.tables)
    return {(name, address) for table in tables for name, addresses in table.items() for address in addresses}


def _after_fallthrough(hosts: Directive) -> list[Directive]:
    """Before fallthrough, what is no option is an entry. From there on, hosts takes only options."""
    return list(dropwhile(lambda line: line.name != "fallthrough", words.closed_options(hosts)))


def _late_entries(block: Block, build: Build) -> Iterator[Problem]:
    for hosts in block.named("hosts"):
        for line in _after_fallthrough(hosts):
            if parse_address(line.name):
                says = message("coredns-start.late-entry", name=line.name)
                yield Problem("bad-arguments", line, says, message("coredns-start.late-entry-fix"))


def _idle_entries(block: Block, cluster: ClusterFacts) -> Iterator[Problem]:
    for hosts in block.named("hosts"):
        zones = words.zones_after(1, hosts, block)
        path = words.path_of("".join(hosts.args[:1]), block)
        for entry in (line.partition("#")[0].split() for line in cluster.files.get(path, "").splitlines()):
            yield from _no_address(hosts, entry, path)
        for line in hosts.children:
            if line.name not in table(PLUGIN.options):
                yield from _no_address(line, [line.name, *line.args])
            names = [zone_name(name) for name in line.args if parse_address(line.name) and not words.is_open(name)]
            if names and not any(longest_match(name, zones) for name in names):
                says = message("coredns-idle.entry-outside-zones", name=names[0], zones=zones)
                fix = message("coredns-idle.entry-outside-zones-fix", name=names[0])
                yield Problem("outside-its-block", line, says, fix)
            elif names and all("*" in name for name in names) and not cluster.build.may(_HOSTS_WILDCARDS):
                says = message("coredns-idle.wildcard-entry", name=names[0], build=cluster.build.title)
                yield Problem("wildcard-zone", line, says, message("coredns-idle.wildcard-entry-fix"))


def _no_address(source: Source, entry: Sequence[str], path: str = "") -> Iterator[Problem]:
    if len(entry) > 1 and not parse_address(entry[0].partition("%")[0]) and not words.is_open(entry[0]):
        key = "coredns-idle.file-entry-without-address" if path else "coredns-idle.entry-without-address"
        says = message(key, entry=entry, path=path)
        addresses = [word for word in entry if parse_address(word)]
        turned = " ".join([*addresses[:1], *(word for word in entry if word not in addresses)])
        fix = (
            message("coredns-idle.turn-entry-fix", entry=turned)
            if addresses
            else message("coredns-idle.address-first-fix")
        )
        yield Problem("entry-without-address", source, says, fix)


def _example_names(block: Block) -> Iterator[str]:
    for hosts in block.named("hosts"):
        yield from [zone_name(line.args[0]) for line in hosts.children if line.args and parse_address(line.name)][:1]


PLUGIN = Plugin(
    "hosts",
    node_cache=">=1.17.0",
    options="fallthrough no_reverse>=1.4.0 reload>=1.4.0 ttl>=1.4.0 fallthrough_unsupported>=1.14.7",
    forms={"reload": arguments.TIME, "ttl": Form(r"\+?0*[1-9]\d*<MORE>", "coredns-start.takes-seconds")},
    once="",
    handlers=lambda block, cluster: [Hosts(block.named("hosts")[0], block, cluster)],
    option_lines=lambda hosts: [
        (line.name, line) for line in _after_fallthrough(hosts) if not parse_address(line.name)
    ],
    start_errors=_late_entries,
    idle_lines=_idle_entries,
    zones=partial(words.zones_after, 1),
    example_names=_example_names,
)
