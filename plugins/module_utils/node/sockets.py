"""Who holds which port on the node's own network."""

from __future__ import annotations

import ipaddress
import os
import struct
from contextlib import suppress
from itertools import islice
from typing import Iterable, Iterator

from .machine import Process
from .snapshot import Listener, Socket

_FIRST_EPHEMERAL = 32768
_LISTENING = {"tcp": "0A", "udp": "07"}
_MOST_DESCRIPTORS = 1024  # of one process. A server opens its listeners before its connections


def configured(program: str, listeners: Iterable[Listener], source: str = "") -> list[Socket]:
    """Those that a DNS daemon's settings ask for."""
    return [
        Socket(address=listener["address"], port=listener["port"], protocol=protocol, program=program, source=source)
        for listener in listeners
        for protocol in _LISTENING
    ]


def open_now(processes: Iterable[Process]) -> list[Socket]:
    """As the kernel lists them. Without root, the program is "" for other users' sockets."""
    found = {
        inode: (address, port, protocol)
        for protocol in _LISTENING
        for table in (protocol, f"{protocol}6")
        for inode, address, port in _listening(table)
        if port < _FIRST_EPHEMERAL
    }
    owners = _owners(set(found), processes)
    rows = sorted({(*place, owners.get(inode, "")) for inode, place in found.items()})
    return [Socket(address=row[0], port=row[1], protocol=row[2], program=row[3], source="") for row in rows]


def _listening(table: str) -> Iterator[tuple[str, str, int]]:
    """The kernel lists TCP's listeners before its connections, of which a busy node has very many."""
    with suppress(OSError), open(f"/proc/net/{table}", encoding="ascii") as rows:
        for fields in map(str.split, islice(rows, 1, None)):
            if fields[3] == _LISTENING[table[:3]]:
                address, _, port = fields[1].partition(":")
                yield fields[9], _address(address), int(port, 16)
            elif table.startswith("tcp"):
                return


def _address(digits: str) -> str:
    """It is printed in words of 32 bits, each in the machine's byte order."""
    words = (int(digits[start : start + 8], 16) for start in range(0, len(digits), 8))
    address = ipaddress.ip_address(b"".join(struct.pack("=I", word) for word in words))
    return "*" if address.is_unspecified else str(getattr(address, "ipv4_mapped", None) or address)


def _owners(inodes: set[str], processes: Iterable[Process]) -> dict[str, str]:
    wanted, owners = {f"socket:[{inode}]": inode for inode in inodes}, {}
    for process in processes:
        for target in _open_files(process) if wanted and process.shares("net") else ():
            if target in wanted:
                owners[wanted.pop(target)] = process.name
    return owners


def _open_files(process: Process) -> Iterator[str]:
    with suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as entries:
        for entry in islice(entries, _MOST_DESCRIPTORS):
            with suppress(OSError):
                yield os.readlink(entry.path)
