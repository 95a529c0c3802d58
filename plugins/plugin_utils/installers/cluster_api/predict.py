"""The control plane that Cluster API will make, and what its objects leave open."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....module_utils.paths import ETC_RESOLV_CONF
from ...model.cluster import Cluster, Facts, Node, Workload
from ...model.documents import dig, records_at, text_at, texts_at
from ...model.findings import Finding
from ...model.installer import Prediction, not_read
from ...model.messages import Location, Value, message
from ...model.objects import Objects
from ...reading.workloads import api_server
from ..kubeadm.detect import arguments
from .detect import cluster_configuration
from .objects import PLACEHOLDER, of_kind, title, unused_templates, without_name_servers
from .pools import Pool, pools

_DECIDING = ("resolv", "kubeletconfiguration", "dnsNameservers", "cluster-dns", "cluster-domain")


class ClusterApiPrediction(Prediction):
    def expected_workloads(self, facts: Facts, nodes: Sequence[Node]) -> list[Workload]:
        configuration = cluster_configuration(facts.objects)
        flags = [(f"--{name}", value) for name, value in arguments(dig(configuration, "apiServer", "extraArgs"))]
        flags += [("--etcd-servers", url) for url in texts_at(configuration, "etcd", "external", "endpoints")]
        flags = [flag for flag in flags if not PLACEHOLDER.search(flag[1])]
        own = [pool for pool in pools(facts.objects) if pool.config.control_plane and flags]
        return list(dict.fromkeys(_patched(api_server(title(pool.config.object), flags), pool) for pool in own))

    def unread(self, cluster: Cluster) -> Iterator[Finding]:
        objects = cluster.facts.objects
        for pool in pools(objects):
            yield from _open_in(pool)
        if unused := unused_templates(objects):
            yield _not_read("unused-templates", (), templates=tuple(map(title, unused)))
        yield from _several_clusters(objects)
        yield from _subnets_without_servers(objects)
        for found in of_kind(objects, "ClusterClass"):
            patches = records_at(found.body, "spec", "patches")
            if names := [
                text_at(patch, "name")
                for patch in patches
                if "external" in patch or any(word in str(patch) for word in _DECIDING)
            ]:
                yield _not_read("class-patches", (found.key,), owner=title(found), names=tuple(names))


def _patched(workload: Workload, pool: Pool) -> Workload:
    for _, patch in pool.patches(workload.name):
        aliases = records_at(patch, "spec", "hostAliases")
        workload = replace(
            workload,
            dns_policy=text_at(patch, "spec", "dnsPolicy") or workload.dns_policy,
            host_aliases=(
                *workload.host_aliases,
                *((text_at(alias, "ip"), tuple(texts_at(alias, "hostnames"))) for alias in aliases),
            ),
        )
    return workload


def _not_read(kind: str, subject: tuple[str, ...], **values: Value) -> Finding:
    return not_read(message(f"installers.{kind}", **values), message(f"installers.{kind}-fix"), kind, *subject)


def _open_in(pool: Pool) -> Iterator[Finding]:
    owner, is_known = title(pool.config.object), pool.kubelet.path in pool.files
    subject = (pool.config.object.kind, pool.config.object.key)
    if pool.unread:
        yield _not_read("pool-files", subject, owner=owner, files=tuple(pool.unread))
    if pool.kubelet.path == ETC_RESOLV_CONF and pool.setting("resolvConf") and (pool.takes_dhcp or not is_known):
        yield _not_read("pool-names-host-file", subject, owner=owner, file=ETC_RESOLV_CONF)
    if ETC_RESOLV_CONF in pool.shipped and not pool.setting("resolvConf"):
        yield _not_read("pool-ships-host-file", subject, owner=owner, file=ETC_RESOLV_CONF)


def _several_clusters(objects: Objects) -> Iterator[Finding]:
    found = max((of_kind(objects, kind) for kind in ("Cluster", "KubeadmControlPlane")), key=len)
    if len(found) > 1:
        yield _not_read("several-clusters", (), clusters=tuple(map(title, found)))


def _subnets_without_servers(objects: Objects) -> Iterator[Finding]:
    """Only a warning: Neutron may hand out a resolver of its own, and an image may name one."""
    own = pools(objects)
    for cloud in without_name_servers(objects) if not all(pool.names_own_servers for pool in own) else ():
        subnet = Location(cloud.source, field="managedSubnets" if "managedSubnets" in str(cloud.body) else "nodeCidr")
        summary = message("installers.no-name-servers", subnet=subnet)
        fix = message("installers.no-name-servers-fix")
        yield Finding("no-upstream", summary, fix, severity="warning", moments=("installed",), subject=(title(cloud),))
