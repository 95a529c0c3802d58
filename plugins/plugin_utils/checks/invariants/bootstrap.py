"""Each workload that the cluster waits for must resolve what it needs while no DNS pod runs."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model.addresses import parse_address, subnet_of
from ...model.advice import Advice, PinName, SetDnsPolicy
from ...model.cluster import Need, State, Workload
from ...model.findings import Blame, Finding
from ...model.hops import Link
from ...model.messages import Location, Message, message
from ...model.names import ANY
from ...model.taints import UNINITIALIZED
from ...trace.clients.client import pods_of
from ...trace.cluster_names import cluster_name
from ...trace.locations import setting_of
from ...trace.paths import Path
from ...trace.topology import Topology
from ...trace.waits import awaited_servers, is_by_own_settings, pinned_on, waits
from .startup import Part, Startup, Wait, waits_for


class NameWait(NamedTuple):
    """A workload gets a name only from a server that is a pod."""

    paths: dict[str, Path]  # by the nodes on which that holds
    names: Message
    is_certain: bool  # false where no name is known that it must look up
    is_about_all_names: bool

    @property
    def path(self) -> Path:
        return next(iter(self.paths.values()))


def check_bootstrap(topology: Topology) -> Iterator[Finding]:
    state = topology.state
    if not state.nodes:
        return
    startup = Startup(state)
    for number, workload in enumerate(startup.workloads):
        if workload.dns_policy == "None" and not (workload.dns_config and workload.dns_config.nameservers):
            yield _without_resolver(workload, state)
            continue
        wait = _name_wait(topology, workload)
        if wait and (links := startup.chain(Part.CLUSTER_DNS, number)):
            yield _deadlock(startup, workload, wait, links)
        if not any(map(is_by_own_settings, _waits_on_members(topology, workload, ANY).values())):
            yield from _dead_ends(topology, workload)
            yield from _catalog_in_cluster(topology, workload)
    if state.facts.external_cloud and (links := startup.chain(Part.TAINT, Part.TAINT)):
        yield Finding(
            code="bootstrap-deadlock",
            summary=message("bootstrap.no-node-initialised"),
            fix=message("bootstrap.tolerate-fix", workload=links[-1].who, taint=UNINITIALIZED),
            subject=(UNINITIALIZED,),
            severity="warning" if startup.has_initialised_node() else "error",
            moments=first_start(state),
            cycle=links,
        )


def first_start(state: State) -> tuple[str, ...]:
    is_install = state.moment == "installed" and not all(node.deployed for node in state.nodes.values())
    return ("installed", "cold-start") if is_install else ("cold-start",)


def _hosts(workload: Workload) -> tuple[str, ...]:
    return (workload.host,) if workload.host else ()


def _is_keystone(need: Need) -> bool:
    return need.source == "auth-url"


def _waits_on_members(topology: Topology, workload: Workload, name: str) -> dict[str, Path]:
    """Of a node that only the API shows, no hosts file is known."""
    found = waits(topology, pods_of(workload), name)
    return {host: path for host, path in found.items() if topology.hosts[host].member}


def _name_wait(topology: Topology, workload: Workload) -> NameWait | None:
    for_any_name = _waits_on_members(topology, workload, ANY)
    is_by_policy = any(map(is_by_own_settings, for_any_name.values()))
    needs = (need for need in workload.needs if not parse_address(need.host))
    # On the node's DNS, a name that only the cluster answers is a dead end, and has another fix.
    needs = (need for need in needs if is_by_policy or not cluster_name(topology, need.host))
    stuck = {need: found for need in needs if (found := _waits_on_members(topology, workload, need.host or ANY))}
    if stuck:
        names = [message("bootstrap.need", name=need.host, source=need.source) for need in stuck]
        paths = {host: path for found in reversed(stuck.values()) for host, path in found.items()}
        return NameWait(paths, message("bootstrap.needs", names=names), True, bool(for_any_name))
    keystones = [need.host for need in workload.needs if _is_keystone(need)]
    if for_any_name and workload.role == "cloud controller" and not keystones:
        return NameWait(for_any_name, message("bootstrap.cloud-api"), True, True)
    if is_by_policy and workload.role == "cloud controller":
        return NameWait(for_any_name, message("bootstrap.catalog-names", keystone=keystones[0]), False, True)
    if is_by_policy and workload.static and workload.name.startswith(("kube-", "etcd")):
        return NameWait(for_any_name, message("bootstrap.any-name"), False, True)
    return None


def _deadlock(startup: Startup, workload: Workload, wait: NameWait, links: tuple[Link, ...]) -> Finding:
    state, who = startup.state, {"workload": workload.name, "source": setting_of(workload)}
    is_by_taint, is_by_policy = waits_for(Wait.FOR_CLOUD_CONTROLLER, links), is_by_own_settings(wait.path)
    is_past = is_by_taint and startup.has_initialised_node()
    keystones = (need.host for need in workload.needs if _is_keystone(need) and not parse_address(need.host))
    pinned = "" if wait.is_certain else next(keystones, "")
    # A catalog may hold no name but Keystone's. If all Nodes still wait, this one holds more.
    is_certain = wait.is_certain or bool(pinned and is_by_taint and state.facts.objects.of_kind("Node") and not is_past)
    has_way_out = not is_by_policy and not wait.paths.keys() >= _nodes_for(state, workload)
    summary = message("bootstrap.deadlock", **who)
    if not is_certain:
        summary = message("bootstrap.needs-no-name", **who)
    elif is_past:
        summary = message("bootstrap.hidden", deadlock=summary)
    elif has_way_out:
        summary = message("bootstrap.on-some-nodes", deadlock=summary)
    is_error = is_certain and not is_past and not has_way_out
    fix = _policy_fix(workload, is_planned=is_error) if is_by_policy else _node_fix(state, wait)
    blames = [Blame("file", host) for host in wait.paths if wait.is_about_all_names]
    return Finding(
        code="bootstrap-deadlock",
        summary=message("bootstrap.pin-is-no-fix", summary=summary, keystone=pinned) if pinned else summary,
        fix=fix,
        advice=(Advice(fix, SetDnsPolicy(workload.key, "Default")),) if is_by_policy else (),
        subject=(workload.key,) if is_by_policy else (workload.key, "node"),
        hosts=_hosts(workload) if is_by_policy else tuple(sorted(wait.paths)),
        severity="error" if is_error else "warning",
        moments=first_start(state) + (("now",) if is_by_taint and state.moment == "now" and not is_past else ()),
        cycle=(_first_link(workload, wait), *links),
        path=wait.path.witness,
        blames=(Blame("policy", workload.key),) if is_by_policy else tuple(blames),
    )


def _nodes_for(state: State, workload: Workload) -> set[str]:
    """Those on which it must start for the cluster to start."""
    members = [node for node in state.nodes.values() if node.member and workload.host in ("", node.name)]
    control_plane = [node for node in members if node.control_plane and workload.role not in ("CNI", "proxy")]
    return {node.name for node in control_plane or members}


def _first_link(workload: Workload, wait: NameWait) -> Link:
    servers, last = awaited_servers([wait.path]), wait.path.sends[-1]
    if not is_by_own_settings(wait.path):
        does = message(
            "bootstrap.asks-by-node", names=wait.names, servers=servers, address=last.address, at=last.source
        )
        return Link(workload.name, does)
    policy = message("bootstrap.policy", policy=workload.dns_policy)
    policy = policy if workload.host_network else message("bootstrap.on-pod-network", policy=policy)
    return Link(workload.name, message("bootstrap.asks", servers=servers, policy=policy, names=wait.names))


def _node_fix(state: State, wait: NameWait) -> Message:
    if wait.is_about_all_names:
        return state.facts.installer.file_fix
    last = wait.path.sends[-1]
    return message("bootstrap.resolver-fix", zone=last.zone, address=last.address, source=last.source)


def _policy_fix(workload: Workload, is_planned: bool) -> Message:
    if workload.chosen_by_operator:
        return message("bootstrap.variable-fix", variable=Location(workload.variable))
    fix = message("bootstrap.policy-fix", workload=workload.name)
    if workload.openstack:
        return message("bootstrap.overlay-fix", fix=fix)
    return message("bootstrap.planned-fix", fix=fix) if is_planned else fix


def _without_resolver(workload: Workload, state: State) -> Finding:
    fix = _policy_fix(workload, is_planned=True)
    return Finding(
        code="bootstrap-deadlock",
        summary=message("bootstrap.no-server", workload=workload.name, source=setting_of(workload)),
        fix=fix,
        advice=(Advice(fix, SetDnsPolicy(workload.key, "Default")),),
        subject=(workload.key, "dnsConfig"),
        hosts=_hosts(workload),
        moments=first_start(state),
        blames=(Blame("policy", workload.key),),
    )


def _catalog_in_cluster(topology: Topology, workload: Workload) -> Iterator[Finding]:
    """Once it has a second name pinned, somebody has thought of the catalog."""
    state = topology.state
    inside = [need for need in workload.needs if _is_keystone(need) and cluster_name(topology, need.host)]
    pins = {name for _, names in workload.host_aliases for name in names}
    pins.update(name for node in state.nodes.values() if inside for name in node.snapshot["hosts"])
    for need in inside if sum(cluster_name(topology, name) is not None for name in pins) < 2 else ():
        yield Finding(
            code="needs-cluster-dns",
            summary=message("bootstrap.catalog", workload=workload.name, source=setting_of(workload), name=need.host),
            fix=message("bootstrap.catalog-fix"),
            subject=(workload.key, need.host, "catalog"),
            severity="warning",
            moments=(state.moment, "cold-start"),
        )


def _dead_ends(topology: Topology, workload: Workload) -> Iterator[Finding]:
    """The names that only the cluster answers, for a workload on the node's DNS."""
    state, client = topology.state, pods_of(workload)
    nodes = {node.name for node in state.hosts if node.member and client.runs_on(node)}
    for need in workload.needs:
        if not (inside := cluster_name(topology, need.host)):
            continue
        pinned, address = workload.alias(need.host), next(iter(inside.addresses), "")
        name = message("bootstrap.need", name=need.host, source=need.source)
        needs = message(
            "bootstrap.inside", workload=workload.name, source=setting_of(workload), name=name, why=inside.why
        )
        if not nodes <= pinned_on(topology, client, need.host):
            code, summary = "needs-cluster-dns", message("bootstrap.dead-end", needs=needs)
        elif address and pinned not in inside.addresses and subnet_of(pinned, state.facts.network.service_subnets):
            code, summary = "upstream-drift", message("bootstrap.moved", needs=needs, pinned=pinned, address=address)
        else:
            continue
        fix = message("bootstrap.pin-fix", address=address) if address else message("bootstrap.no-address-fix")
        yield Finding(
            code=code,
            summary=summary,
            fix=fix,
            advice=(Advice(fix, PinName(workload.key, need.host, address)),) if address else (),
            subject=(workload.key, need.host),
            hosts=_hosts(workload),
            moments=(state.moment, "cold-start"),
            blames=(Blame("alias", workload.key, f"{need.host} {address}"),) if address else (),
        )
