"""systemd-resolved. Its uplink file omits routing domains and other ports, which its settings and links supply."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from ...dns.addresses import (
    Upstream,
    distinct,
    endpoint,
    for_zone,
    is_within,
    port_number,
    route,
    unscoped,
    upstream,
    zone_name,
)
from ...formats import env_file, resolvectl
from ...paths import ETC_RESOLV_CONF, RESOLVED_STUB_FILE, RESOLVED_UPLINK
from .. import sockets
from ..reader import NodeReader
from ..snapshot import Listener, Resolver
from ..systemd import Word, settings
from .found import Found, listeners, manager, other_than

_NAME = "systemd-resolved"
_FOLDERS = ("/etc/systemd", "/run/systemd", "/usr/local/lib/systemd", "/usr/lib/systemd")
_NETWORKD_LINKS = "/run/systemd/netif/links"
_BUS_LINKS = "/run/systemd/resolve/netif"  # what NetworkManager or resolvectl has set; it beats networkd
_STATUS = ("*/resolvectl_status", "*/systemd-resolve_--status")
_LIBRARIES = ("/usr/lib/systemd", "/usr/lib64/systemd", "/usr/lib/*-linux-*/systemd")
_DELEGATES_SINCE = 258
_LISTS = ("DNS", "FallbackDNS", "Domains", "DNSStubListenerExtra")
_BUILT_IN_FALLBACK = {"1.1.1.1", "8.8.8.8"}
_YES = ("yes", "y", "true", "t", "on", "1")


class _Scope(NamedTuple):
    """The global settings, or those of one link or delegate."""

    servers: list[Upstream]
    zones: list[str]
    default_route: bool


def read(reader: NodeReader, runs: bool) -> Found:
    """A sosreport may hold its status, and no other sign that it runs."""
    printed = reader.sosreport.outputs(*_STATUS) if reader.sosreport else {}
    source, status = next(((path, resolvectl.parse(text)) for path, text in printed.items()), ("", []))
    if not (status or runs):
        return Found()
    config = _configuration(reader)
    tls = _last(config, "DNSOverTLS")
    if status:
        scopes = [_printed_scope(section, source, tls) for section in status]
        _rebuild_files(reader, status)
    else:
        servers = [_server(word.text, word.source, tls) for word in config.get("DNS", [])]
        scopes = [_Scope(servers, [_zone(word.text) for word in config.get("Domains", [])], True), *_links(reader, tls)]
    has_links = any(scope.zones for scope in scopes[1:])
    scopes += [] if status else _delegates(reader, tls)
    listed = reader.servers_in(RESOLVED_UPLINK)
    search = reader.resolv_file(RESOLVED_UPLINK).search
    default = _default_route(listed, scopes, tls)
    if not has_links:  # the search list is all that is known of them
        taken = {zone for scope in scopes for zone in scope.zones}
        scopes.append(_Scope(default, [zone for zone in map(_zone, search) if zone not in taken], False))
    stubs = _stubs(config)
    upstreams = other_than(((stub["address"], stub["port"]) for stub in stubs), _with_routes(default, scopes))
    routes_mdns = any(scope.servers and {".", "local"}.intersection(scope.zones) for scope in scopes)
    local_zones = ["localhost", "invalid"] + ([] if routes_mdns else ["local"])
    fallback = not any(scope.servers for scope in scopes if scope.default_route) and _is_fallback(reader, config)
    return Found(
        [manager(_NAME, listed, search, RESOLVED_UPLINK, fallback)],
        [
            Resolver(
                name=_NAME,
                listeners=stubs,
                upstreams=upstreams,
                local_zones=local_zones,
                local_data={},
                recursive=False,
            )
        ],
        sockets.configured(_NAME, stubs),
    )


def _printed_scope(section: resolvectl.Section, source: str, tls: str) -> _Scope:
    servers = [_server(text, source, "yes" if section.tls else tls) for text in section.servers]
    return _Scope(servers, [_zone(domain) for domain in section.domains], section.default_route)


def _rebuild_files(reader: NodeReader, status: list[resolvectl.Section]) -> None:
    """As the daemon writes them. sos copies one only if /etc/resolv.conf is a link to it."""
    named = [text for link in status if link.default_route for text in link.servers]
    named = named if any(link.servers for link in status) else status[0].fallback
    servers = [address for address, port in map(_split, named) if port in ("", "53", "853")]
    search = list(dict.fromkeys(domain for link in status for domain in link.domains if not domain.startswith("~")))
    reader.rebuild(RESOLVED_UPLINK, servers, search, "resolvectl")
    target = reader.files[ETC_RESOLV_CONF]["target"]
    if target in (RESOLVED_UPLINK, RESOLVED_STUB_FILE):
        reader.rebuild(
            ETC_RESOLV_CONF, ["127.0.0.53"] if target == RESOLVED_STUB_FILE else servers, search, "resolvectl"
        )
        reader.resolv_file(ETC_RESOLV_CONF)


def _configuration(reader: NodeReader) -> dict[str, list[Word]]:
    main = [path for path in (f"{folder}/resolved.conf" for folder in _FOLDERS) if reader.root.exists(path)]
    return _settings(
        reader, main[:1] + reader.drop_ins([f"{parent}/resolved.conf.d" for parent in _FOLDERS]), "Resolve"
    )


def _delegates(reader: NodeReader, tls: str) -> list[_Scope]:
    """Each file is a scope of its own, which is no default route unless it says so."""
    folders, scopes = [f"{folder}/dns-delegate.d" for folder in _FOLDERS], []
    paths = reader.drop_ins(folders, ".dns-delegate")
    for path in paths if paths and _has_delegates(reader) else []:
        drop_ins = reader.drop_ins([f"{folder}/{posixpath.basename(path)}.d" for folder in folders])
        config = _settings(reader, [path, *drop_ins], "Delegate")
        servers = [_server(word.text, word.source, tls) for word in config.get("DNS", [])]
        zones = [_zone(word.text) for word in config.get("Domains", [])]
        scopes.append(_Scope(servers, zones, _last(config, "DefaultRoute") in _YES))
    return scopes


def _has_delegates(reader: NodeReader) -> bool:
    """The name of systemd's library has its version. An unknown one counts as the newest."""
    libraries = [path for folder in _LIBRARIES for path in reader.glob(f"{folder}/libsystemd-shared-*.so")]
    return (
        max(map(int, re.findall(r"shared-(\d{3})", " ".join(libraries))), default=_DELEGATES_SINCE) >= _DELEGATES_SINCE
    )


