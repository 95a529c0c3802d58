"""Where a Corefile sends a name. Plugins run in CoreDNS's compiled order, not in the file's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...module_utils.dns.addresses import is_within
from ...module_utils.formats.corefile.parser import Corefile, Directive, Server
from ...module_utils.formats.corefile.words import Target, parse_key, parse_target, zones_of
from ...module_utils.paths import ETC_RESOLV_CONF
from .addresses import canonical, parse_address
from .names import ROOT, longest_match, specificity, zone_name
from .rewrites import Rewrite, read_rewrite

FORWARDERS = ("forward", "proxy", "fanout")
# Plugins that answer for their zones themselves, and how many arguments stand before the zones.
AUTHORITIES = {"template": 2, "hosts": 1, "k8s_external": 0, "kubernetes": 0, "file": 1, "auto": 0, "secondary": 0,
               "etcd": 0}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Forward:
    directive: Directive
    block: Server
    zones: tuple[str, ...]  # both its block's and its own
    excepted: tuple[str, ...]
    targets: dict[str, Target]  # by the word that names each

    @property
    def is_default(self) -> bool:
        return ROOT in self.zones

    @property
    def reads_resolv_conf(self) -> bool:
        return any(target.host == ETC_RESOLV_CONF for target in self.targets.values())

    def has_option(self, name: str) -> bool:
        return any(option.name == name for option in self.directive.children)

    def takes(self, name: str) -> bool:
        """Its block's zones don't count here, since a rewritten name may lie outside them."""
        return bool(longest_match(name, zones_of(self.directive.args[0]))) and not longest_match(name, self.excepted)


class Route(NamedTuple):
    name: str  # after any rewrite
    forwards: tuple[Forward, ...] = ()
    answered_by: str = ""  # the plugin, if it is not forwarded


class _Authority(NamedTuple):
    plugin: str
    zones: tuple[str, ...]
    falls_through: tuple[str, ...]


class Block:
    """One server block."""

    def __init__(self, server: Server, pillars: Mapping[str, str]) -> None:
        self.server = server
        self._pillars = pillars
        self.keys = [(zone, key.port) for key in map(parse_key, map(self._filled, server.keys)) for zone in key.zones]
        self.zones = tuple(dict.fromkeys(zone for zone, _ in self.keys))
        self.binds = tuple(canonical(self._filled(word)) for bind in self.named("bind") for word in bind.args)
        self.rewrites: list[Rewrite] = list(filter(None, map(read_rewrite, self.named("rewrite"))))
        self.forwards = [self._forward(found) for found in self.named(*FORWARDERS) if found.args]
        self.authorities = [self._authority(found) for plugin in AUTHORITIES for found in self.named(plugin)]
        self.hosts = {
            zone_name(name): entry.name
            for hosts in self.named("hosts")
            for entry in hosts.children
            if parse_address(entry.name)
            for name in entry.args
        }

    def named(self, *plugins: str) -> list[Directive]:
        return [directive for directive in self.server.directives if directive.name in plugins]

    def route(self, name: str) -> Route:
        for rewrite in self.rewrites:
            rewritten = rewrite.apply(name)
            name = rewritten or name
            if rewritten and rewrite.stops:
                break
        if name in self.hosts:
            return Route(name, answered_by="hosts")
        for authority in self.authorities:
            zone = longest_match(name, authority.zones)
            # `fallthrough` passes on NXDOMAIN only, and the cluster domain itself always exists.
            exists = authority.plugin == "kubernetes" and name in (zone, f"svc.{zone}", f"pod.{zone}")
            if zone and (exists or not longest_match(name, authority.falls_through)):
                return Route(name, answered_by=authority.plugin)
        forwards = []
        for forward in self.forwards:
            if forward.takes(name):
                forwards.append(forward)
                if not forward.has_option("next"):
                    break
        return Route(name, tuple(forwards))

    def _filled(self, word: str) -> str:
        for pillar, value in self._pillars.items():
            word = word.replace(pillar, value)
        return word

    def _forward(self, directive: Directive) -> Forward:
        zones = [
            max(own, mine, key=specificity)
            for own in zones_of(directive.args[0])
            for mine in self.zones
            if is_within(own, mine) or is_within(mine, own)
        ]
        excepted = _zones([word for option in directive.children if option.name == "except" for word in option.args])
        targets = {word: parse_target(self._filled(word)) for word in directive.args[1:]}
        return Forward(directive, self.server, tuple(dict.fromkeys(zones)), excepted, targets)

    def _authority(self, directive: Directive) -> _Authority:
        zones = _zones(directive.args[AUTHORITIES[directive.name] :]) or self.zones
        if directive.name == "template" and [word.upper() for word in directive.args[1:2]] != ["ANY"]:
            zones = ()  # other record types go on
        falls = [_zones(option.args) or (ROOT,) for option in directive.children if option.name == "fallthrough"]
        return _Authority(directive.name, zones, tuple(zone for listed in falls for zone in listed))


class Router:
    def __init__(self, corefile: Corefile, pillars: Mapping[str, str]) -> None:
        """`pillars` are the node cache's own placeholders, and what it puts in their place."""
        self.corefile = corefile
        self.blocks = [Block(server, pillars) for server in corefile.servers]
        self.forwards = [forward for block in self.blocks for forward in block.forwards]
        self.ports = frozenset(port for block in self.blocks for _, port in block.keys)
        self.binds = frozenset(address for block in self.blocks for address in block.binds)
        self._routes: dict[tuple[str, int], Route] = {}

    @property
    def main_port(self) -> int:
        """The port behind the Service's 53. Charts that run without privileges use another."""
        if 53 in self.ports:
            return 53
        serving = (port for block in self.blocks if block.named("kubernetes") for _, port in block.keys)
        return next(serving, min(self.ports, default=53))

    def block_for(self, name: str, port: int) -> Block | None:
        matches = [
            (zone, block) for block in self.blocks for zone, at in block.keys if at == port and is_within(name, zone)
        ]
        return max(matches, key=lambda match: specificity(match[0]))[1] if matches else None

    def route(self, name: str, port: int = 0) -> Route:
        if (name, port) not in self._routes:
            block = self.block_for(name, port or self.main_port)
            self._routes[name, port] = block.route(name) if block else Route(name)
        return self._routes[name, port]

    def listens(self, address: str, port: int) -> bool:
        return any(
            at == port and (not block.binds or not {address, "0.0.0.0", "::", "lo"}.isdisjoint(block.binds))
            for block in self.blocks
            for _, at in block.keys
        )

    def uses(self, plugin: str) -> bool:
        return any(block.named(plugin) for block in self.blocks)

    def zones(self) -> Iterator[str]:
        """Every zone at which its behaviour changes."""
        for block in self.blocks:
            yield from block.zones
            for forward in block.forwards:
                yield from forward.zones + forward.excepted
            for authority in block.authorities:
                yield from authority.zones + authority.falls_through
            for rewrite in block.rewrites:
                yield from rewrite.examples


def _zones(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(zone for word in words for zone in zones_of(word))
