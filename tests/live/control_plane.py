"""Real etcd, kube-apiserver and kube-controller-manager for a lab. The API server runs on a light host."""

import base64
import datetime
import ipaddress
import threading

import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from plugins.module_utils.kube.client import ApiError, Client, _path
from plugins.module_utils.kube.objects import ref
from tests.lab.process import wait_for
from tests.lab.tools import tool

ADMIN_KUBECONFIG = "/etc/kubernetes/admin.conf"
TOKENS = {"reader": "SECRET-reader-token", "coredns": "SECRET-coredns-token"}
PKI = "/srv/pki"
_THRIFTY = {"GOGC": "400", "GOMAXPROCS": "1"}  # less CPU time, for more memory


def issue(subject, issuer=None, address=None):
    """A key and its certificate; a self-signed authority if there is no issuer."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string(subject)
    signer, authority = issuer or (key, None)
    now = datetime.datetime.now(datetime.timezone.utc)
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(
        authority.subject if authority else name,
        name,
        key.public_key(),
        x509.random_serial_number(),
        now - day,
        now + day,
    ).add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
    if address:
        builder = builder.add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))]), False
        )
    return key, builder.sign(signer, hashes.SHA256())


def pem(pair):
    key, certificate = pair
    plain = (serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
    return key.private_bytes(*plain), certificate.public_bytes(serialization.Encoding.PEM)


class ControlPlane:
    """Its methods work in threads that are on the lab's network."""

    def __init__(self, lab, host, controllers="deployment,replicaset,daemonset,disruption"):
        self.lab, self.host = lab, host
        self.server = f"https://{host.address}:6443"
        authority = issue("CN=lab")
        self.authority = pem(authority)[1]
        key, certificate = pem(issue("CN=kube-apiserver", authority, host.address))
        self.admin_key, self.admin_certificate = pem(issue("CN=admin,O=system:masters", authority))
        tokens = f"{TOKENS['reader']},reader,1\n{TOKENS['coredns']},coredns,2,system:masters\n"
        host.seed({f"{PKI}/ca": self.authority, f"{PKI}/key": key, f"{PKI}/crt": certificate, f"{PKI}/tokens": tokens})
        self.kubeconfig = lab.dir / "admin.conf"
        self.kubeconfig.write_text(self.kubeconfig_text())
        self._clients = threading.local()
        self.api_server = None

        host.spawn(
            tool("etcd"), "--data-dir=/run/etcd", "--heartbeat-interval=50", "--election-timeout=250", env=_THRIFTY
        )
        self.start_api_server()
        self.wait_until_ready()
        controllers = f"--controllers={controllers}"
        options = ("--leader-elect=false", "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=200")
        lab.hub.spawn(tool("kube-controller-manager"), f"--kubeconfig={self.kubeconfig}", controllers, *options)

    def kubeconfig_text(self, user=None):
        def encoded(content):
            return base64.b64encode(content).decode()

        admin = {"client-certificate-data": encoded(self.admin_certificate), "client-key-data": encoded(self.admin_key)}
        cluster = {"server": self.server, "certificate-authority-data": encoded(self.authority)}
        return yaml.safe_dump(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": "lab",
                "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
                "clusters": [{"name": "lab", "cluster": cluster}],
                "users": [{"name": "lab", "user": user or admin}],
            }
        )

    def start_api_server(self):
        self.api_server = self.host.spawn(
            tool("kube-apiserver"),
            "--etcd-servers=http://localhost:2379",
            f"--advertise-address={self.host.address}",
            "--service-cluster-ip-range=10.96.0.0/12",
            f"--tls-cert-file={PKI}/crt",
            f"--tls-private-key-file={PKI}/key",
            f"--client-ca-file={PKI}/ca",
            f"--token-auth-file={PKI}/tokens",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={PKI}/key",
            f"--service-account-signing-key-file={PKI}/key",
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            "--enable-priority-and-fairness=false",
            "--watch-cache=false",
            env=_THRIFTY,
        )

    def wait_until_ready(self):
        def is_ready():
            try:
                self.client.require_ready()
                return self.client.get(ref("v1", "Service", "default", "kubernetes"))
            except ApiError:
                return False

        wait_for(is_ready, "the API server", 180, 0.3)

    @property
    def client(self):
        if not hasattr(self._clients, "client"):
            self._clients.client = Client(str(self.kubeconfig))
        return self._clients.client

    def put(self, item):
        """Create an object, or replace it."""
        metadata = item["metadata"]
        target = ref(item["apiVersion"], item["kind"], metadata.get("namespace", ""), metadata["name"])
        self.client.delete(target)
        return self.client.create(target, item)

    def edit(self, target, fields, manager="kubectl-edit", subresource=""):
        """A merge patch as another program would send it."""
        return self.client._request("PATCH", f"{_path(target)}{subresource}?fieldManager={manager}", fields)

    def post(self, target, subresource, body):
        return self.client._request("POST", _path(target) + subresource, body)

    def end_pod(self, target):
        self.client._request("DELETE", _path(target), {"gracePeriodSeconds": 0})
