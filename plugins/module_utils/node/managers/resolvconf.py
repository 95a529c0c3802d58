"""Debian's resolvconf, and openresolv. Neither is a daemon: each keeps one record for each source of servers."""

from __future__ import annotations

import posixpath

from ...dns.addresses import Upstream, is_loopback, upstream
from ...formats import env_file, resolv_conf
from ..reader import NodeReader
from ..snapshot import Manager
from .found import Found, manager

_STATE = "/run/resolvconf"
_OPENRESOLV_CONFIG = "/etc/resolvconf.conf"


def read(reader: NodeReader) -> Found:
    return Found([each for each in (_resolvconf(reader), _openresolv(reader)) if each])


def _resolvconf(reader: NodeReader) -> Manager | None:
    records = reader.glob(f"{_STATE}/interface/*")
    if not records:
        return None
    records.sort(key=lambda path: not posixpath.basename(path).startswith(("lo", "tun", "tap", "vpn")))
    return manager("resolvconf", *_merge(reader, records, []))


def _openresolv(reader: NodeReader) -> Manager | None:
    records = reader.glob(f"{_STATE}/interfaces/*") + reader.glob(f"{_STATE}/keys/*")
    if not records:
        return None
    config = env_file.parse_shell(reader.short_text(_OPENRESOLV_CONFIG))
    metrics = dict(posixpath.basename(path).partition(" ")[::-2] for path in reader.listdir(f"{_STATE}/metrics"))
    records.sort(key=lambda path: metrics.get(posixpath.basename(path), "~"))
    exclusive = [posixpath.basename(path).partition(" ")[2] for path in reader.listdir(f"{_STATE}/exclusive")]
    records = [path for path in records if posixpath.basename(path) in exclusive[:1]] or records
    private = [posixpath.basename(path) for path in reader.listdir(f"{_STATE}/private")]
    private += (config.get("private_interfaces", "") + " " + config.get("private_keys", "")).split()
    servers, search = _merge(reader, records, private)
    first, last = (
        [upstream(address, _OPENRESOLV_CONFIG) for address in config.get(key, "").split() if not is_loopback(address)]
        for key in ("name_servers", "name_servers_append")
    )
    return manager("openresolv", first + servers + last, config.get("search_domains", "").split() + search)


def _merge(reader: NodeReader, records: list[str], private: list[str]) -> tuple[list[Upstream], list[str]]:
    """The servers and search domains of all records. A private record's servers take only its own domains."""
    servers: list[Upstream] = []
    search: list[str] = []
    for path in records:
        name = posixpath.basename(path)
        record = resolv_conf.parse(reader.text(path).replace("domain ", "search "))
        addresses = [each for each in record.nameservers if not (name.partition(".")[0] == "lo" and is_loopback(each))]
        zones = record.search if name in private or name.partition(".")[0] in private else (".",)
        servers += [upstream(address, path, zone) for zone in zones for address in addresses]
        search += record.search
    return servers, search