def _settings(reader: NodeReader, paths: list[str], section: str) -> dict[str, list[Word]]:
    config: dict[str, list[Word]] = {}
    for path in paths:
        for key, value in settings(reader.short_text(path), section):
            kept = config.get(key, []) if value and key in _LISTS else []
            config[key] = kept + [Word(word.strip("\"'"), path) for word in value.split()]
    return config


def _last(config: dict[str, list[Word]], key: str) -> str:
    return config[key][-1].text.lower() if config.get(key) else ""


def _zone(domain: str) -> str:
    return "." if domain in ("*", "~*") else zone_name(domain.lstrip("~"))


def _split(text: str) -> tuple[str, str]:
    """The address and port of `address[:port][%interface][#name]`."""
    text, percent, interface = text.partition("#")[0].partition("%")
    match = re.fullmatch(r"\[(.*)\](?::(\d+))?|([^:]*):(\d+)", text)
    address, port = (match[1] or match[3] or "", match[2] or match[4] or "") if match else (text, "")
    return address + (percent + interface if address.lower().startswith("fe80:") else ""), port


def _server(text: str, source: str, tls_mode: str) -> Upstream:
    address, port = _split(text)
    tls = tls_mode in _YES
    return upstream(address, source, port=port_number(port, 853 if tls else 53), tls=tls)


