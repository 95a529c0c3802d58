"""A real kubeadm cluster on lab nodes: kubelet, containerd, kube-proxy and CoreDNS.

cluster = Cluster(lab)
cp, worker = cluster.add_node("cp", "resolved"), cluster.add_node("worker", "nm")  # packages only
cluster.init(cp); cluster.join(worker)
cluster.kubectl("get", "pods")       # in kube-system
"""

import json
import re
import resource
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from tests.lab import kubelet, nodes
from tests.lab.hosts import Link
from tests.lab.network import HUB_ADDRESS, Lab
from tests.lab.node_image import CONTROL_PLANE, PAUSE_IMAGE, REGISTRY, images
from tests.lab.nodes import Node
from tests.lab.process import Word, wait_for
from tests.lab.tools import COREDNS_VERSION, KUBERNETES_VERSION, tool

POD_SUBNET = "198.19.0.0/17"  # the node at 198.18.1.N has 198.19.N.0/24
SERVICE_SUBNET = "198.19.128.0/24"
API_SERVICE, CLUSTER_DNS = "198.19.128.1", "198.19.128.10"
MAX_NODES = 9
PATIENCE = 300  # seconds; the kubelet's back-off alone can take minutes
KUBEADM_CONFIG = "/root/kubeadm.yaml"
PATCHES = "/etc/kubernetes/patches"
ADMIN_CONF = "/etc/kubernetes/admin.conf"
_KUBEADM_API = "kubeadm.k8s.io/v1beta4"

# Without CAP_SYS_RESOURCE nothing may lower an OOM score.
_CONTAINERD = f"""\
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "{PAUSE_IMAGE}"
  restrict_oom_score_adj = true
  disable_apparmor = true
  cni.bin_dir = "/usr/lib/cni"
"""
_ROUTES_UNIT = """\
[Unit]
Before=kubelet.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -c 'until ip -batch /etc/lab-routes; do sleep 0.5; done; sysctl net.ipv4.ip_forward=1'
[Install]
WantedBy=multi-user.target
"""
_ETCD_UNIT = """\
[Service]
ExecStart=/usr/bin/etcd --data-dir /var/lib/lab-etcd --listen-client-urls http://0.0.0.0:2379 \
--advertise-client-urls http://127.0.0.1:2379
Restart=always
[Install]
WantedBy=multi-user.target
"""


