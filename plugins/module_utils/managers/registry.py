"""Every resolver manager that we can read. A reader gives nothing unless its program runs."""

from __future__ import annotations

from typing import Callable

from ..survey import Survey
from . import dhclient, dnsmasq, netconfig, network_manager, resolvconf, resolved, unbound
from .found import Found

READERS: tuple[Callable[[Survey], Found], ...] = (
    resolved.read,
    network_manager.read,
    resolvconf.read,
    netconfig.read,
    dnsmasq.read,
    unbound.read,
    dhclient.read,
)
