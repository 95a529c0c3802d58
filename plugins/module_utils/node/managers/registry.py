"""Every resolver manager that can be read. A reader gives nothing unless its program runs.

A node compiles each file that is imported, at each run. So the large readers are imported only where they are needed.
"""

from __future__ import annotations

from ...paths import DNSMASQ_LEASES
from ..reader import NodeReader
from . import dhclient, netconfig, network_manager, resolvconf, vpn
from .found import Found


def _resolved(reader: NodeReader) -> Found:
    runs = reader.is_running("systemd-resolved", "/run/systemd/resolve/*resolv.conf")
    if not (runs or reader.sosreport):
        return Found()
    from . import resolved

    return resolved.read(reader, runs)


def _dnsmasq(reader: NodeReader) -> Found:
    if not reader.is_running("dnsmasq", "/run/dnsmasq/*.pid", "/run/dnsmasq.pid", DNSMASQ_LEASES):
        return Found()
    from . import dnsmasq

    return dnsmasq.read(reader)


def _unbound(reader: NodeReader) -> Found:
    announced = ["/run/resolvconf/*/lo.unbound"] if reader.root.is_dir("/etc/unbound") else []
    if not reader.is_running("unbound", "/run/unbound.pid", "/run/unbound.ctl", "/run/unbound/*", *announced):
        return Found()
    from . import unbound

    return unbound.read(reader)


READERS = (
    _resolved,
    network_manager.read,
    resolvconf.read,
    netconfig.read,
    _dnsmasq,
    _unbound,
    dhclient.read,
    vpn.read,
)
