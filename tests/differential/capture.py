"""The DNS queries that arrive in each network namespace, and the sockets that daemons really listen on."""

import os
import socket
import struct
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.lab.inside import inside
from tests.lab.process import Place, children

_ETH_P_ALL, _ETH_P_IP, _ETH_P_IPV6 = 0x0003, 0x0800, 0x86DD
_SO_RCVBUFFORCE, _SO_TIMESTAMPNS = 33, 35
_FIRST_SOURCE_PORT = 10000
_TIMESPEC = struct.Struct("ll")
_MAX_BATCH = 50


class Query(NamedTuple):
    time_ns: int
    name: str
    source: tuple[str, int]
    destination: tuple[str, int]
    tcp: bool
    place: Place  # where it arrived


class Capture:
    def __init__(self, places):
        self.sockets = {}
        self._early = []
        for place in places:
            with inside(place):
                tap = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(_ETH_P_ALL))
                if place.name == "hub":  # else a packet would show twice: on the bridge's port, and on the bridge
                    tap.bind(("br0", _ETH_P_ALL))
            tap.setsockopt(socket.SOL_SOCKET, _SO_RCVBUFFORCE, 8 << 20)
            tap.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
            tap.setblocking(False)
            self.sockets[tap] = place

    def close(self):
        for tap in self.sockets:
            tap.close()

    def read(self):
        """Return the new queries in order. One waits until every tap has been read up to its time."""
        horizon = time.time_ns()
        for tap, place in self.sockets.items():
            horizon = min(horizon, self._read_tap(tap, place))
        queries = sorted(self._early, key=lambda query: query.time_ns)
        self._early = [query for query in queries if query.time_ns > horizon]
        return [query for query in queries if query.time_ns <= horizon]

    def _read_tap(self, tap, place):
        """Read a batch, and return the time up to which this tap is known."""
        for _ in range(_MAX_BATCH):
            try:
                packet, extras, _, (_, protocol, kind, *_) = tap.recvmsg(600, socket.CMSG_SPACE(_TIMESPEC.size))
            except BlockingIOError:
                return time.time_ns()
            seconds, nanoseconds = _TIMESPEC.unpack(extras[0][2])
            time_ns = seconds * 10**9 + nanoseconds
            if kind == socket.PACKET_HOST and (fields := _parse(protocol, packet)):
                self._early.append(Query(time_ns, *fields, place))
        return time_ns


def _parse(protocol, packet):
    if protocol == _ETH_P_IP:
        family, transport, source, destination = socket.AF_INET, packet[9], packet[12:16], packet[16:20]
        segment = packet[(packet[0] & 15) * 4 :]
    elif protocol == _ETH_P_IPV6:
        family, transport, source, destination = socket.AF_INET6, packet[6], packet[8:24], packet[24:40]
        segment = packet[40:]
    else:
        return None
    if transport not in (socket.IPPROTO_UDP, socket.IPPROTO_TCP):
        return None
    tcp = transport == socket.IPPROTO_TCP
    message = segment[(segment[12] >> 4) * 4 + 2 :] if tcp else segment[8:]
    if len(message) < 17 or message[2] & 0x80 or message[4:8] != b"\0\1\0\0":
        return None
    labels, position = [], 12
    while position < len(message) and message[position]:
        labels.append(message[position + 1 : position + 1 + message[position]])
        position += 1 + message[position]
    source_port, destination_port = struct.unpack_from("!HH", segment)
    return (
        b".".join(labels).decode("latin-1").lower(),
        (socket.inet_ntop(family, source), source_port),
        (socket.inet_ntop(family, destination), destination_port),
        tcp,
    )


def listening_sockets(daemon):
    """Return the (address, port) of each UDP socket on which the kernel says it listens; "*" is any address."""
    found = set()
    for pid in children(daemon.process.pid):
        descriptors = {_link(path) for path in Path(f"/proc/{pid}/fd").iterdir()}
        for family, table in ((socket.AF_INET, "udp"), (socket.AF_INET6, "udp6")):
            for row in Path(f"/proc/{pid}/net/{table}").read_text().splitlines()[1:]:
                _, local, *_, inode = row.split()[:10]
                if f"socket:[{inode}]" in descriptors:
                    found.add(_socket_address(family, local))
    return {(address, port) for address, port in found if port < _FIRST_SOURCE_PORT}


def _link(path):
    try:
        return os.readlink(path)
    except FileNotFoundError:
        return None


def _socket_address(family, text):
    words, port = text.split(":")
    packed = b"".join(int(words[i : i + 8], 16).to_bytes(4, sys.byteorder) for i in range(0, len(words), 8))
    return socket.inet_ntop(family, packed) if any(packed) else "*", int(port, 16)
