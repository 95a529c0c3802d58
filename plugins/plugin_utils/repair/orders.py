"""What a plan orders to be done, as plain data: the contract between planning and applying."""

from __future__ import annotations

from typing import Any, TypedDict

from ...module_utils.repair.edit import Edit


class NodeOrders(TypedDict):
    """What one inspected node needs. Most have no edits."""

    root: str  # noloop_root, or ""
    node_name: str  # its Node object, where the cluster was read; else its host name
    control_plane: bool
    edits: list[Edit]  # in order: a file comes before the setting that names it
    static_pod_edits: list[Edit]  # each makes the kubelet restart a control plane component
    service: str  # the unit that runs the kubelet; "" on a node that has none yet
    restart: bool  # the kubelet's setting changes
    resolv_conf: str  # the kubelet's file under the plan
    nameservers: list[str]  # what that file gives to pods
    own_nameservers: list[str]  # those that the node itself asks
    unfinished: bool  # an earlier run left steps in its journal


class ObjectOrder(TypedDict):
    """A change to one live object. Objects that were assumed, or read from files, never get one."""

    role: str  # "kubelet", "coredns" or "occm": the role that applies it
    api_version: str
    kind: str
    namespace: str
    name: str
    resource_version: str  # as it was read; "" if the object is to be created
    generation: int  # its metadata.generation, or 0: while that holds, only the status has moved resource_version
    patch: dict[str, Any]  # a JSON merge patch
    owner: str  # who may put the old value back, such as "Helm release kube-system/occm"; or ""


class DnsServerOrder(TypedDict):
    """CoreDNS or the node cache, whose pods may have to be recreated."""

    program: str  # "coredns" or "node-cache"
    kind: str  # of its workload; "" if that was not read
    namespace: str
    name: str
    config_map: str
    corefile: str  # under the plan
    corefile_changes: bool
    reloads: bool  # its present Corefile has the reload plugin
    reads_resolv_conf: bool  # under the plan it forwards to the pod's copy of the kubelet's file
    stale_pods: list[str]  # names of the pods whose copy differs from the plan's file, where that matters


class Orders(TypedDict):
    installer: str
    api_host: str  # the node through which the API server is asked; "" for the controller, or for no cluster
    kubeconfig: str  # on that host; "" if there is no cluster to ask
    api_error: str  # why the cluster could not be read, or ""
    nodes: dict[str, NodeOrders]
    objects: list[ObjectOrder]
    dns_servers: list[DnsServerOrder]
    cluster_dns: list[str]
    inside_name: str
    outside_name: str  # one that the cluster needs; "" if none is known, and in an air gap
    air_gapped: bool
    broken_before: bool  # an error held at the moment `now`
    cured: list[str]  # one line for each error that the plan repairs: they return with a rollback
    kubespray: dict[str, dict[str, Any]]  # host -> the variables that Kubespray must get
    output_dir: str
