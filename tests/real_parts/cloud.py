"""A mock of the calls to Keystone, Nova, Neutron and Octavia with which OCCM starts and initialises a Node."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ADDRESS = "198.18.0.50"
KEYSTONE, NOVA, NEUTRON, OCTAVIA = (f"{name}.lab.test" for name in ("keystone", "nova", "neutron", "octavia"))
ZONE = "zone-1"
_PORT = 5000
# As in a real catalog, Neutron's and Octavia's URLs have no version. So OCCM asks them for one when it starts.
_CATALOG = {"compute": f"{NOVA}:{_PORT}/v2.1", "network": f"{NEUTRON}:{_PORT}", "load-balancer": f"{OCTAVIA}:{_PORT}"}


def cloud_conf(load_balancer=True):
    """Without its search-order, OCCM may ask a metadata address."""
    return f"""\
[Global]
auth-url=http://{KEYSTONE}:{_PORT}/v3
user-id=kubernetes
password=SECRET-openstack-password
tenant-id=lab
[LoadBalancer]
enabled={str(load_balancer).lower()}
[Metadata]
search-order=configDrive
"""


class Cloud:
    """Make it in a thread on the hub's network. `servers` gives each server's address by its name, which is its id."""

    def __init__(self, lab, servers):
        self.servers = dict(servers)
        self.asked = set()  # the host names by which it was reached
        lab.add_hub_address(ADDRESS)
        self._http = ThreadingHTTPServer((ADDRESS, _PORT), _Handler)
        self._http.cloud = self
        threading.Thread(target=self._http.serve_forever, daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, host, path, query):
        """The body, or None for what the cloud lacks."""
        self.asked.add(host)
        if (host, path) == (KEYSTONE, "/v3/auth/tokens"):
            catalog = [
                {"type": kind, "endpoints": [{"interface": "public", "url": f"http://{url}"}]}
                for kind, url in _CATALOG.items()
            ]
            return {"token": {"expires_at": "2999-01-01T00:00:00Z", "catalog": catalog}}
        if host in (NEUTRON, OCTAVIA) and path == "/":
            return {"versions": [{"id": "v2.0", "status": "CURRENT"}]}
        if (host, path) == (NEUTRON, "/v2.0/ports"):
            return {"ports": [{"status": "ACTIVE", "fixed_ips": [{"ip_address": self.servers[query["device_id"]]}]}]}
        if (host, path) == (NOVA, "/v2.1/servers/detail"):
            return {"servers": [_server(name) for name in self.servers if re.search(query["name"], name)]}
        name = path.removeprefix("/v2.1/servers/")
        return {"server": _server(name)} if host == NOVA and name in self.servers else None


def _server(name):
    flavor = {"original_name": "small"}
    return {"id": name, "name": name, "status": "ACTIVE", "flavor": flavor, "OS-EXT-AZ:availability_zone": ZONE}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self, status=200):
        url = urlsplit(f"//{self.headers['Host']}{self.path}")
        body = self.server.cloud.answer(url.hostname, url.path, dict(parse_qsl(url.query)))
        self.send_response(status if body else 404)
        self.send_header("Content-Type", "application/json")
        self.send_header("X-Subject-Token", "token")
        self.end_headers()
        self.wfile.write(json.dumps(body or {}).encode())

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET(201)

    def log_message(self, *_):
        pass
