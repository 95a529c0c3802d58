"""Every resolver manager that we can read. A reader gives nothing unless its program runs."""

from . import dhclient, dnsmasq, netconfig, network_manager, resolvconf, resolved, unbound

READERS = (
    resolved.read,
    network_manager.read,
    resolvconf.read,
    netconfig.read,
    dnsmasq.read,
    unbound.read,
    dhclient.read,
)
