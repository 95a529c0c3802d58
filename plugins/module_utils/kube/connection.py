"""A TLS connection to the API server, directly or through the kubeconfig's proxy, with a deadline for each reply."""

from __future__ import annotations

import base64
import http.client
import ipaddress
import select
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from typing import Iterator
from urllib.parse import SplitResult, unquote

from .config import PROXY_PORTS, Access

_CONNECT_SECONDS = 5
_SILENCE_SECONDS = 30
_SOCKS_ADDRESS_BYTES = {1: 4, 4: 16}  # by the type of address. A name has its length before it


class HandshakeCut(OSError):
    """The peer hung up before TLS was agreed, so it has seen no request. Load balancers do so while a server starts."""


class Connection(http.client.HTTPConnection):
    default_port = 443

    def __init__(self, access: Access) -> None:
        super().__init__(access.server.hostname or "", access.server.port or 443)
        self._access, self.is_overdue = access, False
        self._wire: socket.socket | None = None  # http.client drops `sock` while a last reply is still being read

    def connect(self) -> None:
        proxy = self._access.proxy
        place = (proxy.hostname, proxy.port or PROXY_PORTS[proxy.scheme]) if proxy else (self.host, self.port)
        self.sock = self._wire = socket.create_connection(place, _CONNECT_SECONDS)
        self.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            if proxy:
                self._cross(proxy)
            self._start_tls(self._access.server_name)
        except (ConnectionError, ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError):
            raise HandshakeCut("the connection was closed during the handshake") from None
        self.sock.settimeout(_SILENCE_SECONDS)

    @contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        """Raises socket.timeout if the block takes longer. A socket's own timeout starts anew with each byte."""
        self.is_overdue = False

        def hang_up() -> None:
            self.is_overdue = True
            if self._wire:
                with suppress(OSError):
                    socket.socket.shutdown(self._wire, socket.SHUT_RDWR)  # below TLS, which the reader is inside

        timer = threading.Timer(seconds, hang_up)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if self.is_overdue:
                raise socket.timeout

    def _start_tls(self, name: str) -> None:
        self.sock = self._wire = self._access.context.wrap_socket(self.sock, server_hostname=name)

    def _cross(self, proxy: SplitResult) -> None:
        """As in kubectl, an https proxy's certificate is checked against the cluster's authorities."""
        if proxy.scheme == "https":
            self._start_tls(proxy.hostname or "")
        (_ask_socks if proxy.scheme == "socks5" else _ask_http)(self.sock, proxy, self.host, self.port)
        if proxy.scheme == "https":  # the ssl module can't put TLS on a TLS socket
            near, far = socket.socketpair()
            threading.Thread(target=_relay, args=(far, self.sock), daemon=True).start()
            near.settimeout(_CONNECT_SECONDS)
            self.sock = self._wire = near


def _ask_http(wire: socket.socket, proxy: SplitResult, host: str, port: int) -> None:
    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    login = base64.b64encode(b":".join(_login(proxy))).decode()
    authorization = f"Proxy-Authorization: Basic {login}\r\n" if proxy.username else ""
    wire.sendall(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{authorization}\r\n".encode())
    with http.client.HTTPResponse(wire, method="CONNECT") as reply:
        reply.begin()
        if reply.status != 200:
            raise OSError(f"the proxy refuses the connection with HTTP {reply.status}")


def _ask_socks(wire: socket.socket, proxy: SplitResult, host: str, port: int) -> None:
    """RFC 1928, with the login of RFC 1929. The proxy resolves the server's name."""
    wire.sendall(b"\5" + _counted(b"\0\2" if proxy.username else b"\0"))
    method = _receive(wire, 2)[1]
    if method == 2:
        wire.sendall(b"\1" + b"".join(map(_counted, _login(proxy))))
    if method not in (0, 2) or (method == 2 and _receive(wire, 2)[1]):
        raise OSError("the proxy refuses the login")
    try:
        address = ipaddress.ip_address(host)
        target = (b"\1" if address.version == 4 else b"\4") + address.packed
    except ValueError:
        target = b"\3" + _counted(host.encode())
    wire.sendall(b"\5\1\0" + target + port.to_bytes(2, "big"))
    _, status, _, address_type = _receive(wire, 4)
    if status:
        raise OSError(f"the proxy refuses the connection with SOCKS status {status}")
    _receive(wire, (_SOCKS_ADDRESS_BYTES.get(address_type) or _receive(wire, 1)[0]) + 2)


def _login(proxy: SplitResult) -> list[bytes]:
    return [unquote(part or "").encode() for part in (proxy.username, proxy.password)]


def _counted(field: bytes) -> bytes:
    if len(field) > 255:
        raise OSError("a name or password is too long for SOCKS")
    return bytes([len(field)]) + field


def _receive(wire: socket.socket, size: int) -> bytes:
    received = b""
    while len(received) < size:
        if not (more := wire.recv(size - len(received))):
            raise ConnectionResetError
        received += more
    return received


def _relay(local: socket.socket, proxy: socket.socket) -> None:
    """Until either side closes. Each read takes a whole TLS record, so nothing waits where select can't see it."""
    with local, proxy, suppress(OSError):
        while True:
            for source in select.select([local, proxy], [], [])[0]:
                if not (data := source.recv(65536)):
                    return
                (proxy if source is local else local).sendall(data)
