"""A Corefile's server blocks and forwards. What CoreDNS does with a name is in the controller's trace/coredns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Iterable, Mapping

from ...dns.addresses import canonical, is_within, parse_address, zone_name
from ...paths import ETC_RESOLV_CONF
from .parser import Corefile, Directive, Server
from .words import Target, parse_key, parse_target, zones_of

FORWARDERS = ("fanout", "forward", "proxy", "grpc")  # in the order in which they run


@dataclass(frozen=True, eq=False)
class Forward:
    directive: Directive
    block: Server
    zone: str  # its own. Of a subnet that spans several reverse zones, CoreDNS takes only the first
    keys: tuple[tuple[str, int], ...]  # each zone that is both its block's and its own, with the port
    excepted: tuple[str, ...]
    targets: dict[str, Target]  # by the word that names each

    @cached_property
    def zones(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(zone for zone, _ in self.keys))

    @property
    def is_default(self) -> bool:
        return "." in self.zones

    @property
    def reads_resolv_conf(self) -> bool:
        return any(target.host == ETC_RESOLV_CONF for target in self.targets.values())

    def has_option(self, name: str) -> bool:
        return any(option.name == name for option in self.directive.children)


class Block:
    """One server block."""

    def __init__(self, server: Server, pillars: Mapping[str, str]) -> None:
        self.server = server
        self._pillars = pillars
        self.keys = [(zone, key.port) for key in map(parse_key, map(self._filled, server.keys)) for zone in key.zones]
        self.zones = tuple(dict.fromkeys(zone for zone, _ in self.keys))
        self.binds = tuple(canonical(self._filled(word)) for bind in self.named("bind") for word in bind.args)
        self.forwards = [self._forward(found) for plugin in FORWARDERS for found in self.named(plugin) if found.args]
        self.hosts = {
            zone_name(name): entry.name
            for hosts in self.named("hosts")
            for entry in hosts.children
            if parse_address(entry.name)
            for name in entry.args
        }

    def named(self, *plugins: str) -> list[Directive]:
        return [directive for directive in self.server.directives if directive.name in plugins]

    def zones_of(self, *plugins: str) -> tuple[str, ...]:
        """Those of plugins whose arguments are all zones."""
        return tuple(zone for directive in self.named(*plugins) for zone in zones_in(directive.args) or self.zones)

    def _filled(self, word: str) -> str:
        for pillar, value in self._pillars.items():
            word = word.replace(pillar, value)
        return word

    def _forward(self, directive: Directive) -> Forward:
        own = zones_of(directive.args[0])[0]
        keys = tuple(
            (own if is_within(own, zone) else zone, port)
            for zone, port in self.keys
            if is_within(own, zone) or is_within(zone, own)
        )
        excepted = zones_in([word for option in directive.children if option.name == "except" for word in option.args])
        targets = {word: parse_target(self._filled(word)) for word in directive.args[1:]}
        return Forward(directive, self.server, own, keys, excepted, targets)


class Router:
    def __init__(self, corefile: Corefile, pillars: Mapping[str, str]) -> None:
        """`pillars` are the node cache's own placeholders, and what it puts in their place."""
        self.corefile = corefile
        self.blocks = [Block(server, pillars) for server in corefile.servers]
        self.forwards = [forward for block in self.blocks for forward in block.forwards]
        self.ports = frozenset(port for block in self.blocks for _, port in block.keys)
        self.binds = frozenset(address for block in self.blocks for address in block.binds)
        self._by_key: dict[tuple[str, int], Block] = {}
        for block in sorted(self.blocks, key=lambda block: bool(block.named("view"))):
            for key in block.keys:
                self._by_key.setdefault(key, block)
        self._plugins = frozenset(line.name for block in self.blocks for line in block.server.directives)

    @cached_property
    def main_port(self) -> int:
        """The port behind the Service's 53. Charts that run without privileges use another."""
        if 53 in self.ports:
            return 53
        serving = (port for block in self.blocks if block.named("kubernetes") for _, port in block.keys)
        return next(serving, min(self.ports, default=53))

    def block_for(self, name: str, port: int) -> Block | None:
        """That for the longest zone. One without a view comes first."""
        labels = name.split(".")
        zones = [*(".".join(labels[start:]) for start in range(len(labels))), "."]
        return next((self._by_key[zone, port] for zone in zones if (zone, port) in self._by_key), None)

    def listens(self, address: str, port: int) -> bool:
        return any(
            at == port and (not block.binds or not {address, "0.0.0.0", "::", "lo"}.isdisjoint(block.binds))
            for block in self.blocks
            for _, at in block.keys
        )

    def uses(self, plugin: str) -> bool:
        return plugin in self._plugins


def zones_in(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(zone for word in words for zone in zones_of(word))
