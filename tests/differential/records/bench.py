"""A real API server, the controllers that make pods and EndpointSlices, and real CoreDNS processes beside them."""

import contextlib
import ipaddress
import random

import dns.message
import dns.query
import dns.rcode
import dns.rdatatype

from plugins.module_utils.kube.objects import dig, ref
from tests.differential.records.generator import NODE, thing
from tests.lab.inside import inside
from tests.lab.network import HUB_ADDRESS, Lab
from tests.lab.process import wait_for
from tests.lab.tools import tool
from tests.live.control_plane import ControlPlane

_CONTROLLERS = "--controllers=statefulset,endpointslice,endpointslicemirroring"
_RBAC = "rbac.authorization.k8s.io/v1"


def corefile(option, port=53):
    return f".:{port} {{\nkubernetes cluster.local in-addr.arpa ip6.arpa {{\n{option}\n}}\n}}\n"


class Bench:
    def __init__(self, lab):
        self.lab, self.plane, self._port = lab, ControlPlane(lab, lab.host("cp")), 5300
        options = ("--leader-elect=false", "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=200")
        lab.hub.spawn(tool("kube-controller-manager"), f"--kubeconfig={self.plane.kubeconfig}", _CONTROLLERS, *options)
        self.plane.put(thing("v1", "Node", "", NODE))

    def all(self, version, kind):
        return list(self.plane.client.each(ref(version, kind)))

    def apply(self, objects, seed):
        """In the kubelet's place, give each pod an address. Returns the namespaces in which one is not ready."""
        for item in objects:
            self.plane.put(item)
        wanted = sum(item["spec"].get("replicas", 1) for item in objects if item["kind"] in ("StatefulSet", "Pod"))
        wait_for(lambda: len(self.all("v1", "Pod")) == wanted, "the StatefulSets' pods", 180, 0.5)
        chance, unready = random.Random(seed), set()
        for number, pod in enumerate(self.all("v1", "Pod"), start=1):
            namespace, is_ready = pod["metadata"]["namespace"], chance.random() < 0.9
            status = {"phase": "Running", "podIP": str(ipaddress.ip_address("10.244.0.0") + number)}
            status["conditions"] = [{"type": "Ready", "status": str(is_ready)}]
            self.plane.edit(
                ref("v1", "Pod", namespace, pod["metadata"]["name"]), {"status": status}, subresource="/status"
            )
            unready |= set() if is_ready else {namespace}
        versions = []

        def have_settled():
            slices = self.all("discovery.k8s.io/v1", "EndpointSlice")
            versions.append([item["metadata"]["resourceVersion"] for item in slices])
            return versions[-3:] == versions[-1:] * 3 and any(dig(item, "endpoints") for item in slices)

        wait_for(have_settled, "the EndpointSlices", 180, 1.5)
        return unready

    def account(self, name, rules):
        """The kubeconfig of a new ServiceAccount with such a role."""
        subject = {"kind": "ServiceAccount", "name": name, "namespace": "kube-system"}
        self.plane.put(thing("v1", "ServiceAccount", "kube-system", name))
        self.plane.put(thing(_RBAC, "ClusterRole", "", name, rules=rules))
        role = {"kind": "ClusterRole", "name": name}
        self.plane.put(thing(_RBAC, "ClusterRoleBinding", "", name, roleRef=role, subjects=[subject]))
        token = self.plane.post(ref("v1", "ServiceAccount", "kube-system", name), "/token", {"spec": {}})
        path = self.lab.dir / f"{name}.kubeconfig"
        path.write_text(self.plane.kubeconfig_text({"token": token["status"]["token"]}))
        return path

    def start(self, option, kubeconfig):
        """Returns its port, and the process."""
        self._port += 1
        path = self.lab.dir / f"Corefile-{self._port}"
        path.write_text(corefile(f"{option}\nkubeconfig {kubeconfig} lab", self._port))
        return self._port, self.lab.hub.spawn(tool("coredns"), "-conf", path)

    def ask(self, port, name, kind):
        """The reply's kind, and its addresses."""
        reply = dns.query.tcp(dns.message.make_query(name, kind), HUB_ADDRESS, 30, port)
        records = [record for group in reply.answer if dns.rdatatype.to_text(group.rdtype) == kind for record in group]
        if reply.rcode():
            return dns.rcode.to_text(reply.rcode()).lower(), set()
        end = "service" if records else "alias" if reply.answer else "nodata"
        return end, {record.address for record in records if kind in ("A", "AAAA")}


@contextlib.contextmanager
def bench():
    with Lab() as lab, inside(lab.hub):
        yield Bench(lab)
