"""Ask the given DNS servers, and no others, all at once and within a fixed time."""

from __future__ import annotations

import contextlib
import ipaddress
import re
import secrets
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Iterable, Iterator, NamedTuple, TypedDict

from . import wire
from .wire import Question, Reply, WireError

MAX_EXCHANGES = 256  # servers times queries
MAX_TIMEOUT = 30.0
MAX_ATTEMPTS = 5
TRANSPORTS = ("auto", "udp", "tcp")

_WITH_PORT = re.compile(r"\[([^\]]+)\](?::([0-9]{1,5}))?|([^:]+):([0-9]{1,5})")
_REFUSALS = (wire.REFUSED, wire.FORMERR, wire.NOTIMP)
_FAILURES = {WireError: "malformed", socket.timeout: "timeout"}


class Endpoint(NamedTuple):
    address: str  # with "%interface" if it was given
    port: int


class ProbeResult(TypedDict):
    """What one server said to one query."""

    server: str
    port: int
    name: str
    type: str
    status: str  # answer, nodata, nxdomain, servfail, refused, truncated, timeout, unreachable or malformed
    answers: list[str]  # the data of the records of the type asked for, sorted
    authority_zone: str  # the owner of the SOA record in a negative reply, or ""
    ms: int


def endpoint(text: str) -> Endpoint:
    """Read `address`, `address:port` or `[address]:port`. Raises ValueError for anything else, names too."""
    match = _WITH_PORT.fullmatch(text)
    host, port = (match[1] or match[3], int(match[2] or match[4] or 53)) if match else (text, 53)
    bare, percent, interface = host.partition("%")
    try:
        address = ipaddress.ip_address(bare)
    except ValueError:
        raise ValueError(f"{text!r} is not an IP address with an optional port") from None
    if address.is_multicast or str(address) == "255.255.255.255":
        raise ValueError(f"{text!r} is not the address of one server")
    if not 0 < port < 65536:
        raise ValueError(f"{text!r} has a port outside 1 to 65535")
    if percent and not (address.version == 6 and re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,14}", interface)):
        raise ValueError(f"{text!r} has no valid interface after an IPv6 address")
    return Endpoint(f"{address}{percent}{interface}", port)


def ask_all(
    servers: Iterable[str],
    queries: Iterable[tuple[str, str]],
    timeout: float = 2.0,
    attempts: int = 2,
    transport: str = "auto",
) -> list[ProbeResult]:
    """Send each (name, type) to each server, and return the results in that order, server by server.

    It takes at most `attempts` times `timeout` seconds, and one `timeout` more if "auto" turns to TCP after a
    truncated reply. Raises ValueError for bad arguments, before anything is sent.
    """
    endpoints = dict.fromkeys(endpoint(server) for server in servers)
    questions = dict.fromkeys(wire.question(*query) for query in queries)
    _check_bounds(len(endpoints) * len(questions), timeout, attempts, transport)
    exchanges = [_Exchange(server, asked, timeout) for server in endpoints for asked in questions]
    with ThreadPoolExecutor(max_workers=len(exchanges) or 1) as pool:
        return list(pool.map(lambda exchange: exchange.run(attempts, transport), exchanges))


def _check_bounds(exchanges: int, timeout: float, attempts: int, transport: str) -> None:
    if exchanges > MAX_EXCHANGES:
        raise ValueError(f"servers times queries is {exchanges}; the limit is {MAX_EXCHANGES}")
    if not 0 < timeout <= MAX_TIMEOUT:
        raise ValueError(f"timeout must be above 0 and at most {MAX_TIMEOUT:g} seconds")
    if not 1 <= attempts <= MAX_ATTEMPTS:
        raise ValueError(f"attempts must be from 1 to {MAX_ATTEMPTS}")
    if transport not in TRANSPORTS:
        raise ValueError(f"transport must be one of {', '.join(TRANSPORTS)}")


