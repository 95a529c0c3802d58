"""Every resolver manager that we can read. A reader gives nothing unless its program runs."""

from __future__ import annotations

from typing import Callable

from ..reader import NodeReader
from . import dhclient, dnsmasq, netconfig, network_manager, resolvconf, resolved, unbound
from .found import Found

READERS: tuple[Callable[[NodeReader], Found], ...] = (
    resolved.read,
    network_manager.read,
    resolvconf.read,
    netconfig.read,
    dnsmasq.read,
    unbound.read,
    dhclient.read,
)
