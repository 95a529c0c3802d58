"""The same fixes as values for Azimuth's openstack-cluster chart, which would undo a patch to its objects."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...model.cluster import Cluster
from ...model.installer import WrittenChange
from ...model.plan import Plan
from ...model.releases import Rendered
from ...model.yaml_writer import dump
from ...reading.releases.azimuth import CLUSTER_LABEL, GROUP_LABEL
from .edits import FLAG, NEEDS_PROVIDER, Edits
from .objects import label

_HEAD = "# Planned by noloop.dns: values for the release {name} of Azimuth's chart openstack-cluster.\n"
_MERGE = "# Merge them into its own values. Helm replaces a list whole, so keep your other `files` and `nodeGroups`.\n"
_ROLLS = "# A change to a kubeadmConfigSpec rolls those machines. The chart gives a worker template its new name.\n"
_DHCP = "# Machines learn the name servers by DHCP. Then roll the machines, or recreate the DNS pods.\n"
_OWN = "# Where a node group sets resolv-conf itself, that beats nodeGroupDefaults: change it there.\n"


def values_changes(edits: Sequence[Edits], cluster: Cluster, plan: Plan) -> Iterator[WrittenChange]:
    releases: dict[str, list[Edits]] = {}
    for pool in edits:
        found = pool.config.object
        releases.setdefault(f"{found.given_namespace or 'default'}/{label(found, CLUSTER_LABEL)}", []).append(pool)
    for key, own in releases.items():
        values = _machines(own)
        notes = (_ROLLS if values else "") + (_OWN if "nodeGroupDefaults" in values else "")
        if servers := next((pool.name_servers for pool in own if pool.name_servers), ()):
            values["clusterNetworking"] = {"internalNetwork": {"dnsNameservers": list(servers)}}
            notes += f"# {NEEDS_PROVIDER}\n{_DHCP}"
        if len(releases) == 1:  # else nothing says whose cloud controller was checked
            values |= _cloud_controller(cluster, plan)
        if values:
            role = "static" if any(pool.role == "static" for pool in own) else "kubelet"
            text = _HEAD.format(name=key.partition("/")[2]) + _MERGE + notes + dump(values)
            yield WrittenChange(role, "", "Values", key, values, own[0].config.object, text=text)


def _machines(edits: Sequence[Edits]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    if control_plane := next((_spec(pool) for pool in edits if pool.config.control_plane), None):
        values["controlPlane"] = control_plane
    groups = {label(pool.config.object, GROUP_LABEL): _spec(pool) for pool in edits if not pool.config.control_plane}
    changed = {name: spec for name, spec in groups.items() if spec}
    if changed and all(spec == next(iter(changed.values())) for spec in groups.values()):
        values["nodeGroupDefaults"] = next(iter(changed.values()))
    elif changed:
        values["nodeGroups"] = [{"name": name, **spec} for name, spec in changed.items()]
    return values


def _spec(edits: Edits) -> dict[str, Any]:
    spec: dict[str, Any] = {
        section: {"nodeRegistration": {"kubeletExtraArgs": {FLAG: path}}} for section, path in edits.flags.items()
    }
    for section, folder in edits.patch_folders.items():
        spec.setdefault(section, {})["patches"] = {"directory": folder}
    spec |= {"files": edits.file_entries} if edits.files else {}
    return {"kubeadmConfigSpec": spec} if spec else {}


def _cloud_controller(cluster: Cluster, plan: Plan) -> dict[str, Any]:
    for old in cluster.workloads:
        has_own_patch = isinstance(old.object, Rendered) and bool(old.object.release.prefix)
        if old.openstack and not has_own_patch and (new := plan.applied_to(old)) != old:
            values = {"dnsPolicy": new.dns_policy, **({"hostAliases": new.alias_specs} if new.host_aliases else {})}
            return {"addons": {"openstack": {"ccm": {"values": values}}}}
    return {}
