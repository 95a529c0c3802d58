"""unbound: its configuration, and the leases that resolvconf hands it at run time."""

from __future__ import annotations

import os
import posixpath
import re
from typing import Iterator, NamedTuple

from ...dns.addresses import (
    Upstream,
    for_zone,
    is_address,
    is_loopback,
    parse_address,
    port_number,
    route,
    upstream,
    zone_name,
)
from ...formats import env_file
from .. import sockets
from ..reader import NodeReader
from ..snapshot import Listener, LocalZone, Record, Resolver, Socket
from . import resolvconf
from .found import MAX_LOCAL_ZONES, PRIVATE_REVERSE_ZONES, Found, address_record, listeners, local_zone, resolver

_CONFIG = "/etc/unbound/unbound.conf"
_HOOK = "/etc/resolvconf/update.d/unbound"
_TOKEN = re.compile(r"""#.*|"([^"\n]*)"|'([^'\n]*)'|(?![0-9a-f]+:)([a-z][a-z0-9-]*):|([^\s"']+)""")
_CLAUSES = ("server", "forward-zone", "stub-zone", "auth-zone", "view", "rpz", "remote-control", "python", "cachedb")
_SPECIAL_ZONES = ("localhost", "127.in-addr.arpa", "home.arpa", "onion", "test", "invalid")
_LAN_ZONES = (
    *PRIVATE_REVERSE_ZONES,
    *(f"{second}.100.in-addr.arpa" for second in range(64, 128)),
    *(f"{network}.in-addr.arpa" for network in ("0", "2.0.192", "100.51.198", "113.0.203")),
    "8.b.d.0.1.0.0.2.ip6.arpa",
)
_PASSING = ("transparent", "typetransparent", "always_transparent", "inform", "block_a", "noview")
_REPLIES = {
    **dict.fromkeys(("static", "redirect", "inform_redirect", "always_nxdomain", "always_nodata"), "nxdomain"),
    **dict.fromkeys(("refuse", "always_refuse"), "servfail"),
    **dict.fromkeys(("deny", "inform_deny", "always_deny"), "timeout"),
}
_RECORD = re.compile(r"\s*(\S+)(?:\s+(?:\d\w*|IN))*\s+(\S+)\s*(\S*)", re.IGNORECASE)


class _Setting(NamedTuple):
    key: str
    values: list[str]
    source: str


class _Clause(NamedTuple):
    kind: str
    settings: list[_Setting]

    def named(self, *keys: str) -> list[_Setting]:
        return [setting for setting in self.settings if setting.key in keys and setting.values]

    def last(self, *keys: str) -> str:
        return next((setting.values[0] for setting in reversed(self.named(*keys))), "")


def read(reader: NodeReader) -> Found:
    commands = [" ".join(process.arguments()) for process in reader.running("unbound")] or [""]
    paths = [[_CONFIG, *re.findall(r" -[dpv]*c ?(\S+)", command)][-1] for command in commands]
    daemons = [_daemon(reader, path) for path in dict.fromkeys(paths)]
    return Found(resolvers=[own for own, _ in daemons], sockets=[socket for _, held in daemons for socket in held])


def _settings(reader: NodeReader, path: str, seen: set[str], depth: int = 0) -> Iterator[_Setting]:
    found = [_Setting("", [], path)]
    if reader.may_include(path, seen, depth):
        for token in _TOKEN.finditer(reader.text(path)):
            if token[3]:
                found.append(_Setting(token[3], [], path))
            elif token.lastindex:
                found[-1].values.append(token[token.lastindex])
    for setting in found:
        if setting.key in ("include", "include-toplevel") and setting.values:
            for included in reader.glob(posixpath.join(posixpath.dirname(_CONFIG), setting.values[0])):
                yield from _settings(reader, included, seen, depth + 1)
        else:
            yield setting


def _daemon(reader: NodeReader, path: str) -> tuple[Resolver, list[Socket]]:
    """By default it shares its ports with any other program of root's that is willing to, as CoreDNS is."""
    server = _Clause("server", [])
    clauses = [server]
    for setting in _settings(reader, path, set()):
        if setting.key in _CLAUSES:
            clauses.append(server if setting.key == "server" else _Clause(setting.key, []))
        else:
            clauses[-1].settings.append(setting)
    zones = [clause for clause in clauses if clause.kind in ("forward-zone", "stub-zone")]
    servers = [each for clause in zones for each in _servers(clause, server)]
    if not route(servers, "."):
        servers += _leases(reader)
    first = any(zone_name(clause.last("name")) == "." and clause.last("forward-first") == "yes" for clause in zones)
    recursive = first or not route(servers, ".")
    named = {each["zone"] for each in servers}
    if server.last("do-not-query-localhost") != "no":
        servers = [each for each in servers if not is_loopback(each["address"])]
    dead_ends = sorted(named - {each["zone"] for each in servers} - {"."})
    servers, blocked = _apply_local_zones(server, servers)
    varies = any(clause.kind in ("view", "rpz") for clause in clauses) or server.named(
        "define-tag", "local-zone-override"
    )
    data = {} if varies else _local_data(server, blocked[:MAX_LOCAL_ZONES])
    local_zones = {zone: data.get(zone) for zone in dead_ends + blocked}
    own = _listeners(reader, server)
    held = sockets.configured("unbound", own, path) if server.last("so-reuseport") == "no" else []
    return resolver("unbound", own, servers, local_zones, recursive), held


