"""The resolv.conf that the kubelet gives a pod."""

from collections.abc import Sequence

from ...module_utils.formats.resolv_conf import ResolvConf
from .cluster import MAX_NAMESERVERS

MAX_SEARCH_DOMAINS = 32
MAX_SEARCH_LENGTH = 2048
_MAX_DOMAIN_LENGTH = 253
POLICIES = ("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")


def uses_cluster_dns(policy: str, host_network: bool) -> bool:
    return policy == "ClusterFirstWithHostNet" or (policy == "ClusterFirst" and not host_network)


def cluster_search(namespace: str, domain: str) -> tuple[str, ...]:
    return (f"{namespace}.svc.{domain}", f"svc.{domain}", domain)


def fit_search(search: Sequence[str]) -> tuple[str, ...]:
    kept = [domain for domain in search[:MAX_SEARCH_DOMAINS] if len(domain) <= _MAX_DOMAIN_LENGTH]
    while len(" ".join(kept)) > MAX_SEARCH_LENGTH:
        kept.pop()
    return tuple(kept)


def pod_resolv_conf(
    node_file: ResolvConf | None,
    policy: str,
    *,
    host_network: bool = False,
    dns_config: ResolvConf | None = None,
    cluster_dns: Sequence[str] = (),
    domain: str = "cluster.local",
    namespace: str = "default",
) -> ResolvConf:
    """`node_file` is None where resolvConf is the empty string."""
    base = node_file or ResolvConf()
    if policy == "None":
        base = ResolvConf()
    elif uses_cluster_dns(policy, host_network) and cluster_dns:
        search = tuple(dict.fromkeys(cluster_search(namespace, domain) + base.search)) if domain else base.search
        base = ResolvConf(tuple(cluster_dns), search, ("ndots:5",))
    elif node_file is None:
        base = ResolvConf(("127.0.0.1",), (".",))
    if dns_config is not None:
        options = {option.partition(":")[0]: option for option in base.options + dns_config.options}
        servers = tuple(dict.fromkeys(base.nameservers + dns_config.nameservers))
        base = ResolvConf(servers, tuple(dict.fromkeys(base.search + dns_config.search)), tuple(options.values()))
    return ResolvConf(base.nameservers[:MAX_NAMESERVERS], fit_search(base.search), base.options)
