"""A double for the pages that the API server relays from every Node's kubelet."""

import contextlib
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from plugins.module_utils.kube.objects import ref
from tests.lab.network import HUB_ADDRESS
from tests.live.control_plane import issue, pem


@contextlib.contextmanager
def kubelet_pages(world, tmp_path, page):
    """`page` gives the text for a path."""

    class Pages(BaseHTTPRequestHandler):
        def do_GET(self):
            text = page(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

    (tmp_path / "pair").write_bytes(b"".join(pem(issue("CN=kubelet"))))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "pair")
    server = HTTPServer((HUB_ADDRESS, 0), Pages, bind_and_activate=False)
    super(HTTPServer, server).server_bind()  # HTTPServer's own would look the address up
    server.server_activate()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    status = {
        "addresses": [{"type": "InternalIP", "address": HUB_ADDRESS}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": server.server_address[1]}},
    }
    for host in world.hosts:
        world.plane.edit(ref("v1", "Node", "", host.name), {"status": status}, subresource="/status")
    yield
    server.shutdown()
    server.server_close()
