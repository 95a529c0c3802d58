"""What an inventory may count on in Kubespray's run, and no playbook before it can see: role defaults and facts."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ...model.networks import nth, subnets
from ...model.variables import Variables

SUBNETS = {
    "kube_service_addresses": "10.233.0.0/18",
    "kube_pods_subnet": "10.233.64.0/18",
    "kube_service_addresses_ipv6": "fd85:ee78:d8a6:8607::1000/116",
    "kube_pods_subnet_ipv6": "fd85:ee78:d8a6:8607::1:0000/112",
}
ROLE_DEFAULTS: dict[str, Any] = {
    **SUBNETS,
    "cluster_name": "cluster.local",
    "nodelocaldns_ip": "169.254.25.10",
    "enable_nodelocaldns": True,
    "ipv4_stack": True,
    "kube_config_dir": "/etc/kubernetes",
    **{name: [] for name in ("upstream_dns_servers", "nameservers", "searchdomains")},
}
NETWORK = (*SUBNETS, "ipv4_stack", "ipv6_stack", "enable_dual_stack_networks")
_DNS_OFFSETS = {"skydns_server": 3, "skydns_server_secondary": 4}

# Lists and maps of which few items bear on DNS. Operators fill the others from facts that only Kubespray gathers.
_FLAG_LISTS = ("kubelet_custom_flags", "kubelet_node_custom_flags")
_KEYS_THAT_MATTER = {
    "kubelet_config_extra_args": r"resolvConf",
    "kubelet_node_config_extra_args": r"resolvConf",
    "kubeadm_patches": r"|target|patch|patch\.spec|patch\.spec\.(dnsPolicy|dnsConfig|hostAliases|hostNetwork).*",
}


def derived_defaults(network: Variables) -> dict[str, str]:
    """Those that Kubespray computes from the variables in NETWORK."""
    services, pods = (subnets(network, name) for name in ("kube_service_addresses", "kube_pods_subnet"))
    return {
        "kube_service_subnets": ",".join(map(str, services)),
        "kube_pods_subnets": ",".join(map(str, pods)),
        **{name: nth(services[0], offset) for name, offset in _DNS_OFFSETS.items() if services},
    }


def restates_default(name: str, raw: Any) -> bool:
    """Whether this is the sample inventory's formula for a DNS address, whose filters need another collection."""
    formula = rf"kube_service_(subnets|addresses)\b.*\({_DNS_OFFSETS.get(name)}\)"
    return name in _DNS_OFFSETS and isinstance(raw, str) and re.search(formula, raw) is not None  # opens no vault


def without_foreign_items(name: str, raw: Any, is_broken: Callable[[Any], bool]) -> Any:
    """A value less the items that can't be evaluated and that say nothing about DNS."""
    if name in _FLAG_LISTS and isinstance(raw, list):
        return [flag for flag in raw if not (re.match(r"--(?!resolv-conf)[\w-]+[= ]", str(flag)) and is_broken(flag))]

    def pruned(value: Any, path: str) -> Any:
        if isinstance(value, list):
            return [pruned(item, path) for item in value]
        if not isinstance(value, Mapping):
            return value
        items = ((key, item, f"{path}.{key}".lstrip(".")) for key, item in value.items())
        return {
            key: pruned(item, below)
            for key, item, below in items
            if re.fullmatch(_KEYS_THAT_MATTER[name], below) or not is_broken(item)
        }

    return pruned(raw, "") if name in _KEYS_THAT_MATTER else raw


def for_reading(variables: Variables) -> Variables:
    """With the lists and maps that were cut down in that way. They can be read, but not added to."""
    broken = {name: why for name, why in variables.broken.items() if name not in variables.values}
    return variables if len(broken) == len(variables.broken) else Variables(variables.values, broken, variables.forced)
