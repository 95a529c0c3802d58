"""A repair must not pass on a cluster whose Corefile it could not read. The API server is a mock on loopback."""

import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.cases.fleet import Fleet
from tests.live.control_plane import issue, pem
from tests.unit.module_utils.kube.test_config import kubeconfig


class NoConfigMaps(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        status = 500 if path.endswith("/configmaps") else 404 if "/configmaps/" in path else 200
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(
            json.dumps({"items": [{"metadata": {"name": "cp1"}}] if path.endswith("/nodes") else []}).encode()
        )

    def log_message(self, *_):
        pass


@pytest.fixture
def broken_cluster(tmp_path):
    (tmp_path / "server.pem").write_bytes(b"".join(pem(issue("CN=server"))))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), NoConfigMaps) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        config = json.loads(kubeconfig({"token": "a"}, f"https://127.0.0.1:{server.server_port}"))
        config["clusters"][0]["cluster"]["insecure-skip-tls-verify"] = True
        (tmp_path / "config").write_text(json.dumps(config))
        yield str(tmp_path / "config")
        server.shutdown()


@pytest.mark.parametrize("hosts", [{}, {"cp1": {"is": ["debian", "plain", "kubeadm"]}}], ids=["alone", "healthy node"])
def test_a_repair_fails_while_the_config_maps_cannot_be_listed(tmp_path, broken_cluster, hosts):
    run = Fleet(tmp_path / "fleet", {"hosts": hosts, "vars": {"noloop_kubeconfig": broken_cluster}}).launch("cluster")
    assert not run.passed and "list configmaps" in run.report["apply"]["failures"][0], run.log[-3000:]
    assert run.report["verdict"] != "clean"
