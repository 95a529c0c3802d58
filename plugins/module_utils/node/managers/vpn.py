"""VPN daemons that are known only by running, since their resolver has no address of its own."""

from __future__ import annotations

from ...dns.interceptors import DAEMONS
from ..reader import NodeReader
from .found import Found, manager


def read(reader: NodeReader) -> Found:
    running = (daemon for daemon in DAEMONS if daemon.process and reader.is_running(daemon.process, *daemon.run_files))
    return Found([manager(daemon.product, [], []) for daemon in running])