@dataclass
class Cluster:
    lab: Lab
    domain: str = "cluster.local"
    external_cloud: bool = False
    kubelet_settings: dict[str, object] = field(default_factory=dict)
    cluster_settings: dict[str, object] = field(default_factory=dict)
    nodes: list[Node] = field(default_factory=list)

    @property
    def control_plane(self) -> Node:
        return self.nodes[0]

    def add_node(self, name: str, flavour: str) -> Node:
        """A host as it is just before kubeadm runs. The first becomes the control plane."""
        node = nodes.boot(self.lab, name, flavour)
        self.nodes.append(node)
        number = int(node.address.rpartition(".")[2])
        self.lab.ip(self.lab.hub, f"route add 198.19.{number}.0/24 via {node.address}")
        programs = {f"/usr/bin/{name}": Link(str(tool(name))) for name in ("kubeadm", "kubelet", "kubectl", "etcd")}
        node.seed({**kubelet.PACKAGE_FILES, **programs, **_network_files(number)})
        node.sh("systemctl daemon-reload; systemctl enable --now lab-routes containerd; systemctl enable kubelet")
        for image in ("pause", "kube-proxy", "coredns", "client", *(CONTROL_PLANE if len(self.nodes) == 1 else ())):
            node.run("ctr", "--namespace=k8s.io", "images", "import", images() / f"{image}.tar")
        return node

    def init_configuration(self) -> str:
        node = self.control_plane
        documents = [
            {
                "apiVersion": _KUBEADM_API,
                "kind": "InitConfiguration",
                "localAPIEndpoint": {"advertiseAddress": node.address},
                "nodeRegistration": self._registration(node),
            },
            {
                "apiVersion": _KUBEADM_API,
                "kind": "ClusterConfiguration",
                "kubernetesVersion": f"v{KUBERNETES_VERSION}",
                "imageRepository": REGISTRY,
                "dns": {"imageTag": f"v{COREDNS_VERSION}"},
                "etcd": {"external": {"endpoints": ["http://127.0.0.1:2379"]}},
                "networking": {"dnsDomain": self.domain, "serviceSubnet": SERVICE_SUBNET, "podSubnet": POD_SUBNET},
                **self.cluster_settings,
            },
            {
                "apiVersion": "kubelet.config.k8s.io/v1beta1",
                "kind": "KubeletConfiguration",
                "cgroupDriver": "cgroupfs",
                "oomScoreAdj": 0,
                "maxOpenFiles": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
                "failSwapOn": False,
                "imageGCHighThresholdPercent": 100,  # a collected image could not be pulled again
                "evictionHard": {"nodefs.available": "0%", "imagefs.available": "0%"},
                **self.kubelet_settings,
            },
            {
                "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
                "kind": "KubeProxyConfiguration",
                "clusterCIDR": POD_SUBNET,
                "oomScoreAdj": 0,
                "conntrack": {"maxPerCore": 0},  # the table's size is the whole machine's
            },
        ]
        return "\n---\n".join(json.dumps(document, indent=1) for document in documents)

    def init(self) -> None:
        node = self.control_plane
        node.seed({"/etc/systemd/system/etcd.service": _ETCD_UNIT, KUBEADM_CONFIG: self.init_configuration()})
        node.run("systemctl", "enable", "--now", "etcd")
        self.kubeadm(node, "init", "--config", KUBEADM_CONFIG, "--skip-phases=addon/coredns")
        # Skipping the add-on has also marked it as disabled, for upgrades too.
        self.kubeadm(node, "init", "phase", "upload-config", "kubeadm", "--config", KUBEADM_CONFIG)
        self._wait_for_service_rules(node)  # a CoreDNS that dials the API too early is unready for 30 s more
        manifest = self.kubeadm(
            node, "init", "phase", "addon", "coredns", "--config", KUBEADM_CONFIG, "--print-manifest"
        )
        self.kubectl("apply", "-f", "-", input=_for_old_coredns(manifest))
        wait_for(lambda: self.get("serviceaccount", "default"), "the default service account", PATIENCE, 1)

    def join(self, node: Node) -> None:
        token = self.kubeadm(self.control_plane, "token", "create").strip()
        discovery = self.get("configmap", "cluster-info", "--namespace=kube-public")["data"]["kubeconfig"]
        configuration = {
            "apiVersion": _KUBEADM_API,
            "kind": "JoinConfiguration",
            "discovery": {"file": {"kubeConfigPath": "/root/discovery.conf"}, "tlsBootstrapToken": token},
            "nodeRegistration": self._registration(node),
        }
        node.seed({"/root/discovery.conf": discovery, KUBEADM_CONFIG: json.dumps(configuration)})
        self.kubeadm(node, "join", "--config", KUBEADM_CONFIG)

    def upgrade(self) -> None:
        """`kubeadm upgrade` to the same version. It rewrites the kubelets' files, the static pods and CoreDNS."""
        for node in self.nodes:
            verb = ["apply", f"v{KUBERNETES_VERSION}", "--yes", "--force"] if node is self.control_plane else ["node"]
            patches = ["--patches", PATCHES] if node.exists(PATCHES) else []
            output = self.kubeadm(
                node, "upgrade", *verb, *patches, "--skip-phases=preflight", "--certificate-renewal=false"
            )
            if node is self.control_plane:
                assert "Applied essential addon: CoreDNS" in output, output
                self.set_corefile(_for_old_coredns(self.corefile()))
            node.run("systemctl", "restart", "kubelet")

    def cold_start(self) -> None:
        """Cut the power of every node, then boot them all."""
        for node in self.nodes:
            node.stop()
        with ThreadPoolExecutor() as pool:
            list(pool.map(Node.start, self.nodes))

    def kubeadm(self, node: Node, *arguments: Word) -> str:
        return node.run("kubeadm", *arguments, timeout=PATIENCE).stdout

    def kubectl(self, *arguments: Word, **options) -> str:
        command = ("kubectl", "--kubeconfig", ADMIN_CONF, "--namespace=kube-system", *arguments)
        return self.control_plane.run(*command, **{"timeout": PATIENCE + 30, **options}).stdout

    def get(self, *arguments: Word) -> dict:
        return json.loads(self.kubectl("get", *arguments, "--output=json", "--request-timeout=20s"))

    def apply(self, *objects: Mapping) -> None:
        self.kubectl("apply", "-f", "-", input=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))

    def corefile(self) -> str:
        return self.get("configmap", "coredns")["data"]["Corefile"]

    def set_corefile(self, text: str) -> None:
        self.kubectl("patch", "configmap", "coredns", "--type=merge", "-p", json.dumps({"data": {"Corefile": text}}))

    def _wait_for_service_rules(self, node: Node) -> None:
        wait_for(lambda: f"{API_SERVICE}/32" in node.run("iptables-save").stdout, "kube-proxy's rules", PATIENCE, 1)

    def _registration(self, node: Node) -> dict:
        flags = {"node-ip": node.address, **({"cloud-provider": "external"} if self.external_cloud else {})}
        return {
            "imagePullPolicy": "Never",
            "ignorePreflightErrors": ["SystemVerification", "ExternalEtcdVersion"],
            "kubeletExtraArgs": [{"name": name, "value": value} for name, value in flags.items()],
        }


def _network_files(number: int) -> dict[str, str]:
    """With no default route, Services and the other nodes' pods need routes of their own."""
    routes = [f"route replace 198.19.{n}.0/24 via 198.18.1.{n}\n" for n in range(1, MAX_NODES + 1) if n != number]
    bridge = {"type": "bridge", "bridge": "cni0", "isDefaultGateway": True, "hairpinMode": True}
    bridge["ipam"] = {"type": "host-local", "subnet": f"198.19.{number}.0/24", "dataDir": "/run/cni-ipam"}
    return {
        "/etc/lab-routes": "".join([f"route replace {SERVICE_SUBNET} via {HUB_ADDRESS}\n", *routes]),
        "/etc/systemd/system/lab-routes.service": _ROUTES_UNIT,
        "/etc/cni/net.d/10-lab.conflist": json.dumps({"cniVersion": "1.0.0", "name": "lab", "plugins": [bridge]}),
        "/etc/containerd/config.toml": _CONTAINERD,
    }


def _for_old_coredns(text: str) -> str:
    """conda-forge's CoreDNS is too old for the options that kubeadm gives to `cache`."""
    return re.sub(r"cache 30 \{[^}]*\}", "cache 30", text)
