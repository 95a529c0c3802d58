"""A Talos machine configuration, or a patch of one, cut down to what decides DNS. The rest holds secrets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from .messages import Location
from .objects import KubeObject

KIND = "TalosMachineConfig"


class Key(Enum):
    """Each with its place in the configuration's main document."""

    NAME_SERVERS = "machine.network.nameservers"
    SEARCH = "machine.network.searchDomains"
    HOSTS = "machine.network.extraHostEntries"
    HOST_DNS = "machine.features.hostDNS.enabled"
    PODS_ASK_HOST = "machine.features.hostDNS.forwardKubeDNSToHost"
    CLUSTER_DNS = "machine.kubelet.clusterDNS"
    CLUSTER_DNS_OVERRIDE = "machine.kubelet.extraConfig.clusterDNS"
    DOMAIN = "cluster.network.dnsDomain"
    SERVICES = "cluster.network.serviceSubnets"
    PODS = "cluster.network.podSubnets"
    NO_COREDNS = "cluster.coreDNS.disabled"
    ENDPOINT = "cluster.controlPlane.endpoint"
    EXTERNAL_CLOUD = "cluster.externalCloudProvider.enabled"


class Given(NamedTuple):
    words: tuple[str, ...] | None  # None if it is encrypted, or another tool has yet to fill it in
    where: Location
    document: str = ""  # the kind of the document that has it; "" for the main one
    replaces: bool = False  # a JSON patch's value takes the place of a list, where a merge would add to it


@dataclass(frozen=True, eq=False)
class MachineConfig(KubeObject):
    settings: Mapping[Key, Given] = field(kw_only=True)
    machine: str = field(default="", kw_only=True)  # the name of the machines that it sets up whole; "" for a patch
    role: str = field(default="", kw_only=True)  # "controlplane", "worker", or "" if it is not told
    patches: tuple["str | MachineConfig", ...] | None = field(
        default=None, kw_only=True
    )  # if it names its own, or files
