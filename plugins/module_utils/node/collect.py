"""Everything about one node, in one pass."""

from __future__ import annotations

import json
from typing import Callable, Iterator

from .. import paths
from ..dns.addresses import Upstream, distinct, for_zone, is_loopback, is_within, route, unscoped, upstream
from ..formats.resolv_conf import parse
from . import boot, dns_pods, host_names, running_pods, sockets
from .installers import kubelet, kubelet_unit, static_pods, unmanaged
from .installers.registry import read_bundles
from .managers.found import Found
from .managers.registry import READERS
from .reader import NodeReader
from .root import FileError, Root
from .snapshot import PlanMark, Resolver, Snapshot, with_section


def collect(root: Root, files: list[str]) -> Snapshot:
    """Read a node, and the further resolv.conf `files`. What can't be read is among the snapshot's problems."""
    reader = NodeReader(root)
    reader.resolv_file(paths.ETC_RESOLV_CONF)
    found = [_read_manager(reader, read) for read in READERS]
    for path in filter(None, (paths.RESOLVED_UPLINK, paths.OWN_RESOLV_CONF, *files)):
        reader.resolv_file(path)
    alone = kubelet.read(reader)
    bundles = read_bundles(reader, has_kubelet=bool(alone.kubelet and alone.kubelet["configured"]))
    bundle = next(filter(None, reversed(bundles.values())), None)
    pods = static_pods.read(reader, (bundle or alone).static_pod_path)
    kubeconfig = (bundle or alone).admin_kubeconfig
    editable = [paths.OWN_RESOLV_CONF, paths.OWN_KUBELET_DROP_IN, paths.DEBIAN_KUBELET_ENV, paths.RPM_KUBELET_ENV]
    for path in editable + reader.listdir(paths.KUBEADM_PATCHES):
        reader.digest(path)
    running = running_pods.find(reader.processes or [])
    snapshot = Snapshot(
        hostname=reader.hostname,
        machine_id=reader.optional_text("/etc/machine-id").strip()[:32],
        addresses=reader.addresses,
        os_release=kubelet_unit.os_release(reader),
        hosts=reader.hosts,
        files=reader.files,
        resolvers=[resolver for each in found for resolver in each.resolvers],
        managers=[manager for each in found for manager in each.managers],
        kubelet=alone.kubelet,
        unmanaged=unmanaged.read(reader, alone.kubelet, bundle),
        static_pods=pods,
        names=host_names.read(reader, alone.kubeconfig, bundle.registries if bundle else ""),
        kubeconfig=kubeconfig if kubeconfig and root.is_file(kubeconfig) else "",
        dns_pods=dns_pods.read(reader, running) if root.live else [],
        digests=reader.digests,
        unfinished=root.exists(paths.UNFINISHED_MARK),
        extra_args_file=kubelet_unit.extra_args_file(reader),
        problems=reader.problems,
        lacks=[],
    )
    if reader.sosreport:
        snapshot["lacks"] = list(dict.fromkeys([*reader.sosreport.lacks, *_lacks(reader, snapshot, bool(bundle))]))
    if root.live:
        snapshot["pods"] = [pod.described() for pod in running]
    held = [socket for each in found for socket in each.sockets] + (
        sockets.open_now(reader.processes or []) if root.live else []
    )
    if held:
        snapshot["sockets"] = held
    if boot_hosts := boot.hosts_after_boot(reader, snapshot["os_release"]):
        snapshot["boot_hosts"] = boot_hosts
    if not_started := boot.writers_not_started(reader):
        snapshot["not_started"] = not_started
    if mark := _plan_mark(root):
        snapshot["plan"] = mark
    for key, one in bundles.items():
        snapshot = with_section(snapshot, key, one.section if one else None)
    return snapshot


def _read_manager(reader: NodeReader, read: Callable[[NodeReader], Found]) -> Found:
    """A resolver whose list of upstreams is withheld would seem to have none, so it counts as unread."""
    known = set(reader.files)
    found = read(reader)
    withheld = [path for path in reader.files if path not in known and reader.is_withheld(path)]
    for path in withheld if found.managers or found.resolvers else []:
        reader.lacks(path)
    return Found(found.managers) if withheld else found


def _lacks(reader: NodeReader, snapshot: Snapshot, has_bundle: bool) -> Iterator[str]:
    if reader.is_withheld(paths.ETC_RESOLV_CONF):
        yield paths.ETC_RESOLV_CONF
    elif not any(server["zone"] == "." for server in real_upstreams(snapshot)):
        local = filter(is_loopback, reader.resolv_file(paths.ETC_RESOLV_CONF).nameservers)
        yield from (f"the upstreams of the resolver on {address}" for address in local)
    if not (snapshot["kubelet"] or has_bundle):
        yield "any file of a kubelet"


def _plan_mark(root: Root) -> PlanMark | None:
    """A journal that is missing or damaged has none. The repair's own inspection tells of the damage."""
    try:
        mark = json.loads(root.read_bytes(paths.JOURNAL))["plan"]
        return PlanMark(id=str(mark["id"]), steps=[str(step) for step in mark["steps"]])
    except (FileError, ValueError, KeyError, TypeError):
        return None


def real_upstreams(snapshot: Snapshot) -> list[Upstream]:
    """Where the node's own queries leave it: /etc/resolv.conf, with each local resolver replaced by its upstreams."""
    nameservers = parse(snapshot["files"][paths.ETC_RESOLV_CONF]["text"]).nameservers
    pending = [upstream(address, paths.ETC_RESOLV_CONF) for address in nameservers]
    found = []
    seen = set()
    while pending:
        server = pending.pop(0)
        zone, resolver = server["zone"], _local_resolver(snapshot, server)
        if resolver is None:
            found += [] if is_loopback(server["address"]) else [server]
        elif (id(resolver), zone) not in seen:
            seen.add((id(resolver), zone))
            below = [each for each in resolver["upstreams"] if is_within(each["zone"], zone)]
            pending[:0] = for_zone(route(resolver["upstreams"], zone), zone) + below
    return distinct(found)


def _local_resolver(snapshot: Snapshot, server: Upstream) -> Resolver | None:
    address = unscoped(server["address"])
    is_own = is_loopback(address) or address in map(unscoped, snapshot["addresses"])
    for wanted in (address, "*") if is_own else (address,):
        for resolver in snapshot["resolvers"]:
            if (wanted, server["port"]) in [(unscoped(on["address"]), on["port"]) for on in resolver["listeners"]]:
                return resolver
    return None
