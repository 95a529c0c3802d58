"""What Cluster API's objects say about the cluster."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...model.cluster import Declared, NameUse, Node, Subnets
from ...model.documents import mapping_at, text_at, texts_at
from ...model.installer import Detection, Installer
from ...model.messages import message
from ...model.objects import Objects
from ...model.variables import Variables
from .objects import PLACEHOLDER, configs, of_kind
from .pools import pools


class ClusterApiDetection(Detection):
    def shown_by(self, objects: Objects, installers: Sequence[Installer]) -> Installer | None:
        return self if isinstance(self, Installer) and configs(objects) else None

    def planned_nodes(self, objects: Objects, variables: Variables) -> list[Node]:
        return [pool.node(variables) for pool in pools(objects)]

    def declared(self, objects: Objects) -> Declared | None:
        if not configs(objects):
            return None
        configuration = cluster_configuration(objects)
        names = [
            NameUse(text_at(configuration, "controlPlaneEndpoint"), "API endpoint", "controlPlaneEndpoint"),
            NameUse(text_at(configuration, "imageRepository"), "registry", "imageRepository"),
            *(
                NameUse(name, "API certificate", "certSANs")
                for name in texts_at(configuration, "apiServer", "certSANs")
            ),
            *(
                NameUse(text_at(cluster.body, "spec", "controlPlaneEndpoint", "host"), "API endpoint", cluster.kind)
                for cluster in of_kind(objects, "Cluster")
            ),
        ]
        services = _network(objects, "serviceSubnet", self.service_subnet, "services", "cidrBlocks")
        return Declared(
            author="the Cluster",
            domain=("".join(_network(objects, "dnsDomain", "", "serviceDomain")), "serviceDomain"),
            subnets={
                "service": Subnets(services, message("model.cluster-services")),
                "pod": Subnets(_network(objects, "podSubnet", "", "pods", "cidrBlocks"), message("model.cluster-pods")),
            },
            names=tuple(use for use in names if not PLACEHOLDER.search(use.name)),
        )


def cluster_configuration(objects: Objects) -> Mapping[str, Any]:
    """Empty unless there is just one control plane."""
    found = [config for config in configs(objects) if config.control_plane]
    return mapping_at(found[0].spec, "clusterConfiguration") if len(found) == 1 else {}


def _network(objects: Objects, kubeadms_key: str, default: str, *keys: str) -> tuple[str, ...]:
    """kubeadm's own setting beats the Cluster's. Empty if that is not given, or if several clusters disagree."""
    own = text_at(cluster_configuration(objects), "networking", kubeadms_key).replace(",", " ").split()
    lists = (
        [own]
        if own
        else [texts_at(cluster.body, "spec", "clusterNetwork", *keys) for cluster in of_kind(objects, "Cluster")]
    )
    values = {tuple(words or default.split()) for words in lists}
    return values.pop() if len(values) == 1 and not PLACEHOLDER.search(str(values)) else ()