def _servers(clause: _Clause, server: _Clause) -> Iterator[Upstream]:
    prefix = clause.kind.partition("-")[0]
    own = clause.last(f"{prefix}-tls-upstream", f"{prefix}-ssl-upstream")
    shared = server.last("tls-upstream", "ssl-upstream")
    for setting in clause.named(f"{prefix}-addr", f"{prefix}-host"):
        target, _, certificate_name = setting.values[0].partition("#")
        address, _, port = target.partition("@")
        number = port_number(port, 853 if certificate_name else 53)
        yield upstream(address, setting.source, clause.last("name"), number, "yes" in (own, shared))


def _leases(reader: NodeReader) -> list[Upstream]:
    """resolvconf's hook sets these with unbound-control, so no file of unbound's names them."""
    switch = env_file.parse_shell(reader.short_text("/etc/default/unbound")).get("USE_RESOLVCONF_FORWARDS")
    is_disabled = reader.root.live and reader.root.exists(_HOOK) and not os.access(_HOOK, os.X_OK)
    if is_disabled or switch in ("no", "false", "0"):
        return []
    leases = [server for manager in resolvconf.read(reader).managers for server in manager["upstreams"]]
    return [server for server in leases if not is_loopback(server["address"])]


def _apply_local_zones(server: _Clause, servers: list[Upstream]) -> tuple[list[Upstream], list[str]]:
    """unbound looks at local zones before any forward, however long. Say that in terms of longest matches."""
    kinds = {zone_name(each.values[0]): each.values[-1] for each in server.named("local-zone")}
    for zone in _SPECIAL_ZONES + (() if server.last("unblock-lan-zones") == "yes" else _LAN_ZONES):
        kinds.setdefault(zone, "static")
    blocks = {zone: kind not in _PASSING for zone, kind in kinds.items() if kind != "nodefault"}

    def is_blocked(name: str) -> bool:
        while name not in blocks and name != ".":
            name = zone_name(name.partition(".")[2])
        return blocks.get(name, False)

    reached = [each for each in servers if not is_blocked(each["zone"])]
    for zone, blocked in blocks.items():
        if not blocked and zone != "." and is_blocked(zone_name(zone.partition(".")[2])):
            reached += for_zone(route(servers, zone), zone)
    return reached, [zone for zone, blocked in blocks.items() if blocked]


def _local_data(server: _Clause, zones: list[str]) -> dict[str, LocalZone]:
    """Left out are unknown kinds, and the loopback zones with their built-in records."""
    declared = {zone_name(each.values[0]): each for each in server.named("local-zone")}
    data = {}
    for zone in zones:
        kind, source = (declared[zone].values[-1], declared[zone].source) if zone in declared else ("static", "")
        if kind in _REPLIES and (source or zone not in ("localhost", "127.in-addr.arpa")):
            data[zone] = local_zone(_REPLIES[kind], source, catch_all=kind.endswith("redirect"))
    for record in _records(server):
        zone = record["name"]
        while zone not in data and zone != ".":
            zone = zone_name(zone.partition(".")[2])
        if zone in data and not (zone in declared and declared[zone].values[-1].startswith("always_")):
            data[zone]["records"].append(record)
    return data


def _records(server: _Clause) -> Iterator[Record]:
    """Only addresses are kept: the text of a record may be a secret."""
    for setting in server.named("local-data"):
        if found := _RECORD.match(setting.values[0]):
            name, kind = zone_name(found[1]), found[2].upper()
            is_host = kind in ("A", "AAAA") and is_address(found[3])
            yield address_record(name, found[3]) if is_host else Record(name=name, type=kind, address="")
    for setting in server.named("local-data-ptr"):
        if address := parse_address("".join(setting.values[0].split()[:1])):
            yield Record(name=address.reverse_pointer, type="PTR", address="")


def _listeners(reader: NodeReader, server: _Clause) -> list[Listener]:
    port = port_number(server.last("port"))
    if server.last("interface-automatic") == "yes":
        return listeners([("*", port)])
    endpoints = []
    for text in [each.values[0] for each in server.named("interface", "ip-address")] or ["127.0.0.1", "::1"]:
        name, _, own_port = text.partition("@")
        addresses = [name] if is_address(name) else reader.addresses_of(name)
        endpoints += [(address, port_number(own_port, port)) for address in addresses]
    return listeners(endpoints)
