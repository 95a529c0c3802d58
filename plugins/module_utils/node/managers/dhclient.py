"""ISC dhclient. Its leases keep what the network gave, even where `supersede` puts other servers in their place."""

from __future__ import annotations

import posixpath
import re

from ...dns.addresses import upstream
from ..reader import NodeReader
from .found import Found, manager

_LEASES = "/var/lib/dhcp"


def read(reader: NodeReader) -> Found:
    paths = _lease_files(reader)
    servers = []
    for path in paths:
        newest = reader.optional_text(path).rpartition("lease {")[2]
        named = re.search(r"option domain-name-servers ([0-9., ]+);", newest)
        servers += [upstream(address, path) for address in re.findall(r"[0-9.]+", named[1] if named else "")]
    return Found([manager("dhclient", servers, ())]) if servers else Found()


def _lease_files(reader: NodeReader) -> list[str]:
    """Those of the clients that run."""
    if reader.processes is None:
        names = (posixpath.basename(path)[: -len(".pid")] for path in reader.glob("/run/dhclient*.pid"))
        return [f"{_LEASES}/{name}.leases" for name in names]
    commands = (process.arguments() for process in reader.running("dhclient"))
    return sorted({dict(zip(words, words[1:])).get("-lf", f"{_LEASES}/dhclient.leases") for words in commands})
