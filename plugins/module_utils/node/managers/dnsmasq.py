"""dnsmasq: its command line, and the files that this leads to."""

from __future__ import annotations

import posixpath
import re
from typing import Iterator, Sequence

from ...dns.addresses import (
    Upstream,
    for_zone,
    is_address,
    is_within,
    port_number,
    reverse_zones,
    unscoped,
    upstream,
    zone_name,
)
from ...formats import env_file
from ...paths import DNSMASQ_LEASES, ETC_RESOLV_CONF
from .. import sockets
from ..reader import NodeReader
from ..snapshot import FORWARDED, LocalZone, Resolver, Socket
from ..systemd import Word
from .found import (
    PRIVATE_REVERSE_ZONES,
    Found,
    address_record,
    is_network_managers,
    listeners,
    local_zone,
    manager,
    other_than,
    resolver,
)

_CONFIG = "/etc/dnsmasq.conf"
_DEFAULTS = "/etc/default/dnsmasq"

_WITH_VALUE = {
    "C": "conf-file",
    "7": "conf-dir",
    "r": "resolv-file",
    "S": "server",
    "A": "address",
    "a": "listen-address",
    "i": "interface",
    "I": "except-interface",
    "p": "port",
    "s": "domain",
    "F": "dhcp-range",
    "H": "addn-hosts",
    "m": "mx-host",
    "W": "srv-host",
    "Y": "txt-record",
}
_SWITCHES = {"R": "no-resolv", "b": "bogus-priv", "E": "expand-hosts", "z": "bind-interfaces"}
_LONG_WITH_VALUE = {*_WITH_VALUE.values(), "local", "rev-server", "servers-file"}
# Each of these can put names into a local zone.
_OTHER_DATA = {
    *("addn-hosts", "hostsdir", "expand-hosts", "dhcp-range", "interface-name", "dynamic-host", "synth-domain"),
    *("host-record", "cname", "mx-host", "srv-host", "txt-record", "ptr-record", "naptr-record", "caa-record"),
    *("dns-rr", "auth-zone", "conf-script"),
}
_KNOWN = {*_LONG_WITH_VALUE, *_SWITCHES.values(), *_OTHER_DATA, "bind-dynamic"}
_BOGUS_ZONES = (
    *PRIVATE_REVERSE_ZONES,
    *(f"{net}.in-addr.arpa" for net in ("2.0.192", "100.51.198", "113.0.203", "0", "127")),
)
_OTHER_SWITCHES = "dDfhkKLnNoqyZ589"


def read(reader: NodeReader) -> Found:
    if reader.processes is not None:
        commands = dict.fromkeys(tuple(process.arguments()) for process in reader.running("dnsmasq"))
        own = [command for command in commands if not is_network_managers(command)]
        daemons = [Daemon(reader, command[1:], "dnsmasq's command line") for command in own]
    else:
        daemons = [Daemon(reader, _debian_arguments(reader), _DEFAULTS)]
    resolvers = [each for daemon in daemons for each in daemon.resolvers("dnsmasq")]
    held = [socket for daemon in daemons for socket in daemon.sockets()]
    if all(DNSMASQ_LEASES not in daemon.resolv_files() for daemon in daemons):
        return Found(resolvers=resolvers, sockets=held)
    search = reader.resolv_file(DNSMASQ_LEASES).search
    return Found([manager("dnsmasq", reader.servers_in(DNSMASQ_LEASES), search, DNSMASQ_LEASES)], resolvers, held)


def _debian_arguments(reader: NodeReader) -> list[str]:
    """What Debian's start script makes of its defaults file. Elsewhere there is none, and this is empty."""
    values = env_file.parse_shell(reader.short_text(_DEFAULTS))
    if values.get("IGNORE_RESOLVCONF") != "yes" and reader.root.exists(DNSMASQ_LEASES):
        values["RESOLV_CONF"] = values.get("RESOLV_CONF") or DNSMASQ_LEASES
    options = {"DNSMASQ_INTERFACE": "-i", "DNSMASQ_EXCEPT": "-I", "RESOLV_CONF": "-r", "CONFIG_DIR": "-7"}
    arguments = [option + word for name, option in options.items() for word in values.get(name, "").split()]
    return arguments + values.get("DNSMASQ_OPTS", "").split()


