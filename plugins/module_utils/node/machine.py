"""What only a running machine can tell: its processes, its addresses and a program's version."""

from __future__ import annotations

import os
import re
import socket
import struct
import subprocess
from typing import Iterator, NamedTuple

_RTM_NEWADDR, _RTM_GETADDR, _DUMP_REQUEST = 20, 22, 0x301
_IFA_ADDRESS, _IFA_LOCAL = 1, 2


class Process(NamedTuple):
    pid: str
    name: str  # cut to 15 characters by the kernel

    def read(self, entry: str) -> str:
        """A file of /proc/PID, or "" if the process is gone."""
        try:
            with open(f"/proc/{self.pid}/{entry}", "rb", buffering=0) as file:
                return file.readall().decode("utf-8", "replace")
        except OSError:
            return ""

    def arguments(self) -> list[str]:
        """The command line with the program; empty for a process that has ended."""
        return self.read("cmdline").split("\0")[:-1]

    def shares(self, namespace: str) -> bool:
        """Whether it is in this process's namespace of that kind. True if that can't be read."""
        try:
            return os.readlink(f"/proc/{self.pid}/ns/{namespace}") == os.readlink(f"/proc/self/ns/{namespace}")
        except OSError as error:
            return isinstance(error, PermissionError)


def processes() -> list[Process] | None:
    """Every process, or None where /proc hides those of other users."""
    if not os.path.exists("/proc/1/comm"):
        return None
    pids = sorted(filter(str.isdigit, os.listdir("/proc")), key=int)
    return [Process(pid, Process(pid, "").read("comm").strip()) for pid in pids]


def interface_addresses() -> dict[str, list[str]]:
    """Interface name -> addresses, from the kernel. Nothing is sent on a network."""
    found: dict[str, list[str]] = {}
    try:
        names = dict(socket.if_nameindex())
        for message in _address_messages():
            family, index = struct.unpack_from("=B3xI", message)
            attributes = dict(_records(message[8:], "=HH"))
            packed = attributes.get(_IFA_LOCAL) or attributes.get(_IFA_ADDRESS)
            if packed and family in (socket.AF_INET, socket.AF_INET6):
                found.setdefault(names.get(index, ""), []).append(socket.inet_ntop(family, packed))
    except OSError:
        return {}
    return found


def _address_messages() -> Iterator[bytes]:
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as kernel:
        kernel.settimeout(5)
        kernel.send(struct.pack("=IHHII8x", 24, _RTM_GETADDR, _DUMP_REQUEST, 1, 0))
        while True:
            for kind, body in _records(kernel.recv(1 << 16), "=IH10x"):
                if kind != _RTM_NEWADDR:
                    return
                yield body


def _records(data: bytes, header: str) -> Iterator[tuple[int, bytes]]:
    """Netlink's messages and attributes: each has a length, a type and a body, padded to four bytes."""
    size, offset = struct.calcsize(header), 0
    while offset + size <= len(data):
        length, kind = struct.unpack_from(header, data, offset)
        yield kind, data[offset + size : offset + length]
        offset += (max(length, size) + 3) & ~3


def program_version(program: str) -> str:
    """What `program --version` says, or ""."""
    try:
        done = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return version_in(done.stdout.decode("utf-8", "replace"))


def version_in(text: str) -> str:
    match = re.search(r"\d{1,4}\.\d{1,4}\.\d{1,4}", text)
    return match.group() if match else ""