class _Exchange:
    """One question to one server."""

    def __init__(self, server: Endpoint, asked: Question, timeout: float) -> None:
        self._server = server
        self._asked = asked
        self._timeout = timeout
        self._id = secrets.randbits(16)
        self._query = wire.encode_query(self._id, asked)

    def run(self, attempts: int, transport: str) -> ProbeResult:
        started = time.monotonic()
        status, reply = self._outcome(attempts, transport)
        answers, authority = (reply.answers, reply.authority) if reply else ((), ())
        return ProbeResult(
            server=self._server.address,
            port=self._server.port,
            name=self._asked.name,
            type=self._asked.type,
            status=status,
            answers=sorted({record.data for record in answers if record.type == self._asked.type}),
            authority_zone=next((record.name for record in authority if record.type == "SOA"), ""),
            ms=round((time.monotonic() - started) * 1000),
        )

    def _outcome(self, attempts: int, transport: str) -> tuple[str, Reply | None]:
        reply = None
        try:
            reply = self._over_tcp(attempts) if transport == "tcp" else self._over_udp(attempts)
            if reply.truncated and transport == "auto":
                reply = self._over_tcp(1)
        except (OSError, WireError) as error:
            if reply is None:
                return _FAILURES.get(type(error), "unreachable"), None
        return _status(reply, self._asked), reply

    @contextlib.contextmanager
    def _connect(self, kind: socket.SocketKind) -> Iterator[socket.socket]:
        """A connected socket takes datagrams from that server alone, and hears of ICMP errors."""
        family, _, _, _, address = socket.getaddrinfo(*self._server, type=kind, flags=socket.AI_NUMERICHOST)[0]
        with socket.socket(family, kind) as connection:
            connection.settimeout(self._timeout)
            connection.connect(address)
            yield connection

    def _over_udp(self, attempts: int) -> Reply:
        """Every attempt uses one socket and id, so a late reply to an earlier one counts."""
        failure: Exception = socket.timeout()
        with self._connect(socket.SOCK_DGRAM) as connection:
            for _ in range(attempts):
                deadline = time.monotonic() + self._timeout
                connection.settimeout(self._timeout)
                connection.send(self._query)
                while True:
                    try:
                        return self._our_reply(_receive(connection, 65535, deadline))
                    except WireError as error:
                        failure = error
                    except socket.timeout:
                        break
        raise failure

    def _over_tcp(self, attempts: int) -> Reply:
        for _ in range(attempts - 1):
            with contextlib.suppress(socket.timeout):
                return self._one_connection()
        return self._one_connection()

    def _one_connection(self) -> Reply:
        deadline = time.monotonic() + self._timeout
        with self._connect(socket.SOCK_STREAM) as connection:
            connection.sendall(len(self._query).to_bytes(2, "big") + self._query)
            length = int.from_bytes(_receive_exactly(connection, 2, deadline), "big")
            return self._our_reply(_receive_exactly(connection, length, deadline))

    def _our_reply(self, message: bytes) -> Reply:
        reply = wire.parse_reply(message)
        says_nothing_of_the_name = reply.truncated or reply.rcode not in (wire.NOERROR, wire.NXDOMAIN)
        if reply.id == self._id and (reply.question == self._asked if reply.question else says_nothing_of_the_name):
            return reply
        raise WireError("the message is a reply to another query")


def _receive(connection: socket.socket, size: int, deadline: float) -> bytes:
    remaining = deadline - time.monotonic()
    if remaining <= 0:
        raise socket.timeout
    connection.settimeout(remaining)
    return connection.recv(size)


def _receive_exactly(connection: socket.socket, size: int, deadline: float) -> bytes:
    data = b""
    while len(data) < size:
        chunk = _receive(connection, size - len(data), deadline)
        if not chunk:
            raise WireError("the message ends too early")
        data += chunk
    return data


def _status(reply: Reply, asked: Question) -> str:
    if reply.truncated:
        return "truncated"
    if reply.rcode == wire.NOERROR:
        return "answer" if any(record.type == asked.type for record in reply.answers) else "nodata"
    if reply.rcode == wire.NXDOMAIN:
        return "nxdomain"
    return "refused" if reply.rcode in _REFUSALS else "servfail"
