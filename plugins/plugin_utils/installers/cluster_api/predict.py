"""The control plane that Cluster API will make, and what its objects leave open."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....module_utils.paths import ETC_RESOLV_CONF
from ...model.cluster import Cluster, Facts, Node, Workload
from ...model.documents import dig, records_at, text_at, texts_at
from ...model.findings import listing
from ...model.installer import Prediction
from ...model.objects import Objects
from ...reading.workloads import api_server
from ..kubeadm.detect import arguments
from .detect import cluster_configuration
from .objects import PLACEHOLDER, of_kind, title, unused_templates
from .pools import Pool, pools

_DECIDING = ("resolv", "kubeletconfiguration", "dnsNameservers", "cluster-dns", "cluster-domain")


class ClusterApiPrediction(Prediction):
    def expected_workloads(self, facts: Facts, nodes: Sequence[Node]) -> list[Workload]:
        configuration = cluster_configuration(facts.objects)
        flags = [(f"--{name}", value) for name, value in arguments(dig(configuration, "apiServer", "extraArgs"))]
        flags += [("--etcd-servers", url) for url in texts_at(configuration, "etcd", "external", "endpoints")]
        flags = [flag for flag in flags if not PLACEHOLDER.search(flag[1])]
        own = [pool for pool in pools(facts.objects) if pool.config.control_plane and flags]
        return list(dict.fromkeys(_patched(api_server(title(one.config.object), flags), one) for one in own))

    def unread(self, cluster: Cluster) -> Iterator[tuple[str, str]]:
        objects = cluster.facts.objects
        for pool in pools(objects):
            yield from _open_in(pool)
        if unused := unused_templates(objects):
            why = f"Nothing that was given uses {listing(map(title, unused))}, so that is not judged."
            yield why, "Add the MachineDeployment that uses it, or delete it."
        yield from _several_clusters(objects)
        for found in of_kind(objects, "ClusterClass"):
            patches = records_at(found.body, "spec", "patches")
            if names := [
                text_at(one, "name")
                for one in patches
                if "external" in one or any(word in str(one) for word in _DECIDING)
            ]:
                why = f"The patches of {title(found)} are not applied, and these may bear on DNS: {listing(names)}."
                yield why, "Give the objects that the class makes for a cluster."


def _patched(workload: Workload, pool: Pool) -> Workload:
    for _, patch in pool.patches(workload.name):
        aliases = records_at(patch, "spec", "hostAliases")
        workload = replace(
            workload,
            dns_policy=text_at(patch, "spec", "dnsPolicy") or workload.dns_policy,
            host_aliases=(
                *workload.host_aliases,
                *((text_at(one, "ip"), tuple(texts_at(one, "hostnames"))) for one in aliases),
            ),
        )
    return workload


def _open_in(pool: Pool) -> Iterator[tuple[str, str]]:
    owner, is_known = title(pool.config.object), pool.kubelet.path in pool.files
    if pool.unread:
        why = (
            f"{owner} ships {listing(pool.unread)}, which a Secret, a command or the image decides, or which is broken."
        )
        yield f"{why} It is not judged.", "Give the whole text in `content`, or audit a machine."
    if pool.kubelet.path == ETC_RESOLV_CONF and pool.setting("resolvConf") and (pool.takes_dhcp or not is_known):
        why = f"{owner} gives the kubelet {ETC_RESOLV_CONF}. If the image runs systemd-resolved, CoreDNS then loops."
        yield why, "Take that setting out, so that kubeadm picks the file that suits the image."
    if ETC_RESOLV_CONF in pool.shipped and not pool.setting("resolvConf"):
        why = f"{owner} ships {ETC_RESOLV_CONF}, and the image decides whether kubeadm picks it. It is not judged."
        yield why, "Name the kubelet's file with resolv-conf in kubeletExtraArgs."


def _several_clusters(objects: Objects) -> Iterator[tuple[str, str]]:
    found = max((of_kind(objects, kind) for kind in ("Cluster", "KubeadmControlPlane")), key=len)
    if len(found) > 1:
        yield (
            f"The objects describe several clusters: {listing(map(title, found), 10)}. Each pool is judged, but "
            "their add-ons count as one cluster's, their networks only if they agree, and no API server is judged.",
            "Audit each on its own: name its files, or leave the others out with noloop_manifests_exclude.",
        )
