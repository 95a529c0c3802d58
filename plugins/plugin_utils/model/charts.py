"""The values that decide DNS in the charts that a cluster waits for, from each chart's templates and values.yaml.

A value is named by its dotted path, and "" means that the chart has no such value.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from .taints import UNINITIALIZED

Version = tuple[int, ...]


@dataclass(frozen=True)
class Chart:
    workload: str  # "" where it is named after the release
    kind: str = "DaemonSet"
    namespace: str = ""  # where the chart ignores the release's
    policy: str = "dnsPolicy"
    default_policy: str = "ClusterFirst"
    other_defaults: Mapping[Version, str] = field(default_factory=dict)
    ignores_policy: tuple[tuple[Version, Version], ...] = ()  # the first and last version of each run
    default_known_to: Version = ()  # for a chart whose default has changed before
    host_network: bool = True
    host_network_switch: str = ""
    dns_config: str = ""
    host_aliases: str = ""
    tolerations: str = ""  # replaces the default ones
    default_tolerations: tuple[Mapping[str, Any], ...] = ({"key": UNINITIALIZED, "operator": "Exists"},)
    env: str = ""
    api_host: str = ""
    image: str = ""  # only where it decides which plugins there are
    configuration: Literal["", "cloud.conf", "coredns", "node-cache"] = ""


_ANY = ({"operator": "Exists"},)

CHARTS = {
    # kubernetes/cloud-provider-openstack
    "openstack-cloud-controller-manager": Chart(
        "openstack-cloud-controller-manager",
        other_defaults={(2, 30, 1): "ClusterFirstWithHostNet"},
        ignores_policy=(((0,), (2, 30, 0)), ((2, 30, 3), (2, 30, 6))),
        default_known_to=(2, 36, 0),
        host_aliases="hostAliases",
        tolerations="tolerations",
        env="extraEnv",
        configuration="cloud.conf",
    ),
    # kubernetes/cloud-provider-aws
    "aws-cloud-controller-manager": Chart(
        "aws-cloud-controller-manager",
        default_policy="Default",
        host_network=False,
        host_network_switch="hostNetworking",
        tolerations="tolerations",
        env="env",
    ),
    # kubernetes-sigs/cloud-provider-azure
    "cloud-provider-azure": Chart("cloud-node-manager", namespace="kube-system", policy=""),
    # kubernetes/cloud-provider-vsphere
    "vsphere-cpi": Chart("vsphere-cpi", policy="daemonset.dnsPolicy"),
    # hetznercloud/hcloud-cloud-controller-manager
    "hcloud-cloud-controller-manager": Chart(
        "hcloud-cloud-controller-manager",
        "Deployment",
        default_policy="Default",
        ignores_policy=(((0,), (1, 26, 0)),),
        host_network=False,
        host_network_switch="networking.enabled",
        dns_config="dnsConfig",
    ),
    # cilium/cilium
    "cilium": Chart("cilium", tolerations="tolerations", default_tolerations=_ANY, api_host="k8sServiceHost"),
    # projectcalico/calico
    "tigera-operator": Chart(
        "tigera-operator",
        "Deployment",
        default_policy="ClusterFirstWithHostNet",
        dns_config="dnsConfig",
        tolerations="tolerations",
        default_tolerations=_ANY,
        api_host="kubernetesServiceEndpoint.host",
    ),
    # flannel-io/flannel
    "flannel": Chart("kube-flannel-ds", policy="", tolerations="flannel.tolerations", default_tolerations=_ANY),
    # coredns/helm
    "coredns": Chart(
        "",
        "Deployment",
        policy="deployment.dnsPolicy",
        default_policy="Default",
        host_network=False,
        dns_config="deployment.dnsConfig",
        tolerations="tolerations",
        default_tolerations=(),
        env="env",
        image="coredns/coredns",
        configuration="coredns",
    ),
    # deliveryhero/helm-charts
    "node-local-dns": Chart(
        "",
        namespace="kube-system",
        policy="",
        default_policy="Default",
        default_tolerations=_ANY,
        image="registry.k8s.io/dns/k8s-dns-node-cache",
        configuration="node-cache",
    ),
}
