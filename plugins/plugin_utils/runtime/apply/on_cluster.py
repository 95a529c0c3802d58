"""The steps that run once, through the API server."""

import time

from ....module_utils.repair import protocol
from ....module_utils.repair.protocol import Done
from ...repair import cluster, preflight, summary
from ...repair.lines import line
from .. import slots
from ..adapter import show
from .step import API_RESTART, SKIPPED, Step, TaskResult, seconds_since_api_restart


def inspect(step: Step) -> None:
    repair, hosts = step.repair, step.hosts
    if repair.scope.rolls_back:
        preflight.tell_apart(hosts)
    nodes: dict[str, list[str]] = {node["node_name"]: [] for node in (slots.ALL_NODE_ORDERS.get() or {}).values()}
    # A rollback has no plan that names a folder's Node, and a folder can't tell which machine it is.
    named = [host for host in hosts if not (host.root and repair.scope.rolls_back)]
    nodes.update({host.node_name: host.found["machine_ids"] for host in named if host.found})
    writes = repair.scope.changes and any(host.takes_part for host in hosts)
    restarting = cluster.restarting(repair, hosts)
    request = protocol.InspectRequest(**step.cluster_request(), nodes=nodes, writes=writes, restarting=restarting)
    cluster.inspected(repair, hosts, step.on_cluster("inspect", protocol.ClusterInspection, request))


def lock(step: Step) -> TaskResult:
    if step.repair.stop or not (step.repair.schedule.acts and step.repair.reachable) or step.task.check_mode:
        return SKIPPED
    step.repair.cluster.locked = _succeeds(step, "lock")
    return {}


def record(step: Step) -> TaskResult:
    if not cluster.due_change(step.repair) or step.task.check_mode:
        return SKIPPED
    _succeeds(step, "record")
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


def patch(step: Step) -> TaskResult:
    if not (found := cluster.due_change(step.repair)):
        return SKIPPED
    patches = found["patches"] if step.task.check_mode or _succeeds(step, "patch") else []
    result = {"changed": bool(patches), "objects": summary.objects_of(found) if patches else []}
    diffs = [{"prepared": summary.diff_of(made)} for made in patches]
    return {**result, "diff": diffs} if step.task.diff else result


def roll(step: Step) -> TaskResult:
    if not (found := cluster.due_change(step.repair)):
        return SKIPPED
    pods, since = summary.pods_of(found), seconds_since_api_restart()
    if not step.task.check_mode:
        if pods and since is not None and (left := step.repair.scope.settings.reconnect_seconds - since) > 0:
            show(line("repair.awaiting-proxies", seconds=round(left)))
        pods = cluster.rolled(step.repair, found, step.on_cluster("roll", protocol.Recreated))
    result = {"changed": bool(pods), "pods": pods}
    return {**result, "diff": [{"prepared": f"recreate pod {name}\n"} for name in pods]} if step.task.diff else result


def close(step: Step) -> TaskResult:
    repair = step.repair
    if not repair.cluster.locked:
        return SKIPPED
    request = protocol.ClusterCloseRequest(
        **step.cluster_request(timeout=5),
        finished=bool(repair.undo) or repair.is_finished,
        verified=repair.health.verified,
        releases=repair.cluster.may_hold,
    )
    cluster.closed(repair, step.on_cluster("close", Done, request))
    return {}


def _succeeds(step: Step, name: str, request: protocol.ClusterRequest | None = None) -> bool:
    return cluster.take(step.repair, step.on_cluster(name, Done, request))
