"""Just enough of an API server for CoreDNS's real kubernetes plugin. Old releases read Endpoints, new ones slices."""

import contextlib
import datetime
import ipaddress
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import TCPServer, ThreadingMixIn

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.differential.answers.world import NAMESPACES, SERVICES

PORT = 6443


def _metadata(service):
    labels = {"kubernetes.io/service-name": service.name}
    return {"name": service.name, "namespace": service.namespace, "labels": labels}


def _ports(service):
    return [{"name": name, "protocol": protocol, "port": 443} for name, protocol in service.ports]


def service_object(service):
    addresses = ["None"] if service.headless else list(service.addresses)
    spec = {"clusterIPs": addresses, "clusterIP": "".join(addresses[:1]), "externalIPs": service.external_addresses}
    if service.external_name:
        spec = {"type": "ExternalName", "externalName": service.external_name}
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": _metadata(service),
        "spec": {**spec, "ports": _ports(service)},
    }


def _endpoints(service):
    addresses = [{"ip": address, "hostname": name} for name, address, *_ in service.endpoints]
    return {"metadata": _metadata(service), "subsets": [{"addresses": addresses, "ports": _ports(service)}]}


def _slice(service):
    ready = [{"addresses": [address], "hostname": name or None} for name, address, *_ in service.endpoints]
    return {"metadata": _metadata(service), "addressType": "IPv4", "endpoints": ready, "ports": _ports(service)}


def _list(kind, items, version="v1"):
    return {"apiVersion": version, "kind": f"{kind}List", "metadata": {"resourceVersion": "1"}, "items": list(items)}


_BACKED = [service for service in SERVICES if service.endpoints]
_PATHS = {
    "/version": {"major": "1", "minor": "18"},  # so that an old release asks for no EndpointSlices
    "/api/v1/namespaces": _list("Namespace", ({"metadata": {"name": name}} for name in NAMESPACES)),
    "/api/v1/pods": _list("Pod", ()),
    "/api/v1/services": _list("Service", map(service_object, SERVICES)),
    "/api/v1/endpoints": _list("Endpoints", map(_endpoints, _BACKED)),
    "/apis/discovery.k8s.io/v1/endpointslices": _list("EndpointSlice", map(_slice, _BACKED), "discovery.k8s.io/v1"),
}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # clients are killed, not stopped
            super().handle()

    def do_GET(self):
        path, _, query = self.path.partition("?")
        if "watch=true" in query:
            self.rfile.read(1)  # nothing ever changes: wait for the client to go
            self.close_connection = True
            return
        body = json.dumps(_PATHS.get(path, {})).encode()
        self.send_response(200 if path in _PATHS else 404)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class FakeApi(ThreadingMixIn, TCPServer):
    """Listens on the calling thread's network. `account` becomes a pod's service account folder."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, address: str, account: Path):
        super().__init__((address, PORT), _Handler)
        self.environment = {"KUBERNETES_SERVICE_HOST": address, "KUBERNETES_SERVICE_PORT": str(PORT)}
        self.environment["KUBE_FEATURE_WatchListClient"] = "false"  # list first, as older clients do
        _write_account(address, account)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(account / "ca.crt", account / "server.key")
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


def _write_account(address, account):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=api")
    now, week = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=7)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - week, now + week)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    account.mkdir(parents=True)
    (account / "token").write_text("unchecked")
    (account / "ca.crt").write_bytes(certificate.public_bytes(pem))
    (account / "server.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
