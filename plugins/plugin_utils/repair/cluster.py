"""What a repair or an undo asks of the cluster, when it holds the DNS endpoints, and what the replies mean."""

from ...module_utils.kube.objects import describe
from ...module_utils.repair.cluster.change import ROLES
from ...module_utils.repair.cluster.outdated_pods import workload_of
from ...module_utils.repair.protocol import ClusterInspection, ClusterWanted, Done, Recreated, Stopped
from .lines import line
from .orders import Orders
from .state import HostProgress, Repair, is_stopped
from .verification import names_to_resolve


def wanted(repair: Repair, hosts: list[HostProgress], orders: Orders | None) -> ClusterWanted:
    scope = repair.scope
    if scope.rolls_back or not orders:
        return ClusterWanted(
            roles=[], objects=[], dns_servers=[], idle=[], changed_nodes=[], unchecked_nodes=[], names=[]
        )
    queries_pods = repair.access.api_host and scope.settings.verify and not repair.undo
    return ClusterWanted(
        roles=[role for role in ROLES if role in scope.parts],
        objects=[item for item in orders["objects"] if item["role"] in scope.parts or "verify" in scope.parts],
        dns_servers=orders["dns_servers"] if {"coredns", "verify"} & set(scope.parts) else [],
        idle=orders["idle"] if "occm" in scope.parts else [],
        changed_nodes=[host.node_name for host in hosts if host.files or host.says("restart")],
        unchecked_nodes=orders["unchecked_nodes"],
        names=list(names_to_resolve(repair, orders).values()) if queries_pods else [],
    )


def restarting(repair: Repair, hosts: list[HostProgress]) -> list[str]:
    return [host.node_name for host in hosts if repair.writes and host.takes_part and host.says("will_restart")]


def take(repair: Repair, reply: Done | Stopped) -> bool:
    """Note a step's reply. False if it halted the repair."""
    if not is_stopped(reply):
        repair.notes += [note for note in reply.get("notes", []) if note not in repair.notes]
        return True
    cluster, api_host = repair.cluster, repair.access.api_host
    where = line("repair.cluster-through", host=api_host) if api_host else line("repair.cluster")
    repair.failures.append(f"{where}: {repair.halt_for(where, reply)}")
    if reply.get("reverted"):
        cluster.status = "reverted"
    if cluster.status and cluster.locked and (reply.get("lost") or reply.get("down")):
        cluster.status = "unknown"
    return False


def inspected(repair: Repair, hosts: list[HostProgress], reply: ClusterInspection | Stopped) -> None:
    """An undo goes on without the API server: the change may be what took it down."""
    if is_stopped(reply) and repair.undo and reply.get("down"):
        repair.access.api_down = reply["stopped"]
    elif take(repair, reply) and not is_stopped(reply):
        repair.cluster.found, repair.access.api_down = reply, ""
        for host in hosts:
            host.node_name = reply["renamed"].get(host.node_name, host.node_name)
        if reply["holding"] and (repair.scope.check_mode or not repair.writes):
            repair.notes.append(line("repair.still-held"))
        if reply["has_steps"] and repair.scope.changes and not repair.cluster.status:
            repair.cluster.status = "pending"


def due_change(repair: Repair) -> ClusterInspection | None:
    """The cluster's inspection, if its objects or pods are to change in this pass."""
    if repair.stop or repair.cluster.stays or not (repair.schedule.acts and (found := repair.reachable)):
        return None
    return found if (found["has_journal"] if repair.undo else repair.scope.changes and found["has_steps"]) else None


def goes_first(repair: Repair, hosts: list[HostProgress], orders: Orders | None) -> bool:
    """In a move, pods reach the new resolvers before any node is touched. An undo takes the usual order."""
    has_both = "coredns" in repair.scope.parts and any(host.takes_part and host.has_steps for host in hosts)
    return bool(orders and orders["corefiles_first"] and has_both and not repair.undo and due_change(repair))


def share(found: ClusterInspection, orders: Orders, of_dns: bool) -> ClusterInspection:
    """The DNS servers' part of the change, or the rest."""
    servers = {describe(workload_of(server)) for server in orders["dns_servers"]}
    patches = [patch for patch in found["patches"] if (patch["role"] == "coredns") == of_dns]
    pods = {workload: names for workload, names in found["pods"].items() if (workload in servers) == of_dns}
    return {**found, "patches": patches, "pods": pods}


def hold(repair: Repair, for_canary: bool) -> bool | None:
    """True to hold the DNS endpoints now, False to end a hold that an interrupted run has left, None for neither."""
    if repair.stop or repair.scope.check_mode or not (repair.writes and (found := repair.reachable)):
        return None
    canary_has_dns = repair.schedule.canary in repair.schedule.dns_hosts
    if for_canary:
        return canary_has_dns if canary_has_dns or found["holding"] else None
    return True if repair.schedule.dns_hosts and not canary_has_dns else None


def to_await(repair: Repair, hosts: list[HostProgress]) -> list[HostProgress]:
    ready = set(repair.reachable["ready_nodes"] if repair.reachable and not repair.stop else [])
    return [host for host in hosts if host.restarted and not host.awaited and host.node_name in ready]


def awaited(repair: Repair, hosts: list[HostProgress], reply: Done | Stopped) -> None:
    take(repair, reply)
    for host in hosts:
        host.awaited = True
        host.failed_gate |= is_stopped(reply) and host.node_name in reply.get("nodes", [])


def api_awaited(repair: Repair, reply: Done | Stopped) -> bool:
    """Whether an undo goes on in the cluster. A repair must plan anew once the API server is back, but only once."""
    if is_stopped(reply):
        _go_without(repair, reply["stopped"])
    elif repair.undo:
        return True
    elif repair.scope.again:
        _go_without(repair, repair.access.api_down)
    else:
        repair.replan = True
    return False


def resume_undo(repair: Repair) -> bool:
    """After the late inspection: whether the cluster has steps to record."""
    if repair.cluster.found and repair.cluster.found["holding"]:
        repair.cluster.locked = repair.cluster.may_hold = True
    if due_change(repair):
        repair.cluster.locked = True
    elif repair.access.api_down:
        _go_without(repair, repair.access.api_down)
    return bool(due_change(repair))


def _go_without(repair: Repair, reason: str) -> None:
    repair.cluster.status = "unknown"
    if repair.undo or repair.scope.settings.verify:
        repair.failures.append(line("repair.undo-half-done" if repair.undo else "repair.half-done", reason=reason))
    else:
        repair.notes.append(line("repair.objects-left", reason=reason))


def rolled(repair: Repair, found: ClusterInspection, reply: Recreated | Stopped) -> list[str]:
    """Returns the pods that were recreated."""
    pods = [] if is_stopped(reply) else reply["recreated"]
    untouched = repair.undo == "latest" and repair.cluster.status == "pending" and not (pods or found["patches"])
    if take(repair, reply) and repair.cluster.status and not untouched:
        repair.cluster.status = "reverted" if repair.undo else "applied"
    return pods


def closed(repair: Repair, reply: Done | Stopped) -> None:
    if is_stopped(reply) and repair.cluster.may_hold:
        repair.notes.append(line("repair.still-held"))
    if is_stopped(reply) and (repair.stop or repair.failures):
        repair.notes.append(line("repair.lock-left", reason=reply["stopped"]))
    else:
        take(repair, reply)
