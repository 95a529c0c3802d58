"""The values that decide DNS in the charts that a cluster waits for, from each chart's templates and values.yaml.

A value is named by its dotted path, and "" means that the chart has no such value.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .taints import UNINITIALIZED

Version = tuple[int, ...]


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


@dataclass(frozen=True)
class Chart:
    workload: str  # "" where it is named after the release
    kind: str = "DaemonSet"
    absent_with: Mapping[str, bool] = field(default_factory=dict)  # each value with which it renders no such workload
    name_value: str = ""
    repeats_name: bool = False  # its own follows the release's, even if that holds it
    daemon_set_switch: str = ""  # where it says "DaemonSet", the pods have the default policy and no dnsConfig
    namespace: str = ""  # where the chart ignores the release's
    namespace_value: str = ""
    policy: str = "dnsPolicy"
    default_policy: str = "ClusterFirst"
    blank_policy: str = "ClusterFirst"  # where the value is "", which the API server fills in
    other_defaults: Mapping[Version, str] = field(default_factory=dict)
    since: Mapping[str, Version] = field(default_factory=dict)  # the first version that has each value
    dropped: Mapping[str, tuple[Version, Version]] = field(default_factory=dict)  # where it went, and came back
    before: Mapping[Version, Mapping[str, Any]] = field(default_factory=dict)  # the fields that differ below a version
    known_from: Version = ()  # earlier versions name their values otherwise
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
    image_tags: Mapping[Version, str] = field(default_factory=dict)  # the default from each version on; "" if unknown
    configuration: Literal["", "cloud.conf", "coredns", "node-cache"] = ""

    def at(self, version: Version) -> "Chart":
        chart = self
        for changed in sorted(self.before, reverse=True):
            chart = replace(chart, **self.before[changed]) if version < changed else chart
        return chart

    def next_with(self, path: str, version: Version) -> Version:
        """The first version from this one on that has the value."""
        version = max(version, self.since.get(path, ()))
        went, came_back = self.dropped.get(path, ((), ()))
        return came_back if went <= version < came_back else version


_ANY = ({"operator": "Exists"},)

CHARTS = {
    # kubernetes/cloud-provider-openstack
    "openstack-cloud-controller-manager": Chart(
        "openstack-cloud-controller-manager",
        name_value="nameOverride",
        other_defaults={(2, 30, 1): "ClusterFirstWithHostNet"},
        since={
            "dnsPolicy": (2, 30, 1),
            "hostAliases": (2, 29, 0),
            "extraEnv": (2, 29, 0),
            "secret.enabled": (2, 28, 0),
            "cloudConfigContents": (1, 4, 0),
        },
        dropped={"dnsPolicy": ((2, 30, 3), (2, 31, 0)), "cloudConfigContents": ((2, 24, 0), (2, 25, 0))},
        before={(2, 29, 0): {"default_tolerations": ()}},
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
        since={"dnsPolicy": (0, 0, 7), "env": (0, 0, 7)},
        before={(0, 0, 7): {"default_policy": "ClusterFirst"}},
        name_value="nameOverride",
        namespace="kube-system",
        namespace_value="namespace",
        host_network=False,
        host_network_switch="hostNetworking",
        tolerations="tolerations",
        env="env",
    ),
    # kubernetes-sigs/cloud-provider-azure
    "cloud-provider-azure": Chart("cloud-node-manager", namespace="kube-system", policy=""),
    # kubernetes/cloud-provider-vsphere
    "vsphere-cpi": Chart(
        "vsphere-cpi",
        name_value="nameOverride",
        policy="daemonset.dnsPolicy",
        host_aliases="daemonset.hostAliases",
        tolerations="daemonset.tolerations",
        since={"daemonset.hostAliases": (1, 34, 0)},
        before={(1, 31, 0): {"tolerations": ""}},  # they only add to the default ones
    ),
    # hetznercloud/hcloud-cloud-controller-manager
    "hcloud-cloud-controller-manager": Chart(
        "hcloud-cloud-controller-manager",
        "Deployment",
        default_policy="Default",
        name_value="nameOverride",
        daemon_set_switch="kind",
        since={"dnsPolicy": (1, 27, 0), "dnsConfig": (1, 27, 0), "kind": (1, 19, 0), "nameOverride": (1, 17, 0)},
        host_network=False,
        host_network_switch="networking.enabled",
        dns_config="dnsConfig",
    ),
    # cilium/cilium
    "cilium": Chart(
        "cilium",
        absent_with={"agent": False, "preflight.enabled": True},
        tolerations="tolerations",
        default_tolerations=_ANY,
        api_host="k8sServiceHost",
    ),
    # projectcalico/calico
    "tigera-operator": Chart(
        "tigera-operator",
        "Deployment",
        default_policy="ClusterFirstWithHostNet",
        blank_policy="ClusterFirstWithHostNet",
        since={"dnsPolicy": (3, 32, 0), "dnsConfig": (3, 29, 4), "kubernetesServiceEndpoint.host": (3, 28, 0)},
        dropped={"dnsConfig": ((3, 30, 0), (3, 30, 1))},
        dns_config="dnsConfig",
        tolerations="tolerations",
        default_tolerations=_ANY,
        api_host="kubernetesServiceEndpoint.host",
    ),
    # flannel-io/flannel
    "flannel": Chart(
        "kube-flannel-ds",
        policy="",
        tolerations="flannel.tolerations",
        default_tolerations=_ANY,
        since={"flannel.tolerations": (0, 24, 4)},
        before={(0, 21, 4): {"namespace": "kube-flannel"}},
    ),
    # coredns/helm
    "coredns": Chart(
        "",
        "Deployment",
        absent_with={"deployment.enabled": False},
        policy="deployment.dnsPolicy",
        default_policy="Default",
        host_network=False,
        dns_config="deployment.dnsConfig",
        tolerations="tolerations",
        default_tolerations=(),
        env="env",
        since={
            "deployment.dnsPolicy": (1, 45, 2),
            "deployment.dnsConfig": (1, 45, 2),
            "deployment.skipConfig": (1, 30, 0),
            "env": (1, 36, 0),
            "extraConfig": (1, 16, 4),
            "extraContainers": (1, 27, 1),
        },
        before={(1, 29, 0): {"repeats_name": True}},
        image="coredns/coredns",
        image_tags={
            (1, 16, 3): "1.8.4", (1, 16, 5): "1.8.6", (1, 16, 7): "1.8.7", (1, 19, 0): "1.9.1", (1, 19, 3): "1.9.2",
            (1, 19, 4): "1.9.3", (1, 19, 7): "1.9.4", (1, 21, 0): "1.10.1", (1, 25, 0): "1.11.0", (1, 26, 0): "1.11.1",
            (1, 32, 0): "1.11.3", (1, 36, 2): "1.11.4", (1, 39, 0): "1.12.0", (1, 42, 3): "1.12.2",
            (1, 43, 2): "1.12.3", (1, 45, 0): "1.13.1", (1, 46, 3): "",
        },
        configuration="coredns",
    ),
    # deliveryhero/helm-charts
    "node-local-dns": Chart(
        "",
        namespace="kube-system",
        policy="",
        default_policy="Default",
        host_network_switch="config.setupIptables",
        tolerations="tolerations",
        default_tolerations=_ANY,
        known_from=(1, 0, 0),
        before={(2, 0, 0): {"host_network_switch": ""}},
        since={
            "config.commProtocol": (1, 1, 1),
            "config.customConfig": (2, 0, 2),
            "config.healthPort": (1, 0, 1),
            "config.bindIp": (2, 0, 5),
            "config.prefetch": (2, 0, 12),
            "config.noIPv6Lookups": (2, 0, 13),
            "config.enableLogging": (2, 1, 1),
            "tolerations": (2, 1, 3),
            "config.extraServerBlocks": (2, 2, 10),
            "config.upstreamServers": (2, 6, 0),
            "config.upstreamForwardConfig": (2, 7, 0),
            "config.cacheTTL": (2, 9, 0),
            "config.serveStale": (2, 9, 2),
        },
        dropped={"config.healthPort": ((2, 0, 0), (2, 0, 4))},
        image="registry.k8s.io/dns/k8s-dns-node-cache",
        image_tags={
            (1, 0, 0): "1.22.20", (2, 0, 0): "1.22.23", (2, 0, 9): "1.23.0", (2, 0, 10): "1.23.1", (2, 1, 8): "1.26.4",
            (2, 4, 0): "1.26.7", (2, 9, 3): "",
        },
        configuration="node-cache",
    ),
}  # fmt: skip
