"""Fixes that outlast a Machine: each is a change to the objects that make it."""

from collections.abc import Iterator

from ....module_utils.formats import resolv_conf
from ....module_utils.formats.resolv_conf import ResolvConf
from ....module_utils.paths import KUBEADM_PATCHES, OWN_RESOLV_CONF, RESOLVED_UPLINK
from ...model.addresses import why_unusable
from ...model.cluster import MAX_NAMESERVERS, Cluster, File
from ...model.findings import MOMENTS, Finding
from ...model.installer import Fixes
from ...model.messages import message
from ...model.plan import FileChoice, ObjectChange, Plan
from ...model.yaml_writer import dump
from ...planner.draft import Draft
from ...planner.own_steps import OwnSteps
from ...reading.releases.azimuth import CLUSTER_LABEL
from ...reading.settings import plain_servers
from ...reading.stand_ins import STUB_FILES, UNKNOWN_KUBELET
from ..kubeadm.deliver import pod_patch
from .azimuth import values_changes
from .edits import Edits, json_patch
from .objects import label, title
from .pools import Pool, pools


class ClusterApiFixes(Fixes, OwnSteps):
    def fix_cluster_wide(self, draft: Draft) -> None:
        hosts = {blame.subject for blame in draft.blames("host", of_unread=True)}
        files = {blame.subject for blame in draft.blames("file", of_unread=True)}
        for pool in (pool for pool in pools(draft.cluster.facts.objects) if pool.name in hosts | files):
            choice, subnet = _choice(draft.cluster, pool), pool.by_dhcp
            if not choice:
                summary, fix = message("cluster-api-fixes.no-upstream"), message("cluster-api-fixes.no-upstream-fix")
                draft.refuse(Finding("no-upstream", summary, fix, (pool.name,), moments=MOMENTS, subject=("pool",)))
            elif not (subnet and choice.content) or choice.path == OWN_RESOLV_CONF or subnet.can_change:
                draft.plan.files[pool.name] = choice
            elif pool.config.keys and pool.name not in hosts and _usable(draft.cluster, subnet.addresses):
                # The machines themselves resolve, and a shipped file works under every version of the provider.
                draft.plan.files[pool.name] = FileChoice(OWN_RESOLV_CONF, choice.content)
            elif subnet.can_change is None:  # only the subnet helps, and its patch names the version that it needs
                draft.plan.files[pool.name] = choice
            else:
                summary = message("cluster-api-fixes.fixed-subnet", subnet=subnet.source)
                draft.block(summary, message("cluster-api-fixes.fixed-subnet-fix"), subject=(title(subnet.cloud),))

    def other_changes(self, cluster: Cluster, plan: Plan) -> list[ObjectChange]:
        edits = list(_edits(cluster, plan))
        by_chart = [own for own in edits if label(own.config.object, CLUSTER_LABEL)]
        patches = (change for own in edits if own not in by_chart for change in json_patch(own))
        return [
            *{(patch.kind, patch.key): patch for patch in patches}.values(),
            *values_changes(by_chart, cluster, plan),
        ]


def _usable(cluster: Cluster, servers: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(server for server in servers if not why_unusable(server, cluster.facts.network))[:MAX_NAMESERVERS]


def _choice(cluster: Cluster, pool: Pool) -> FileChoice | None:
    """For a file that DHCP fills, the content stands for the subnet's new servers."""
    path, given = pool.kubelet.path, _usable(cluster, plain_servers(cluster.facts.settings.upstreams))
    of_subnet = pool.by_dhcp.addresses if pool.by_dhcp else ()
    if pool.takes_dhcp or path in STUB_FILES:
        path = path if pool.takes_dhcp else RESOLVED_UPLINK
        if _usable(cluster, of_subnet) == of_subnet[:MAX_NAMESERVERS]:
            return FileChoice(path)
        servers = given or _usable(cluster, of_subnet)
        return FileChoice(path, resolv_conf.render(servers)) if servers else None
    conf = pool.files.get(path, File()).conf
    conf = ResolvConf() if conf.error else conf
    if servers := given or _usable(cluster, conf.nameservers) or _usable(cluster, of_subnet):
        return FileChoice(OWN_RESOLV_CONF, resolv_conf.render(servers, conf.search, conf.options))
    is_only_a_flag = "resolv-conf" in pool.flags and "resolvConf" not in pool.configured and not of_subnet
    return FileChoice(UNKNOWN_KUBELET.path) if is_only_a_flag and path not in pool.shipped else None


def _edits(cluster: Cluster, plan: Plan) -> Iterator[Edits]:
    """One for each pool's object, whether or not it changes."""
    static = {new.name: new for old in cluster.workloads if old.static and (new := plan.applied_to(old)) != old}
    found: dict[object, Edits] = {}
    for pool in pools(cluster.facts.objects):
        edits = found.setdefault(pool.config.object, Edits(pool.config))
        if choice := plan.files.get(pool.name):
            if choice.path != pool.kubelet.path:
                path = None if choice.path == UNKNOWN_KUBELET.path else choice.path
                edits.flags.update(dict.fromkeys(pool.sections, path))
            if choice.content and choice.path == OWN_RESOLV_CONF:
                edits.files[choice.path] = choice.content
            elif choice.content:
                edits.name_servers = resolv_conf.parse(choice.content).nameservers
        for name, pod in static.items() if pool.config.control_plane else ():
            folder = pool.patch_folder or KUBEADM_PATCHES
            edits.files[f"{folder}/{name}noloop+strategic.yaml"] = dump(pod_patch(pod))
            edits.patch_folders.update(dict.fromkeys(() if pool.patch_folder else pool.sections, folder))
    yield from found.values()
