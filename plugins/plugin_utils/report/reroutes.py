"""What a plan or a pull request reroutes: each class of names whose path changes, before and after."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from ..model.cluster import Workload
from ..model.messages import message
from ..model.names import ANY, any_name_in, describe, inside_name, is_name, zone_name
from ..model.stock import REVERSE_ZONES
from ..pipeline import Planning
from ..trace.clients.client import POD, Client, pods_of
from ..trace.clients.library import Lookup
from ..trace.clients.workloads import alike, client_workloads, needed_names
from ..trace.coredns.plugins import hosts as hosts_plugin
from ..trace.dns_pods import ends_at_node_upstreams
from ..trace.forecast import Forecast
from ..trace.paths import Path
from ..trace.topology import Topology
from ..trace.trace import trace
from .sentences import render


class Way(NamedTuple):
    """A path without its wording and its lines, which any edit of a Corefile moves."""

    via: tuple[str, ...]
    end: str
    servers: tuple[str, ...]
    addresses: tuple[str, ...]
    to_node_upstreams: bool
    renamed: str  # what the outside servers are asked for, after a rewrite or a CNAME


_Change = tuple[tuple[Way, ...], tuple[Way, ...]]  # before and after


class _Reroute(NamedTuple):
    client: str
    before: tuple[Way, ...]
    after: tuple[Way, ...]
    hosts: tuple[str, ...]


def reroutes(planning: Planning) -> list[dict[str, Any]]:
    return between(planning.found, planning.draft.forecast) if planning.draft.forecast.planned else []


def between(before: Forecast, after: Forecast) -> list[dict[str, Any]]:
    """Names that change alike share an entry, and so do moments."""
    known = before.cluster.nodes
    moments: dict[tuple[_Reroute, tuple[str, ...]], list[str]] = {}
    for old, new in ((before.now, after.now), (before.installed, after.installed)):
        names: dict[_Reroute, list[str]] = {}
        for reroute, name in _between(old, new):
            names.setdefault(reroute, []).append(name)
        for reroute, own in names.items():
            moments.setdefault((reroute, _described(own, old)), []).append(old.state.moment)
    return [
        {
            "names": list(names),
            "from": reroute.client,
            "hosts": [host for host in reroute.hosts if host in known],
            "moments": when,
            "before": [_shown(way) for way in reroute.before],
            "after": [_shown(way) for way in reroute.after],
        }
        for (reroute, names), when in moments.items()
    ]


def _service(topology: Topology) -> str:
    return inside_name(topology.state.facts.domain)


def _changed_records(old: Topology, new: Topology) -> list[str]:
    """The names of the hosts entries and Services that differ."""

    def listed(topology: Topology) -> set[tuple[str, str, str]]:
        return {
            (name, address, process.server.program)
            for process in topology.processes
            for name, address in hosts_plugin.entries(process.server.router.blocks, process.facts)
        }

    def services(topology: Topology) -> dict[str, object]:
        facts = topology.state.facts
        found = facts.objects.of_kind("Service")
        return {f"{service.name}.{service.namespace}.svc.{facts.domain}": service.body.get("spec") for service in found}

    names = {name for name, _, _ in listed(old) ^ listed(new)}
    if old.state.facts.objects is not new.state.facts.objects:
        was, will = services(old), services(new)
        names |= {name for name in was.keys() | will.keys() if was.get(name) != will.get(name)}
    return sorted(filter(is_name, names))


def _between(old: Topology, new: Topology) -> Iterator[tuple[_Reroute, str]]:
    samples = _samples(old, new)

    def changes(old_client: Client, new_client: Client, name: str) -> dict[_Change, list[str]]:
        nodes = {old_client.host: [old_client.host]} if old_client.host else samples
        was, will = (_by_host(trace(*side, name), name, nodes) for side in ((old, old_client), (new, new_client)))
        found: dict[_Change, list[str]] = {}
        for sample, hosts in nodes.items():
            if sample in was and sample in will and was[sample] != will[sample]:
                found.setdefault((was[sample], will[sample]), []).extend(hosts)
        return found

    for_pods = {name: changes(POD, POD, f"{name}.") for name in _pod_names(old, new)}
    found = {("pod", name): own for name, own in for_pods.items()}
    for before, after in _changed_awaited(old, new):
        for name in (_service(old), ANY, *(name for _, aliases in after.host_aliases for name in aliases)):
            for change, hosts in changes(pods_of(before), pods_of(after), f"{name}.").items():
                found.setdefault((after.key, name), {}).setdefault(change, []).extend(hosts)
    for group in _alike_in_both(old, new) if old.state.facts.objects is not new.state.facts.objects else ():
        before, after = group[0]
        of_group = cache(partial(changes, pods_of(before), pods_of(after)))
        for _, workload in group:
            for name in (_service(old), ANY):
                if (own := of_group(f"{name}.")) != for_pods.get(name):  # or it goes without saying
                    found.setdefault((workload.key, name), own)
            found |= {(workload.key, need.host): of_group(need.host) for need in needed_names(workload)}
    for (client, name), own in found.items():
        yield from ((_Reroute(client, *change, tuple(sorted(hosts))), name) for change, hosts in own.items())


def _pod_names(old: Topology, new: Topology) -> list[str]:
    own = {f"{label}.{old.state.facts.domain}" for label in ("svc", "pod", "dns-version")} | set(REVERSE_ZONES)
    own |= set(map(any_name_in, own - set(REVERSE_ZONES)))  # nobody asks for these: a real Service stands for them
    every = [_service(old), _service(new), *old.names, *new.names, *_changed_records(old, new)]
    return [name for name in dict.fromkeys(every) if name not in own]


def _changed_awaited(old: Topology, new: Topology) -> Iterator[tuple[Workload, Workload]]:
    """The workloads that the cluster waits for, before and after."""
    earlier = {(workload.key, workload.host): workload for workload in old.state.workloads if workload.role != "DNS"}
    pairs = ((earlier.get((after.key, after.host), after), after) for after in new.state.workloads)
    return (pair for pair in pairs if pair[0] != pair[1])


def _alike_in_both(old: Topology, new: Topology) -> list[list[tuple[Workload, Workload]]]:
    """Each workload that both states have, before and after, in groups whose queries take the same paths."""
    was, will = (
        {
            workload.key: (number, workload)
            for number, group in enumerate(alike(client_workloads(topology.state), topology.gates.likeness))
            for workload in group
        }
        for topology in (old, new)
    )
    groups: dict[tuple[int, int], list[tuple[Workload, Workload]]] = {}
    for key in filter(was.__contains__, will):
        groups.setdefault((was[key][0], will[key][0]), []).append((was[key][1], will[key][1]))
    return list(groups.values())


def _samples(old: Topology, new: Topology) -> dict[str, list[str]]:
    """The hosts that are alike both before and after, by the first of them."""
    group_before = {host: node.name for node, hosts in old.alike for host in hosts}
    groups: dict[tuple[str, str], list[str]] = {}
    for node, hosts in new.alike:
        for host in filter(group_before.__contains__, hosts):
            groups.setdefault((group_before[host], node.name), []).append(host)
    return {hosts[0]: hosts for hosts in groups.values()}


def _by_host(paths: Iterable[Path], name: str, wanted: dict[str, list[str]]) -> dict[str, tuple[Way, ...]]:
    ways: dict[str, set[Way]] = {}
    for path in paths:
        via = tuple(
            dict.fromkeys(render(hop.actor.name) for hop in path.hops if hop.actor.kind not in ("client", "policy"))
        )
        way = Way(
            via,
            path.end,
            tuple(sorted(path.servers)),
            path.addresses,
            ends_at_node_upstreams(path) or _ends_at_nodes_file(path),
            _renamed(path, name),
        )
        for host in wanted.keys() & path.hosts:
            ways.setdefault(host, set()).add(way)
    return {host: tuple(sorted(own)) for host, own in ways.items()}


def _ends_at_nodes_file(path: Path) -> bool:
    """As for a pod with dnsPolicy Default, on a node that was not read."""
    return path.end == "unknown" and bool(path.hops) and path.hops[-1].decision is Lookup.FILE_NOT_READ


def _renamed(path: Path, name: str) -> str:
    sent = [send.name for send in path.sends if send.name] if path.end == "upstream" else []
    last, first = (zone_name(sent[-1]), zone_name(sent[0])) if sent else ("", "")
    return "" if last in (first, zone_name(name)) else render(describe(last))


def _described(names: list[str], topology: Topology) -> tuple[str, ...]:
    """A zone's own name goes without saying beside the names in it, and reverse names beside all outside ones."""
    given = set(names)
    implied = set(map(any_name_in, REVERSE_ZONES)) if ANY in given else set()
    told = (name for name in names if any_name_in(name) not in given and name not in implied)
    return tuple(render(message("names.services") if name == _service(topology) else describe(name)) for name in told)


def _shown(way: Way) -> dict[str, Any]:
    shown = {"via": list(way.via), "end": way.end, "servers": list(way.servers), "addresses": list(way.addresses)}
    shown |= {"renamed": way.renamed} if way.renamed else {}
    return {**shown, "to_node_upstreams": True} if way.to_node_upstreams else shown
