"""The steps that run once, through the API server."""

import time
from typing import Any

from ....module_utils.repair import protocol
from ....module_utils.repair.protocol import Done
from ...repair import cluster, nodes, preflight, summary
from ...repair.lines import line
from .. import slots
from ..adapter import show
from .step import API_RESTART, SKIPPED, Step, TaskResult, seconds_since_api_restart


def inspect(step: Step) -> None:
    repair, hosts = step.repair, step.hosts
    if repair.scope.rolls_back:
        preflight.tell_apart(hosts)
    known: dict[str, list[str]] = {node["node_name"]: [] for node in (slots.ALL_NODE_ORDERS.get() or {}).values()}
    # A rollback has no plan that names a folder's Node, and a folder can't tell which machine it is.
    named = [host for host in hosts if not (host.root and repair.scope.rolls_back)]
    known.update({host.node_name: host.found["machine_ids"] for host in named if host.found})
    writes = repair.scope.changes and any(host.takes_part for host in hosts)
    restarting = cluster.restarting(repair, hosts)
    request = protocol.InspectRequest(**step.cluster_request(), nodes=known, writes=writes, restarting=restarting)
    cluster.inspected(repair, hosts, step.on_cluster("inspect", protocol.ClusterInspection, request))


def lock(step: Step) -> TaskResult:
    if step.repair.stop or not (step.repair.schedule.acts and step.repair.reachable) or step.task.check_mode:
        return SKIPPED
    step.repair.cluster.locked = _succeeds(step, "lock")
    return {}


def record(step: Step) -> TaskResult:
    if not cluster.due_change(step.repair) or step.task.check_mode:
        return SKIPPED
    step.repair.cluster.recorded = _succeeds(step, "record")
    return {}


def hold(step: Step, for_canary: bool) -> TaskResult:
    if (is_needed := cluster.hold(step.repair, for_canary)) is None:
        return SKIPPED
    restarting = cluster.restarting(step.repair, step.hosts) if is_needed else []
    step.repair.cluster.locked = True
    done = _succeeds(step, "hold_endpoints", protocol.HoldRequest(**step.cluster_request(), restarting=restarting))
    step.repair.cluster.may_hold = is_needed or not done
    return {"changed": done}


def release(step: Step) -> TaskResult:
    if step.repair.stop or not (step.repair.reachable and step.repair.cluster.may_hold):
        return SKIPPED
    step.repair.cluster.may_hold = not _succeeds(step, "release_endpoints")
    return {"changed": not step.repair.cluster.may_hold}


def await_nodes(step: Step) -> TaskResult:
    if not (hosts := cluster.to_await(step.repair, step.hosts)):
        return SKIPPED
    restarted = {host.node_name: host.restarted for host in hosts}
    request = protocol.AwaitRequest(**step.cluster_request(), restarted=restarted)
    cluster.awaited(step.repair, hosts, step.on_cluster("await_nodes", Done, request))
    return {}


def rejoin(step: Step) -> TaskResult:
    """If the API server was down, fixing the nodes may have brought it back."""
    repair = step.repair
    if repair.stop or not (repair.access.api_down and repair.writes):
        return SKIPPED
    if step.task.check_mode:
        repair.notes.append(line("repair.objects-not-listed", reason=repair.access.api_down))
        return {}
    may_return = any(host.written and host.goes_alone for host in step.hosts)
    reply = step.on_cluster("await_api", Done, step.cluster_request(timeout=None if may_return else 0))
    if may_return:
        API_RESTART.put(time.monotonic())
    if cluster.api_awaited(repair, reply):
        inspect(step)
        if cluster.resume_undo(repair):
            _succeeds(step, "record")
    return {}


def go_first(step: Step) -> TaskResult:
    """It also tells the role who restarts in which turn, since that depends on where the DNS pods are by then."""
    repair, result = step.repair, SKIPPED
    if cluster.goes_first(repair, step.hosts, step.orders) and step.orders and (found := repair.cluster.found):
        own, rest = (cluster.share(found, step.orders, of_dns) for of_dns in (True, False))
        request = step.cluster_request()
        request["wanted"]["roles"] = ["coredns"]
        repair.cluster.went_first = True
        patched = _patch(step, own, request)
        rolled = {} if repair.stop else _roll(step, own, request)
        diffs = {"diff": patched["diff"] + rolled.get("diff", [])} if step.task.diff else {}
        result = {**patched, **rolled, **diffs, "changed": patched["changed"] or rolled.get("changed", False)}
        if not (repair.stop or step.task.check_mode):
            repair.cluster.status = "pending" if rest["patches"] or rest["pods"] else "applied"
            inspect(step)
            repair.cluster.found = {**found, "at_risk": (repair.cluster.found or found)["at_risk"]}
            preflight.order_restarts(repair, step.hosts)
    return {**result, "turns": nodes.turns(repair, step.hosts)}


def patch(step: Step) -> TaskResult:
    return _patch(step, found, step.cluster_request()) if (found := _left_to_do(step)) else SKIPPED


def roll(step: Step) -> TaskResult:
    return _roll(step, found, step.cluster_request()) if (found := _left_to_do(step)) else SKIPPED


def _left_to_do(step: Step) -> protocol.ClusterInspection | None:
    found = cluster.due_change(step.repair)
    if found and step.orders and step.repair.cluster.went_first and not step.repair.undo:
        return cluster.share(found, step.orders, of_dns=False)
    return found


def _patch(step: Step, found: protocol.ClusterInspection, request: protocol.ClusterRequest) -> dict[str, Any]:
    patches = found["patches"] if step.task.check_mode or _succeeds(step, "patch", request) else []
    result = {"changed": bool(patches), "objects": summary.objects_of(found) if patches else []}
    diffs = [{"prepared": summary.diff_of(made)} for made in patches]
    return {**result, "diff": diffs} if step.task.diff else result


def _roll(step: Step, found: protocol.ClusterInspection, request: protocol.ClusterRequest) -> dict[str, Any]:
    pods, since = summary.pods_of(found), seconds_since_api_restart()
    if not step.task.check_mode:
        if pods and since is not None and (left := step.repair.scope.settings.reconnect_seconds - since) > 0:
            show(line("repair.awaiting-proxies", seconds=round(left)))
        pods = cluster.rolled(step.repair, found, step.on_cluster("roll", protocol.Recreated, request))
    result = {"changed": bool(pods), "pods": pods}
    return {**result, "diff": [{"prepared": f"recreate pod {name}\n"} for name in pods]} if step.task.diff else result


def close(step: Step) -> TaskResult:
    repair = step.repair
    if not repair.cluster.locked:
        return SKIPPED
    request = protocol.ClusterCloseRequest(
        **step.cluster_request(timeout=5),
        finished=not repair.cluster.stays and (bool(repair.undo) or repair.is_finished),
        verified=repair.health.verified,
        releases=repair.cluster.may_hold,
    )
    cluster.closed(repair, step.on_cluster("close", Done, request))
    return {}


def _succeeds(step: Step, name: str, request: protocol.ClusterRequest | None = None) -> bool:
    return cluster.take(step.repair, step.on_cluster(name, Done, request))