def _command_line(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    remaining = iter(arguments)
    for word in remaining:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            yield name, next(remaining, "") if name in _LONG_WITH_VALUE and not equals else value
        elif word.startswith("-"):
            for index, letter in enumerate(word[1:], start=2):
                if letter in _WITH_VALUE:
                    yield _WITH_VALUE[letter], word[index:] or next(remaining, "")
                elif letter in _SWITCHES:
                    yield _SWITCHES[letter], ""
                if letter not in _SWITCHES and letter not in _OTHER_SWITCHES:
                    break


class Daemon:
    """One dnsmasq process."""

    def __init__(
        self, reader: NodeReader, arguments: Sequence[str], source: str, pushed: Sequence[Upstream] = ()
    ) -> None:
        self._reader = reader
        self._pushed = list(pushed)
        self._options: dict[str, list[Word]] = {}
        self._seen: set[str] = set()
        options = list(_command_line(arguments))
        if all(name != "conf-file" for name, _ in options):
            options.append(("conf-file", _CONFIG))
        self._config = next(value for name, value in options if name == "conf-file")
        for name, value in options:
            self._set(name, value, source, 0)

    def _set(self, name: str, value: str, source: str, depth: int) -> None:
        if name in ("conf-file", "servers-file"):
            self._include(value, depth + 1)
        elif name == "conf-dir":
            for path in self._files_of(value):
                self._include(path, depth + 1)
        elif name in _KNOWN:
            self._options.setdefault("server" if name == "local" else name, []).append(Word(value, source))

    def _include(self, path: str, depth: int) -> None:
        if path and self._reader.may_include(path, self._seen, depth):
            for line in self._reader.text(path).split("\n"):
                name, _, value = re.split(r"(?:^|\s)#", line)[0].partition("=")
                self._set(name.strip(), value.strip().replace('"', ""), path, depth)

    def _files_of(self, value: str) -> Iterator[str]:
        """`folder,*.wanted,.unwanted`"""
        folder, *filters = (part.strip() for part in value.split(","))
        wanted = tuple(suffix[1:] for suffix in filters if suffix.startswith("*") and suffix != "*")
        unwanted = ("~", *(suffix for suffix in filters if suffix and not suffix.startswith("*")))
        for path in self._reader.listdir(folder) if folder else []:
            name = posixpath.basename(path)
            is_hidden = name.startswith(".") or name[0] == name[-1] == "#"
            if not is_hidden and not name.endswith(unwanted) and name.endswith(wanted or ""):
                yield path

    def _values(self, name: str) -> list[str]:
        return [part.strip() for word in self._options.get(name, []) for part in word.text.split(",")]

    def resolv_files(self) -> list[str]:
        if "no-resolv" in self._options:
            return []
        paths = [re.sub(r"^/var/run/", "/run/", path) for path in self._values("resolv-file") if path]
        return paths if "resolv-file" in self._options else [ETC_RESOLV_CONF]

    def _listen_addresses(self) -> list[str]:
        named, interfaces = self._values("listen-address"), self._values("interface")
        excepted = self._values("except-interface")
        if not named and not interfaces and "lo" not in excepted:
            return ["*"]
        if not named and not interfaces:
            return self._reader.addresses
        for pattern in [*interfaces, "lo"] if interfaces else []:
            matching = [name for name in self._reader.interfaces if name.startswith(pattern[:-1])]
            for name in matching if matching and pattern.endswith("*") else [pattern]:
                named += self._reader.addresses_of(name) if name not in excepted else []
        return named

    def sockets(self) -> list[Socket]:
        """By default it binds every address, and drops the queries that are not meant for it."""
        port, addresses = port_number(["53", *self._values("port")][-1]), ["*"]
        if {"bind-interfaces", "bind-dynamic"}.intersection(self._options):
            addresses = self._listen_addresses()
            addresses = ["127.0.0.1", *self._reader.addresses] if addresses == ["*"] else addresses
        bound = listeners((address, port) for address in addresses if port)
        return sockets.configured("dnsmasq", bound, self._config)

    def _routes(self) -> Iterator[tuple[str, str, str]]:
        """Zone, server and source. The server is "" for a local zone, and "#" for the default servers."""
        for word in self._options.get("server", []):
            *zones, server = word.text[1:].split("/") if word.text.startswith("/") else (".", word.text)
            yield from ((zone_name(zone.strip("#*")), server, word.source) for zone in zones if zone)
        for word in self._options.get("rev-server", []):
            subnet, _, server = word.text.partition(",")
            yield from ((zone, server.strip(), word.source) for zone in reverse_zones(subnet.strip()))
        for word in self._options.get("address", []):
            yield from ((zone_name(zone.strip("#*")), "", word.source) for zone in word.text.split("/")[1:-1] if zone)
        for word in self._options.get("domain", []):
            domain, *rest = (part.strip() for part in word.text.split(","))
            if rest[1:] == ["local"]:
                yield from ((zone, "", word.source) for zone in [zone_name(domain), *reverse_zones(rest[0])])

    def _local_zones(self, routes: Sequence[tuple[str, str, str]], forwarded: set[str]) -> dict[str, LocalZone | None]:
        empty = "unknown" if _OTHER_DATA.intersection(self._options) else "nxdomain"
        zones = {zone: local_zone(empty, source) for zone, text, source in routes if not text and zone not in forwarded}
        for word in self._options.get("address", []):
            *names, target = word.text.split("/")
            addresses = ["0.0.0.0", "::"] if target == "#" else [target] if is_address(target) else []
            for zone in (zone_name(name.strip("#*")) for name in names if name and addresses):
                records = zones[zone]["records"] if zone in zones else []
                records = records + [address_record(zone, address) for address in addresses]
                # Without servers of the zone's own, whether a question of another type goes on depends on the version.
                otherwise = FORWARDED if zone in forwarded else "unknown"
                zones[zone] = local_zone(otherwise, word.source, records, catch_all=True)
        for word in self._options.get("bogus-priv", [])[:1]:
            routed = {*zones, *forwarded} - {"."}  # any zone of its own goes first, even a shorter one
            for zone in (zone for zone in _BOGUS_ZONES if not any(is_within(zone, other) for other in routed)):
                zones[zone] = local_zone(empty, word.source, ptr_only=True)
        return {**zones}

    def resolvers(self, name: str) -> list[Resolver]:
        """Itself, unless its DNS side is off."""
        port = port_number(["53", *self._values("port")][-1])
        addresses = self._listen_addresses()
        routes = list(self._routes())
        servers = [_server(text, source, zone) for zone, text, source in routes if text not in ("", "#")]
        servers += self._pushed + [each for path in self.resolv_files() for each in self._reader.servers_in(path)]
        own = {unscoped(each) for each in addresses}
        own |= {"127.0.0.1", "::1", *map(unscoped, self._reader.addresses)} if own & {"*", "0.0.0.0"} else set()
        servers = other_than(((address, port) for address in own), servers)
        default = [server for server in servers if server["zone"] == "."]
        special = {zone for zone, text, _ in routes if text != "#" and (zone != "." or not text)}
        special.update(_BOGUS_ZONES if "bogus-priv" in self._options else ())
        for zone in (zone for zone, text, _ in routes if text == "#"):
            servers += for_zone(default, zone) if any(is_within(zone, other) for other in special) else []
        local_zones = self._local_zones(routes, {server["zone"] for server in servers})
        listening = listeners((address, port) for address in addresses)
        return [resolver(name, listening, servers, local_zones, recursive=False)] if port else []


def _server(text: str, source: str, zone: str) -> Upstream:
    """`address[#port][@source address or interface[#port]]`"""
    address, _, port = text.partition("@")[0].partition("#")
    return upstream(address.strip(), source, zone, port_number(port))
