"""The fake API server, with this test's Services. Old releases read Endpoints, and new ones EndpointSlices."""

import json

from tests.differential import fake_api
from tests.differential.answers.world import NAMESPACES, SERVICES


def _metadata(service):
    labels = {"kubernetes.io/service-name": service.name}
    return {"name": service.name, "namespace": service.namespace, "labels": labels}


def _ports(service):
    return [{"name": name, "protocol": protocol, "port": 443} for name, protocol in service.ports]


def _service(service):
    addresses = ["None"] if service.headless else list(service.addresses)
    spec = {"clusterIPs": addresses, "clusterIP": "".join(addresses[:1]), "externalIPs": service.external_addresses}
    if service.external_name:
        spec = {"type": "ExternalName", "externalName": service.external_name}
    return {"metadata": _metadata(service), "spec": {**spec, "ports": _ports(service)}}


def _endpoints(service):
    addresses = [{"ip": address, "hostname": name} for name, address in service.endpoints]
    return {"metadata": _metadata(service), "subsets": [{"addresses": addresses, "ports": _ports(service)}]}


def _slice(service):
    ready = [{"addresses": [address], "hostname": name or None} for name, address in service.endpoints]
    return {"metadata": _metadata(service), "addressType": "IPv4", "endpoints": ready, "ports": _ports(service)}


def _list(kind, items, version="v1"):
    return {"apiVersion": version, "kind": f"{kind}List", "metadata": {"resourceVersion": "1"}, "items": list(items)}


_BACKED = [service for service in SERVICES if service.endpoints]
_LISTS = {
    "/api/v1/namespaces": _list("Namespace", ({"metadata": {"name": name}} for name in NAMESPACES)),
    "/api/v1/pods": _list("Pod", ()),
    "/api/v1/services": _list("Service", map(_service, SERVICES)),
    "/api/v1/endpoints": _list("Endpoints", map(_endpoints, _BACKED)),
    "/apis/discovery.k8s.io/v1/endpointslices": _list("EndpointSlice", map(_slice, _BACKED), "discovery.k8s.io/v1"),
}


class _Handler(fake_api._Handler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        if path not in _LISTS or "watch=true" in query:
            super().do_GET()
            return
        body = json.dumps(_LISTS[path]).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Api(fake_api.FakeApi):
    def __init__(self, address, account):
        super().__init__(address, account)
        self.RequestHandlerClass = _Handler
        self.environment["KUBE_FEATURE_WatchListClient"] = "false"  # list first, as older clients do
