"""Nodes that were not read. Queries are followed through them up to where an unknown file decides."""

from collections.abc import Mapping
from dataclasses import replace

from ...module_utils.formats.resolv_conf import ResolvConf
from ...module_utils.node.snapshot import Snapshot
from ..model.addresses import canonical, parse_address
from ..model.cluster import Declared, File, KubeletFile, KubeletSetup, Node
from ..model.documents import text_at, texts_at
from ..model.messages import Message, message
from ..model.names import zone_name
from ..model.variables import Variables

ANY_NODE = "any node"
UNKNOWN_KUBELET = KubeletFile("the kubelet's resolvConf", message("model.unread-setting"))
# systemd-resolved's files that name its stub. Their path alone tells what they hold.
STUB_FILES = dict.fromkeys(
    (
        *(f"{run}/systemd/resolve/stub-resolv.conf" for run in ("/run", "/var/run")),
        *(f"{lib}/systemd/resolv.conf" for lib in ("/usr/lib", "/lib")),
    ),
    File(ResolvConf(("127.0.0.53",))),
)


def stand_in(variables: Variables) -> Node:
    """For all nodes of which nothing is known."""
    return replace(described(ANY_NODE, variables, KubeletSetup(), {}, None), control_plane=True)


def as_declared(node: Node, declared: Declared) -> Node:
    """The stand-in gets the settings that the cluster keeps for all its kubelets. Any other node stays as it is."""
    if node.name != ANY_NODE:
        return node
    config = declared.kubelet[0]
    cluster_dns = tuple(canonical(text) for text in texts_at(config, "clusterDNS") if parse_address(text))
    domain = zone_name(text_at(config, "clusterDomain")) if text_at(config, "clusterDomain") else ""
    return replace(node, setup=replace(node.setup, cluster_dns=cluster_dns, domain=domain))


def described(
    name: str, variables: Variables, setup: KubeletSetup, files: Mapping[str, File], basis: Message | None
) -> Node:
    kubelet = setup.running or UNKNOWN_KUBELET
    return Node(
        name=name,
        control_plane=setup.control_plane,
        variables=variables,
        snapshot=_blank(),
        setup=replace(setup, running=kubelet, next_start=kubelet),
        addresses=frozenset(),
        files={**STUB_FILES, **files},
        resolvers=(),
        kubelet=kubelet,
        read=False,
        basis=basis,
    )


def _blank() -> Snapshot:
    return Snapshot(
        hostname="",
        machine_id="",
        addresses=[],
        os_release={},
        hosts={},
        files={},
        resolvers=[],
        managers=[],
        kubelet=None,
        unmanaged=None,
        static_pods=[],
        names=[],
        kubeconfig="",
        dns_pods=[],
        digests={},
        unfinished=False,
        extra_args_file="",
        lacks=[],
        problems=[],
    )
