"""Every inventory variable that is read. No other is ever evaluated, so no other can get in the way."""

from __future__ import annotations

from collections.abc import Iterable

from .errors import InvalidInput
from .installers.registry import INSTALLERS
from .names_in_use import NAME_VARIABLES
from .reading.nodes import ADDRESS_VARIABLES
from .variables import EXPORTED, suggestion

PREFIX = "noloop_"
OWN = tuple(
    PREFIX + name
    for name in (
        *("installer", "root", "manifests", "kubeconfig", "output_dir", "accept", "exclude", "unshadow", "air_gapped"),
        *("probe", "patch_owned", "restart_api_server", "batch_size", "timeout", "settle_seconds", "lock_seconds"),
        *("verify", "verify_name", "keep_edits", "reconnect_seconds"),
    )
)
_CLUSTER = (
    *("dns_domain", "cluster_name", "upstream_dns_servers", "coredns_external_zones", "nodelocaldns_external_zones"),
    *("kube_service_addresses", "kube_service_addresses_ipv6", "kube_pods_subnet", "kube_pods_subnet_ipv6"),
    *("ipv4_stack", "ipv6_stack", "enable_dual_stack_networks", "skydns_server", "enable_nodelocaldns"),
    *("nodelocaldns_ip", "cloud_provider", "external_cloud_provider", "kube_resolv_conf"),
)
READ = frozenset(
    (*OWN, *_CLUSTER, *ADDRESS_VARIABLES, *NAME_VARIABLES, *(name for one in INSTALLERS for name in one.variables))
)


def misspellings(names: Iterable[str]) -> list[InvalidInput]:
    """A name that is like none of ours is somebody's own, such as a registered result."""
    suffixes = [name.removeprefix(PREFIX) for name in OWN]
    problems = []
    for name in sorted(set(names)):
        if name not in OWN and not name.startswith(EXPORTED):
            hint = suggestion(name[len(PREFIX) - 1 :].lstrip("_"), suffixes, cutoff=0.7)
            if hint:
                hint = hint.replace("mean ", f"mean {PREFIX}")
                problems.append(InvalidInput(f"{name} is no variable of noloop.dns.{hint}", "Correct its name."))
    return problems
