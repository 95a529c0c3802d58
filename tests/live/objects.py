"""The objects of a small kubeadm cluster."""

from plugins.module_utils.kube.objects import ref
from tests.live.doubles import CLUSTER_DNS

COREFILE = """\
.:53 {
    errors # SECRET-stands-for-a-plugins-credentials
    health {
        lameduck 1s
    }
    kubernetes cluster.local in-addr.arpa ip6.arpa
    forward . /etc/resolv.conf
    loop
    reload
}
"""
KUBELET_CONFIG = f"""\
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
clusterDNS:
- {CLUSTER_DNS}
clusterDomain: cluster.local
resolvConf: /etc/resolv.conf
staticPodPath: /etc/kubernetes/manifests
"""
COREDNS_MAP = ref("v1", "ConfigMap", "kube-system", "coredns")
CUSTOM_MAP = ref("v1", "ConfigMap", "kube-system", "coredns-custom")
COREDNS = ref("apps/v1", "Deployment", "kube-system", "coredns")
DNS_SERVICE = ref("v1", "Service", "kube-system", "kube-dns")
NODE_CACHE = ref("apps/v1", "DaemonSet", "kube-system", "node-local-dns")
OCCM = ref("apps/v1", "DaemonSet", "kube-system", "openstack-cloud-controller-manager")
CHART_CONFIG = ref("helm.cattle.io/v1", "HelmChartConfig", "kube-system", "rke2-coredns")


def item(target, **fields):
    metadata = {"name": target["name"], **fields.pop("metadata", {})}
    metadata.update({"namespace": target["namespace"]} if target["namespace"] else {})
    return {"apiVersion": target["api_version"], "kind": target["kind"], "metadata": metadata, **fields}


def workload(target, app, image, container=None, replicas=None, **pod):
    labels = {"k8s-app": app}
    containers = [{"name": app, "image": image, **(container or {})}]
    template = {"metadata": {"labels": labels}, "spec": {"containers": containers, **pod}}
    spec = {"selector": {"matchLabels": labels}, "template": template, **({"replicas": replicas} if replicas else {})}
    return item(target, metadata={"labels": labels}, spec=spec)


def coredns(replicas=2, **more):
    container = {
        "args": ["-conf", "/etc/coredns/Corefile"],
        "volumeMounts": [{"name": "config", "mountPath": "/etc/coredns"}],
        **more,
    }
    volumes = [{"name": "config", "configMap": {"name": "coredns"}}]
    return workload(
        COREDNS, "kube-dns", "coredns/coredns:v1.8.4", container, replicas, dnsPolicy="Default", volumes=volumes
    )


def node_cache():
    return workload(
        NODE_CACHE, "node-local-dns", "dns/k8s-dns-node-cache:1.25.0", hostNetwork=True, dnsPolicy="Default"
    )


def occm():
    container = {
        "args": ["/bin/openstack-cloud-controller-manager", "--cloud-config=/etc/config/cloud.conf"],
        "env": [{"name": "OS_PASSWORD", "value": "SECRET-in-the-environment"}],
        "volumeMounts": [{"name": "config", "mountPath": "/etc/config"}],
    }
    return workload(
        OCCM,
        "occm",
        "provider-os/openstack-cloud-controller-manager:v1.34.0",
        container,
        hostNetwork=True,
        dnsPolicy="ClusterFirstWithHostNet",
        tolerations=[{"key": "node.cloudprovider.kubernetes.io/uninitialized", "operator": "Exists"}],
        volumes=[{"name": "config", "secret": {"secretName": "cloud-config"}}],
    )


def cloud_config(keystone):
    text = f"[Global]\nauth-url=https://{keystone}:5000/v3\npassword=SECRET-openstack-password\n"
    return item(ref("v1", "Secret", "kube-system", "cloud-config"), stringData={"cloud.conf": text})


def dns_service():
    spec = {"clusterIP": CLUSTER_DNS, "selector": {"k8s-app": "kube-dns"}, "ports": [{"port": 53, "protocol": "UDP"}]}
    return item(DNS_SERVICE, metadata={"labels": {"k8s-app": "kube-dns"}}, spec=spec)


def node(host, machine_id):
    status = {
        "addresses": [{"type": "InternalIP", "address": host.address}, {"type": "Hostname", "address": host.name}],
        "conditions": [{"type": "Ready", "status": "True"}],
        "nodeInfo": {"machineID": machine_id, "kubeletVersion": "v1.34.3"},
    }
    return item(ref("v1", "Node", "", host.name), status=status)


def read_only_role():
    """For the user "reader"."""
    rbac = "rbac.authorization.k8s.io"
    rules = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]
    role, subject = {"apiGroup": rbac, "kind": "ClusterRole", "name": "reader"}, {"kind": "User", "name": "reader"}
    return [
        item(ref(f"{rbac}/v1", "ClusterRole", "", "reader"), rules=rules),
        item(ref(f"{rbac}/v1", "ClusterRoleBinding", "", "reader"), roleRef=role, subjects=[subject]),
    ]


def helm_chart_config_definition():
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": "helm.cattle.io",
        "scope": "Namespaced",
        "names": {"kind": "HelmChartConfig", "plural": "helmchartconfigs"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    return item(
        ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "helmchartconfigs.helm.cattle.io"), spec=spec
    )
