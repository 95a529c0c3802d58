"""Nodes that no host stands for, as their kubelets describe themselves on the `configz` page."""

from collections.abc import Sequence

from ...module_utils.kube.objects import RUNNING_KUBELET
from ..model.addresses import canonical, parse_address
from ..model.cluster import KubeletFile, KubeletSetup, Node
from ..model.documents import dig, mapping_at, text_at, texts_at
from ..model.inputs import Inputs
from ..model.installer import Installer
from ..model.messages import Location, Message, message
from ..model.objects import KubeObject, Objects
from ..model.variables import parse_domain
from .node_objects import unmatched
from .servers import corefile_maps
from .stand_ins import described, stand_in


def api_nodes(inputs: Inputs, objects: Objects, installers: Sequence[Installer]) -> list[Node]:
    """With one stand-in for those whose settings were not read."""
    pages = {
        name: page
        for page in objects.of_kind(RUNNING_KUBELET)
        for name in texts_at(page.body, "nodes")
        if text_at(page.body, "readFrom")
    }
    if not pages:
        return []
    listed = {found.name: found for found in objects.of_kind("Node")}
    names = [name for name in unmatched(inputs.hosts, listed.values(), installers)[0] if not _is_windows(listed[name])]
    files = {path: file for installer in installers for path, file in installer.generated_files.items()}
    taken = {host.name for host in inputs.hosts}
    nodes = [
        described(name, inputs.variables, _setup(pages[name], objects), files, _basis(name, pages[name]))
        for name in names
        if name in pages and name not in taken
    ]
    return nodes if len(nodes) == len(names) else [*nodes, stand_in(inputs.variables)]


def _is_windows(node: KubeObject) -> bool:
    """It has no resolv.conf, so an empty resolvConf is right there."""
    return text_at(node.body, "metadata", "labels", "kubernetes.io/os") == "windows"


def _setup(page: KubeObject, objects: Objects) -> KubeletSetup:
    config, source = mapping_at(page.body, "config"), message("model.configz", node=text_at(page.body, "readFrom"))
    path = dig(config, "resolvConf")
    return KubeletSetup(
        running=KubeletFile(path, Location(source, field="resolvConf")) if isinstance(path, str) else None,
        cluster_dns=tuple(
            address for address in map(canonical, texts_at(config, "clusterDNS")) if _is_shown(address, objects)
        ),
        domain=parse_domain(text_at(config, "clusterDomain"), source, "clusterDomain"),
    )


def _is_shown(address: str, objects: Objects) -> bool:
    """Whether the API would show who serves it. A program on the node, or the cloud, may have a link-local one."""
    parsed = parse_address(address)
    return not (parsed and parsed.is_link_local) or "node-cache" in corefile_maps(objects)


def _basis(name: str, page: KubeObject) -> Message:
    asked = text_at(page.body, "readFrom")
    return message("model.own-configz") if asked == name else message("model.alike-configz", node=asked)
