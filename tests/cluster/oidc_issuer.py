"""A stand-in OIDC issuer behind a Service, and a token that it has signed."""

import base64
import datetime
import json
import time

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.cluster.deployment import Deployment

PORT, CLUSTER_IP = 5556, "198.19.128.56"
CERTIFICATE = "/etc/kubernetes/pki/issuer.crt"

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


class Issuer:
    """It runs on the control plane node."""

    def __init__(self, cluster: Deployment):
        self._cluster, self._node = cluster, cluster.control_plane
        self.name = f"dex.kube-system.svc.{cluster.domain}"
        self._url = f"https://{self.name}:{PORT}"
        flags = {"oidc-issuer-url": self._url, "oidc-client-id": "lab", "oidc-ca-file": CERTIFICATE}
        self.api_server_arguments = [{"name": name, "value": value} for name, value in flags.items()]

    def start(self) -> None:
        pem = serialization.Encoding.PEM
        modulus = _KEY.public_key().public_numbers().n.to_bytes(256, "big")
        discovery = {"issuer": self._url, "jwks_uri": f"{self._url}/keys"}
        files = {
            CERTIFICATE: _certificate(self.name).public_bytes(pem),
            "/srv/issuer.key": _KEY.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
            "/srv/issuer.py": _SERVER,
            "/srv/issuer/.well-known/openid-configuration": json.dumps(discovery),
            "/srv/issuer/keys": json.dumps({"keys": [{"kty": "RSA", "e": "AQAB", "n": _encode(modulus)}]}),
            "/etc/systemd/system/issuer.service": _UNIT,
        }
        self._node.seed(files)
        self._node.run("systemctl", "enable", "--now", "issuer")

    def expose(self) -> None:
        common, ports = {"apiVersion": "v1", "metadata": {"name": "dex"}}, [{"name": "https", "port": PORT}]
        self._cluster.apply(
            {**common, "kind": "Service", "spec": {"clusterIP": CLUSTER_IP, "ports": ports}},
            {**common, "kind": "Endpoints", "subsets": [{"addresses": [{"ip": self._node.address}], "ports": ports}]},
        )

    def can_log_in(self) -> bool:
        claims = {"iss": self._url, "aud": "lab", "sub": "operator", "exp": int(time.time()) + 600}
        body = ".".join(_encode(json.dumps(part).encode()) for part in ({"alg": "RS256"}, claims))
        token = f"{body}.{_encode(_KEY.sign(body.encode(), padding.PKCS1v15(), hashes.SHA256()))}"
        server = (f"--server=https://{self._node.address}:6443", "--certificate-authority=/etc/kubernetes/pki/ca.crt")
        answer = self._node.run("kubectl", *server, f"--token={token}", "auth", "whoami", check=False)
        return f"{self._url}#operator" in answer.stdout


def _certificate(host: str) -> x509.Certificate:
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, host)])
    now, day = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, _KEY.public_key(), x509.random_serial_number(), now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
    return builder.sign(_KEY, hashes.SHA256())


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
