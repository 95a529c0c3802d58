"""Which objects are about DNS."""

import re

from ....module_utils.dns.interceptors import kind_of
from ...model.documents import mapping_at, text_at
from ...model.objects import DNS_NAME, KubeObject
from ..other_files import has_dns_setting
from ..servers import names_cache
from ..workloads import KINDS, is_awaited, is_awaited_name

_RELEASES = ("HelmRelease", "HelmChart", "HelmChartConfig", "HelmChartProxy", "Application", "KustomizeHelmChart")
_DESCRIBES_NODES = re.compile(r"Talos.*|\w+Configuration|Kubeadm\w+|\w*Cluster|\w*Machine\w*|Node|HelmChartConfig")
_POLICY = re.compile(r"Network(Policy|Policies)$")


def is_dns_object(found: KubeObject) -> bool:
    """A DNS server, a workload that the cluster waits for, or the release of one."""
    if found.kind in KINDS:
        return is_awaited(found)
    if found.kind in _RELEASES:
        spec = mapping_at(found.body, "spec")
        charts = (
            text_at(spec, *keys) for keys in (("chart", "spec", "chart"), ("source", "chart"), ("chart",), ("name",))
        )
        return any(map(is_awaited_name, (found.name, *charts)))
    is_named = bool(DNS_NAME.search(found.name)) or names_cache(found.name) or found.name == "coredns-custom"
    return (found.kind in ("ConfigMap", "Service") and is_named) or "Corefile" in mapping_at(found.body, "data")


def touches_dns(found: KubeObject) -> bool:
    """Those, and whatever else can decide where a query goes."""
    has_setting = found.kind in KINDS and has_dns_setting(str(found.pod_spec))
    return is_dns_object(found) or has_setting or bool(_POLICY.search(found.kind))


def says_something_of_dns(found: KubeObject) -> bool:
    """Those, and what describes the nodes or can intercept a query."""
    describes_nodes = _DESCRIBES_NODES.fullmatch(found.kind) or found.name.startswith(("kubeadm-", "kubelet-"))
    return bool(touches_dns(found) or describes_nodes or kind_of(found.body, found.name))
