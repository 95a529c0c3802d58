"""Nodes that were not read. One stands in for them, so that queries can be followed up to where a file decides."""

from ...module_utils.node.snapshot import Snapshot
from ..model.cluster import KubeletFile, KubeletSetup, Node
from ..model.variables import Variables

ANY_NODE = "any node"


def stand_in(variables: Variables) -> Node:
    kubelet = KubeletFile("the kubelet's resolvConf", "a setting that was not read")
    return Node(
        name=ANY_NODE,
        control_plane=True,
        variables=variables,
        snapshot=_blank(),
        setup=KubeletSetup(running=kubelet, next_start=kubelet),
        addresses=frozenset(),
        files={},
        resolvers=(),
        kubelet=kubelet,
        read=False,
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
