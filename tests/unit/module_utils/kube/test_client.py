"""The client against a TLS server on loopback: faults on the wire, proxies, and who signs in."""

import base64
import json
import socket
import ssl
import threading
import time
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from types import SimpleNamespace

import pytest

from plugins.module_utils.kube import client, connection
from plugins.module_utils.kube.client import ApiDown, ApiError, Client
from plugins.module_utils.kube.objects import ref
from tests.live.control_plane import issue, pem

MAPS = ref("v1", "ConfigMap", "kube-system")
GONE = (410, {"message": "The provided continue parameter is too old"})


def page(*names, token=""):
    return 200, {"items": [{"metadata": {"name": name}} for name in names], "metadata": {"continue": token}}


def head_of(wire):
    head = b""
    while not head.endswith(b"\r\n\r\n") and (byte := wire.recv(1)):
        head += byte
    return head.decode()


@pytest.fixture
def lab(tmp_path):
    """`replies` are a status and a body, or bytes that never end. `cuts` handshakes are cut first."""
    authority = issue("CN=test")
    (tmp_path / "ca.crt").write_bytes(pem(authority)[1])
    (tmp_path / "server.pem").write_bytes(b"".join(pem(issue("CN=server", authority, "127.0.0.1"))))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem")
    state, servers = SimpleNamespace(replies=[], heads=[], cuts=0, tls=tls, authority=authority), []

    def listen(serve):
        class Handler(StreamRequestHandler):
            def handle(self):
                with suppress(OSError):
                    serve(self.request)

        servers.append(server := ThreadingTCPServer(("127.0.0.1", 0), Handler))
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server.server_address[1]

    def api(raw):
        if state.cuts:
            state.cuts -= 1
            raw.recv(4096)
            return
        with tls.wrap_socket(raw, server_side=True) as wire:
            while head := head_of(wire):
                state.heads.append(head)
                reply = state.replies.pop(0) if state.replies else (200, {"gitVersion": "v1"})
                while isinstance(reply, bytes):
                    wire.sendall(reply)
                    reply = b"0"
                    time.sleep(0.02)
                body = json.dumps(reply[1])
                wire.sendall(f"HTTP/1.1 {reply[0]} -\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())

    def connect(user=None, **cluster):
        cluster = {"server": f"https://127.0.0.1:{state.port}", "certificate-authority": "ca.crt", **cluster}
        config = {
            "current-context": "a",
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "clusters": [{"name": "a", "cluster": cluster}],
            "users": [{"name": "a", "user": user or {"token": "a"}}],
        }
        (tmp_path / "config").write_text(json.dumps(config))
        return Client(str(tmp_path / "config"), retry_reads=True)

    state.port, state.listen, state.connect = listen(api), listen, connect
    yield state
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_list_starts_again_after_a_410_and_gives_each_object_once(lab):
    lab.replies += [page("a", token="next"), GONE, page("a", "b")]
    assert [item["metadata"]["name"] for item in lab.connect().each(MAPS)] == ["a", "b"]
    assert ["continue=next" in head for head in lab.heads] == [False, True, False]


def test_a_list_that_keeps_expiring_fails(lab):
    lab.replies += [page("a", token="next"), GONE] * 20
    with pytest.raises(ApiError, match="too old"):
        list(lab.connect().each(MAPS))


def test_a_cut_handshake_is_tried_again_also_for_a_write(lab):
    lab.cuts = 2
    lab.connect().create({**MAPS, "name": "a"}, {})
    assert (lab.cuts, len(lab.heads)) == (0, 1)


@pytest.mark.parametrize("reused", [False, True])
@pytest.mark.parametrize("start", [b"X-Endless: ", b"Content-Length: 99999\r\n\r\n", b"Connection: close\r\n\r\n"])
def test_a_trickling_reply_meets_a_deadline(lab, monkeypatch, start, reused):
    api = lab.connect()
    if reused:
        api.version()
    monkeypatch.setattr(client, "_REPLY_SECONDS", 0.3)
    lab.replies.append(b"HTTP/1.1 200 OK\r\n" + start)
    with pytest.raises(ApiDown, match="timed out"):
        api.version()


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
def test_the_server_is_reached_through_each_proxy_that_kubectl_takes(lab, scheme):
    asked = []

    def proxy(wire):
        wire = lab.tls.wrap_socket(wire, server_side=True) if scheme == "https" else wire
        for answer in (
            (b"\5\2", b"\1\0", b"\5\0\0\1" + bytes(6)) if scheme == "socks5" else (b"HTTP/1.1 200 OK\r\n\r\n",)
        ):
            asked.append(wire.recv(4096))
            wire.sendall(answer)
        connection._relay(socket.create_connection(("127.0.0.1", lab.port)), wire)

    lab.replies.append((200, {"gitVersion": "v" * 200_000}))
    api = lab.connect(**{"proxy-url": f"{scheme}://me:p%40ss@127.0.0.1:{lab.listen(proxy)}"})
    assert (api.version(), api.version()) == ("v" * 200_000, "v1")
    if scheme == "socks5":
        assert asked == [b"\5\2\0\2", b"\1\2me\4p@ss", b"\5\1\0\1\x7f\0\0\1" + lab.port.to_bytes(2, "big")]
    else:
        assert asked[0].startswith(b"CONNECT 127.0.0.1:%d " % lab.port) and base64.b64encode(b"me:p@ss") in asked[0]


@pytest.mark.parametrize(("scheme", "answer"), [("http", b"HTTP/1.1 407 No\r\n\r\n"), ("socks5", b"\5\xff")])
def test_a_proxys_refusal_is_named(lab, scheme, answer):
    port = lab.listen(lambda wire: wire.recv(4096) and wire.sendall(answer))
    with pytest.raises(ApiDown, match="the proxy refuses"):
        lab.connect(**{"proxy-url": f"{scheme}://127.0.0.1:{port}"}).version()


def plugin(tmp_path, **fields):
    script = f"""printf %s "$KUBERNETES_EXEC_INFO" >{tmp_path}/info; echo '{{"status": {{"token": "plugin"}}}}'"""
    return {"exec": {"command": "sh", "args": ["-c", script], **fields}}


@pytest.mark.parametrize("own", ["token", "tokenFile", "certificate", "nothing"])
def test_the_exec_plugin_runs_only_for_a_user_with_no_credentials_of_their_own(lab, tmp_path, own):
    (tmp_path / "token").write_text("from-file\n")
    (tmp_path / "user.pem").write_bytes(b"".join(pem(issue("CN=user", lab.authority))))
    user, token = {
        "token": ({"token": "inline"}, ["inline"]),
        "tokenFile": ({"tokenFile": "token"}, ["from-file"]),
        "certificate": ({"client-certificate": "user.pem", "client-key": "user.pem"}, []),
        "nothing": ({}, ["plugin"]),
    }[own]
    lab.connect(user | plugin(tmp_path)).version()
    assert [line.split()[-1] for line in lab.heads[0].splitlines() if "Bearer" in line] == token
    assert (tmp_path / "info").exists() == (own == "nothing")


def test_a_plugin_that_asks_for_the_cluster_gets_the_authoritys_data_and_its_extension(lab, tmp_path):
    extensions = [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a"}}, {"name": "other"}]
    lab.connect(plugin(tmp_path, provideClusterInfo=True), extensions=extensions)
    assert json.loads((tmp_path / "info").read_text())["spec"]["cluster"] == {
        "server": f"https://127.0.0.1:{lab.port}",
        "certificate-authority-data": base64.b64encode((tmp_path / "ca.crt").read_bytes()).decode(),
        "config": {"audience": "a"},
    }
