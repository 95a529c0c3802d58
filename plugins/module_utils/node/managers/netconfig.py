"""SUSE's netconfig."""

from __future__ import annotations

from ...dns.addresses import is_loopback, upstream
from ...formats import env_file
from ..reader import NodeReader
from .found import Found, manager

_CONFIG = "/etc/sysconfig/network/config"
_GENERATED = "/run/netconfig/resolv.conf"
_FORWARDERS = "/run/dnsmasq-forwarders.conf"


def read(reader: NodeReader) -> Found:
    records = reader.glob("/run/netconfig/*/netconfig*") + reader.glob("/run/netconfig/*.netconfig")
    written = [path for path in (_FORWARDERS, _GENERATED) if reader.root.exists(path)]
    if not records and not written:
        return Found()
    config = env_file.parse_shell(reader.short_text(_CONFIG))
    search = list(reader.resolv_file(_GENERATED).search) if _GENERATED in written else []
    for path in written:
        servers = reader.servers_in(path)
        if servers and not any(is_loopback(server["address"]) for server in servers):
            return Found([manager("netconfig", servers, search, path)])
    servers = [upstream(address, _CONFIG) for address in config.get("NETCONFIG_DNS_STATIC_SERVERS", "").split()]
    for path in records:
        record = env_file.parse_shell(reader.short_text(path))
        servers += [upstream(address, path) for address in record.get("DNSSERVERS", "").split()]
        search += (record.get("DNSSEARCH") or record.get("DNSDOMAIN", "")).split()
    servers += [server for path in written for server in reader.servers_in(path)]
    return Found([manager("netconfig", [each for each in servers if not is_loopback(each["address"])], search)])
