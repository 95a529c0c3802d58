"""Puts the real OCCM and node cache into the pods that the doubles of tests/live leave hollow."""

import base64

from tests.live.doubles import CLUSTER_DNS, on
from tests.live.objects import ref
from tests.real_parts import programs
from tests.real_parts.programs import Container

UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized"
_PROGRAMS = {"occm": programs.OCCM, "node-local-dns": programs.NODE_CACHE}
_STARTS = 3  # then the pod stays in its back-off


class RealPods:
    """It also keeps pods off uninitialised nodes, and refuses queries to a DNS Service without endpoints."""

    def __init__(self, world):
        self.world = world
        self._containers = {}  # by the pod's uid
        self._refuses = False
        doubles = world.doubles
        with doubles.lock:
            doubles.crashes, doubles.unprobed, doubles.on_tick = self._has_crashed, self._is_starting, self._tick

    def close(self):
        with self.world.doubles.lock:
            self.world.doubles.reset()
            for container in self._containers.values():
                container.stop()
            self._refuse(False)

    def containers(self, app):
        with self.world.doubles.lock:
            uids = [pod["metadata"]["uid"] for pod in self.world.pods(app).values()]
            return [self._containers[uid] for uid in uids if uid in self._containers]

    def log(self, path):
        """What a kubelet serves at /containerLogs/NAMESPACE/POD/CONTAINER. Only OCCM's is known."""
        if not path.startswith("/containerLogs/"):
            return ""
        pod = self.world.pods("occm").get(path.split("/")[3])
        container = self._containers.get(pod["metadata"]["uid"]) if pod else None
        return container.log if container else ""

    def nodes(self):
        return {node["metadata"]["name"]: node for node in self.world.client.each(ref("v1", "Node"))}

    def tainted(self):
        taints = {name: node["spec"].get("taints", []) for name, node in self.nodes().items()}
        return {name for name in taints if any(taint["key"] == UNINITIALIZED for taint in taints[name])}

    def _tick(self):
        self._reap()
        self.world.doubles.schedulable = sorted(self.nodes().keys() - self.tainted())
        self._refuse(not self.world.doubles.endpoints)

    def _reap(self):
        uids = {pod["metadata"]["uid"] for pod in self.world.client.each(ref("v1", "Pod"))}
        for uid in self._containers.keys() - uids:
            self._containers.pop(uid).stop()

    def _refuse(self, refuses):
        route = f"unreachable {CLUSTER_DNS}" if refuses else f"{CLUSTER_DNS} dev eth0"
        for host in self.world.hosts if refuses != self._refuses else []:
            self.world.lab.ip(host, f"route replace {route}")
        self._refuses = refuses

    def _has_crashed(self, pod):
        program, uid = _PROGRAMS.get(pod["metadata"]["labels"]["k8s-app"]), pod["metadata"]["uid"]
        if not program:
            return False
        if uid not in self._containers:
            self._reap()  # the pod before it had the same ports
            self._containers[uid] = self._create(pod, program)
        container = self._containers[uid]
        crashed = not container.running
        if crashed and len(container.runs) < _STARTS:
            container.start()
        return crashed

    def _is_starting(self, pod):
        """OCCM has no readiness probe. The node cache is held back until it listens."""
        container = self._containers.get(pod["metadata"]["uid"])
        return pod["metadata"]["labels"]["k8s-app"] == "node-local-dns" and "CoreDNS-" not in container.log

    def _create(self, pod, program):
        spec = pod["spec"]
        host, (container,) = self.world.doubles.hosts[spec["nodeName"]], spec["containers"]
        return Container(
            host,
            program,
            [word for word in container["args"] if word != f"/bin/{program}"],
            _resolv_conf(spec, host),
            dict(self._volumes(spec)),
            more_hosts="".join(f"{one['ip']} {' '.join(one['hostnames'])}\n" for one in spec.get("hostAliases", [])),
            env={variable["name"]: variable["value"] for variable in container.get("env", [])},
            uid=pod["metadata"]["uid"],
        )

    def _volumes(self, spec):
        folders = {mount["name"]: mount["mountPath"] for mount in spec["containers"][0]["volumeMounts"]}
        for volume in spec["volumes"]:
            if source := volume.get("secret"):
                data = self.world.client.get(ref("v1", "Secret", "kube-system", source["secretName"]))["data"]
                data = {key: base64.b64decode(value).decode() for key, value in data.items()}
            else:
                source = volume["configMap"]
                data = self.world.client.get(ref("v1", "ConfigMap", "kube-system", source["name"]))["data"]
            for entry in source.get("items") or [{"key": key, "path": key} for key in data]:
                yield f"{folders[volume['name']]}/{entry['path']}", data[entry["key"]]


def _resolv_conf(spec, host):
    """What a kubelet gives a pod on the host's network."""
    assert spec["hostNetwork"] and spec["dnsPolicy"] != "None" and "dnsConfig" not in spec, spec
    if spec["dnsPolicy"] == "ClusterFirstWithHostNet":
        search = "kube-system.svc.cluster.local svc.cluster.local cluster.local"
        return f"search {search}\nnameserver {CLUSTER_DNS}\noptions ndots:5\n"
    return on(host, on(host, "/run/double/resolv_conf").read_text().strip()).read_text()


def give_kubelets(world, resolv_conf):
    """A resolver file of their own, beside the hosts' sound one."""
    path, config = "/etc/kubernetes/pods-resolv.conf", "/var/lib/kubelet/config.yaml"
    for host in world.hosts:
        settings = host.read(config).replace("/etc/resolv.conf", path)
        host.seed({path: resolv_conf, config: settings, "/run/double/resolv_conf": f"{path}\n"})