def _links(reader: NodeReader, tls: str) -> list[_Scope]:
    indexes = {posixpath.basename(path) for folder in (_NETWORKD_LINKS, _BUS_LINKS) for path in reader.listdir(folder)}
    return [_link(reader, index, tls) for index in sorted(filter(str.isdecimal, indexes), key=int)]


def _link(reader: NodeReader, index: str, tls: str) -> _Scope:
    paths = (f"{_NETWORKD_LINKS}/{index}", f"{_BUS_LINKS}/{index}")
    networkd, bus = (env_file.parse(reader.short_text(path)) for path in paths)
    if networkd.get("OPER_STATE") in ("off", "no-carrier"):
        return _Scope([], [], False)
    tls = bus.get("DNSOVERTLS") or networkd.get("DNS_OVER_TLS") or tls
    named, source = (bus["SERVERS"], paths[1]) if "SERVERS" in bus else (networkd.get("DNS", ""), paths[0])
    domains = bus.get("DOMAINS", "").split() or [
        *networkd.get("DOMAINS", "").split(),
        *(f"~{domain}" for domain in networkd.get("ROUTE_DOMAINS", "").split()),
    ]
    stated = bus.get("DEFAULT_ROUTE") or networkd.get("DNS_DEFAULT_ROUTE")
    default_route = stated in _YES if stated else not any(domain.startswith("~") for domain in domains)
    servers = [_server(text, source, tls) for text in named.split()]
    return _Scope(servers, [_zone(domain) for domain in domains], default_route)


def _default_route(listed: list[Upstream], scopes: list[_Scope], tls: str) -> list[Upstream]:
    """The servers for a name under no domain. `~.` claims those for its own scope."""
    claimed = [server for scope in scopes if "." in scope.zones for server in scope.servers]
    if claimed:
        return distinct(claimed)
    configured = [server for scope in scopes if scope.default_route for server in scope.servers]
    by_address = {unscoped(server["address"]): server for server in reversed(configured)}
    known = [
        by_address.get(unscoped(entry["address"])) or _server(entry["address"], entry["source"], tls)
        for entry in listed
    ]
    return distinct(known + configured)


def _with_routes(default: list[Upstream], scopes: list[_Scope]) -> list[Upstream]:
    """Add each domain that goes elsewhere than it would without its entry."""
    upstreams = list(default)
    for zone in sorted({zone for scope in scopes for zone in scope.zones} - {"."}, key=lambda name: (len(name), name)):
        servers = distinct([server for scope in scopes if zone in scope.zones for server in scope.servers])
        differs = set(map(endpoint, servers)) != set(map(endpoint, route(upstreams, zone)))
        if differs or is_within(zone, "local"):
            upstreams += for_zone(servers, zone)
    return upstreams


def _is_fallback(reader: NodeReader, config: dict[str, list[Word]]) -> bool:
    """Given that no setting and no link names a server: whether those in the uplink file are the fallback."""
    listed = set(map(unscoped, reader.resolv_file(RESOLVED_UPLINK).nameservers))
    own = set(map(unscoped, reader.resolv_file(ETC_RESOLV_CONF).nameservers))
    is_foreign = not reader.files[ETC_RESOLV_CONF]["target"].startswith("/run/systemd/")
    if not listed or (is_foreign and listed <= own):
        return False
    if "FallbackDNS" in config:
        return listed == {unscoped(_split(word.text)[0]) for word in config["FallbackDNS"]}
    return listed > _BUILT_IN_FALLBACK


def _stubs(config: dict[str, list[Word]]) -> list[Listener]:
    is_on = _last(config, "DNSStubListener") in ("", "udp", "tcp", *_YES)
    extra = [_split(re.sub(r"^(udp|tcp):", "", word.text)) for word in config.get("DNSStubListenerExtra", [])]
    stubs = [("127.0.0.53", ""), ("127.0.0.54", "")] if is_on else []
    return listeners((address, port_number(port)) for address, port in stubs + extra)
