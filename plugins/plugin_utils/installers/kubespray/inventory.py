"""An inventory as Kubespray reads it. Its groups and its names for a cluster's facts serve under every installer."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from ...model.variables import Variables
from . import defaults
from .hosts import WORKER_ONLY

# Each old name comes first: the group that is built from it has no stable order.
CONTROL_PLANE_GROUPS = ("kube-master", "kube_control_plane")
_WORKER_GROUPS = ("kube-node", "kube_node")
NODE_GROUPS = (*CONTROL_PLANE_GROUPS, *_WORKER_GROUPS, "calico-rr", "calico_rr")


def late_groups(names: Collection[str]) -> list[str]:
    """Those that a host of these groups joins once it is in a play, as in playbooks/group.yml."""
    own = [name.replace("-", "_") for name in NODE_GROUPS if name in names]
    return [name for name in ("k8s_cluster", *own) if own and name not in names]


def is_kubesprays_play(play: Mapping[str, Any]) -> bool:
    return any(role in str(play.get("roles")) for role in ("kubespray_defaults", "kubespray-defaults"))


def is_read(name: str, raw: Any, group_names: Collection[str]) -> bool:
    """Whether this value, not yet evaluated, says anything of its own about a host in these groups."""
    if name in WORKER_ONLY:
        return any(group in group_names for group in _WORKER_GROUPS)
    return not defaults.restates_default(name, raw)


def with_role_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    known = {**defaults.ROLE_DEFAULTS, **given}
    known.setdefault("dns_domain", known["cluster_name"])
    return known


def derived_defaults(known: Mapping[str, Any], evaluate: Callable[[Any], Any]) -> dict[str, str]:
    """Those that Kubespray computes from the subnets, where `known` has no other value."""
    network = Variables({name: evaluate(known[name]) for name in defaults.NETWORK if name in known})
    derived = defaults.derived_defaults(network).items()
    return {name: value for name, value in derived if name not in known or defaults.restates_default(name, known[name])}


def with_environment(variables: Variables, environment: Mapping[str, str]) -> Variables:
    """With the defaults that Kubespray takes from the controller's environment."""
    if "OS_AUTH_URL" not in environment or variables.values.get("external_cloud_provider") != "openstack":
        return variables
    return replace(variables, values={"external_openstack_auth_url": environment["OS_AUTH_URL"], **variables.values})
