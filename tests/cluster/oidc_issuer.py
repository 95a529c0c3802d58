"""A stand-in OIDC issuer behind a Service, and a token that it has signed."""

import base64
import datetime
import json
import time

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.cluster.deployment import Deployment
from tests.lab.nodes import Node

NAME, PORT, CLUSTER_IP = "dex.kube-system.svc.cluster.local", 5556, "198.19.128.56"
URL = f"https://{NAME}:{PORT}"
CERTIFICATE = "/etc/kubernetes/pki/issuer.crt"
API_SERVER_FLAGS = {"oidc-issuer-url": URL, "oidc-client-id": "lab", "oidc-ca-file": CERTIFICATE}

_KEY = rsa.generate_private_key(65537, 2048)
_SERVER = f"""\
import http.server, ssl
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("{CERTIFICATE}", "/srv/issuer.key")
server = http.server.ThreadingHTTPServer(("", {PORT}), http.server.SimpleHTTPRequestHandler)
server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
"""
_UNIT = """\
[Service]
WorkingDirectory=/srv/issuer
ExecStart=/usr/bin/python3 /srv/issuer.py
[Install]
WantedBy=multi-user.target
"""


def start(node: Node) -> None:
    pem = serialization.Encoding.PEM
    key = {
        "kty": "RSA",
        "alg": "RS256",
        "e": "AQAB",
        "n": _encode(_KEY.public_key().public_numbers().n.to_bytes(256, "big")),
    }
    files = {
        CERTIFICATE: _certificate().public_bytes(pem),
        "/srv/issuer.key": _KEY.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
        "/srv/issuer.py": _SERVER,
        "/srv/issuer/.well-known/openid-configuration": json.dumps({"issuer": URL, "jwks_uri": f"{URL}/keys"}),
        "/srv/issuer/keys": json.dumps({"keys": [key]}),
        "/etc/systemd/system/issuer.service": _UNIT,
    }
    node.seed(files)
    node.run("systemctl", "enable", "--now", "issuer")


def expose(cluster: Deployment, node: Node) -> None:
    ports = [{"name": "https", "port": PORT}]
    service = {"apiVersion": "v1", "kind": "Service", "spec": {"clusterIP": CLUSTER_IP, "ports": ports}}
    endpoints = {
        "apiVersion": "v1",
        "kind": "Endpoints",
        "subsets": [{"addresses": [{"ip": node.address}], "ports": ports}],
    }
    cluster.apply(*({**item, "metadata": {"name": "dex"}} for item in (service, endpoints)))


def can_log_in(cluster: Deployment) -> bool:
    claims = {"iss": URL, "aud": "lab", "sub": "operator", "exp": int(time.time()) + 600}
    body = ".".join(_encode(json.dumps(part).encode()) for part in ({"alg": "RS256"}, claims))
    token = f"{body}.{_encode(_KEY.sign(body.encode(), padding.PKCS1v15(), hashes.SHA256()))}"
    node = cluster.control_plane
    server = (f"--server=https://{node.address}:6443", "--certificate-authority=/etc/kubernetes/pki/ca.crt")
    return f"{URL}#operator" in node.run("kubectl", *server, f"--token={token}", "auth", "whoami", check=False).stdout


def _certificate() -> x509.Certificate:
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, NAME)])
    now, day = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, _KEY.public_key(), x509.random_serial_number(), now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(NAME)]), critical=False)
    return builder.sign(_KEY, hashes.SHA256())


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
