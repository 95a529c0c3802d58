"""The steps by name, and those that decide what comes next. roles/apply/tasks has their order."""

from __future__ import annotations

import math
from collections.abc import Callable

from ...model.errors import InvalidInput
from ...model.findings import listing
from ...model.variables import Variables
from .. import controller_files, inventory, store
from ..reports import explained
from . import on_cluster, on_nodes, state, summary, verification
from .state import Node, Run, Settings
from .task import Result, Task, halt, show

_SECONDS_PER_RESTART = 30


def begin(task: Task) -> Result:
    parts = [str(part) for part in task.args["parts"]]
    try:
        task.check_play()
    except InvalidInput as error:  # hosts that are out of step can't be led to the last task
        refusal = f"invalid-input: {explained(error)}"
        summary.add_to_report(Run(parts, Settings()), [], [refusal], [], task.check_mode)
        return {"failed": True, "msg": refusal}
    state.stop("")
    try:
        variables = task.settings()
        settings = Settings.of(variables)
        run = Run(parts, settings, again=bool(task.args.get("again")), lock_seconds=settings.lock_seconds)
        nodes = _from_inventory(task, run, variables) if run.rolls_back else _from_plan(task, run)
    except InvalidInput as error:
        run, nodes = Run(parts, Settings(), failures=[f"invalid-input: {error}"]), []
        state.stop("error")
    run.hosts = [node.host for node in nodes]
    for node in nodes:
        node.save()
    run.save()
    return _next(task, run)


def _from_plan(task: Task, run: Run) -> list[Node]:
    work, works = state.work(), store.load("node-works")
    if not work:
        raise InvalidInput("there is no plan to apply. Run the role noloop.dns.plan first.")
    run.kubeconfig, run.api_host, run.cured = work["kubeconfig"], work["api_host"], work["cured"]
    run.api_down, run.broken_before = work["api_error"] if run.kubeconfig else "", work["broken_before"]
    hosts = [str(host) for host in task.variables["ansible_play_batch"] if host in works]
    return [Node(host, works[host]["root"], works[host]["node_name"], works[host]["control_plane"]) for host in hosts]


def _from_inventory(task: Task, run: Run, variables: Variables) -> list[Node]:
    """A rollback makes no plan, so a cluster that would be refused can still be rolled back."""
    groups, in_play = task.variables["groups"], set(task.variables["ansible_play_batch"])
    known, excluded = inventory.node_hosts(groups), set(inventory.excluded(variables, groups))
    hosts = [host for host in known if host in in_play and host not in excluded]
    if not hosts:
        raise InvalidInput("the inventory has no node to roll back.")
    kubeconfig = variables.text("noloop_kubeconfig")
    run.undo, run.kubeconfig = "all", kubeconfig and str(controller_files.absolute(kubeconfig))
    run.partial = any(host not in in_play and host not in excluded for host in known)
    if left := [host for host in known if host in excluded]:
        run.notes.append(f"not rolled back, as in noloop_exclude: {listing(left)}")
    control_plane = inventory.control_plane(groups)
    return [Node(host, control_plane=host in control_plane) for host in hosts]


def choose_hosts(task: Task) -> Result:
    run = Run.load()
    live = [node for node in state.nodes_of(run) if node.found and not node.root and not node.lost]
    run.live = bool(live) or bool(run.kubeconfig)
    if run.rolls_back and not run.kubeconfig:
        doors = [node for node in live if node.found["kubeconfig"]]
        door = max(doors, key=lambda node: bool(node.found["serves_api"]), default=None)
        run.api_host, run.kubeconfig = (door.host, door.found["kubeconfig"]) if door else ("", "")
    if run.partial and run.live:
        run.kubeconfig = ""
        run.notes.append("the cluster's objects were left, since --limit covers only a part of it")
    run.witness = run.api_host or next(
        (node.host for node in sorted(live, key=lambda node: not node.control_plane)), ""
    )
    run.save()
    return _next(task, run)


def preflight(task: Task) -> Result:
    """The last step before the first write."""
    run = Run.load()
    nodes = state.nodes_of(run)
    if run.kubeconfig and (run.undo or not run.api_down) and not state.stopped():
        on_cluster.inspect(task, run, nodes)
    if not state.stopped():
        _decide(run, nodes)
        refusal = run.undo != "latest" and run.changes and (_lacks_consent(run, nodes) or _comes_too_early(task, run))
        if refusal and task.check_mode:  # the list of changes is what the operator decides by
            run.failures.append(refusal)
        elif refusal:
            run.failures.append(halt("preflight", {"stopped": refusal}))
    if run.rolls_back and not state.stopped():
        faults = [*run.cluster.get("cured", []), *(line for node in nodes for line in node.found.get("cured", []))]
        for fault in dict.fromkeys(faults):
            show(f"warning: this fault will return: {fault}", "bright purple")
    run.save()
    return _next(task, run)


def judge(task: Task) -> Result:
    run = Run.load()
    undo = not run.undo and not task.check_mode and verification.plan_undo(run)
    run.save()
    return {"next": {**_next(task, run)["next"], "sequence": "undo" if undo else ""}}


def _decide(run: Run, nodes: list[Node]) -> None:
    cluster = run.cluster if run.asks_cluster else {}
    open_in_cluster = "has_journal" if run.undo else "unverified" if not run.changes else "unfinished"
    run.acts |= any(node.takes_part for node in nodes) or bool(cluster.get(open_in_cluster))
    run.acts |= run.changes and bool(cluster.get("has_steps") or cluster.get("holding"))
    earlier = [found for found in (cluster, *(node.found for node in nodes)) if found.get("unverified")]
    if earlier and not run.undo:  # what an undo would restore is the state before that change
        run.broken_before = any(found["broken_before"] for found in earlier)

    due = [node for node in nodes if node.takes_part and node.has_restarts]
    interrupted = [node.host for node in due if node.found["begun"]]
    telling = [
        node.host for node in due if node.found["will_restart"] and node.found["was_healthy"] and not node.goes_alone
    ]
    dns_nodes = {name for names in cluster.get("at_risk", {}).values() for name in names}
    run.dns_hosts = [node.host for node in due if node.name in dns_nodes]
    run.canary = next(iter(interrupted + sorted(telling, key=run.dns_hosts.__contains__)), "")
    turns = sum(node.goes_alone for node in due) + math.ceil(len(due) / run.settings.batch_size)
    run.lock_seconds = run.settings.lock_seconds + max(turns - 10, 0) * _SECONDS_PER_RESTART


def _lacks_consent(run: Run, nodes: list[Node]) -> str:
    """An API server that is down already has nothing to lose, and is not counted."""
    taking = [node.host for node in nodes if node.takes_part and node.found["takes_api"] and not node.found["begun"]]
    works = (store.load("node-works") or {}).values()
    known = sum(work["control_plane"] for work in works) or sum(node.control_plane for node in nodes)
    if not taking or run.settings.restart_api_server or (run.cluster.get("api_servers") or known) > 1:
        return ""
    return (
        f"this restarts the cluster's only API server, on {listing(taking)}. Pods keep running, but the API is away"
        " until it is back. Set noloop_restart_api_server=true to allow it"
    )


def _comes_too_early(task: Task, run: Run) -> str:
    """A pod that is recreated gets the file that its kubelet has now."""
    if "coredns" not in run.parts or not run.cluster.get("has_steps"):
        return ""
    covered = run.hosts if "kubelet" in run.parts else []
    waiting = [
        host
        for host, work in store.load("node-works").items()
        if (work["edits"] or work["restart"])
        and host not in covered
        and not store.load("apply-done", host)
        and not (task.check_mode and store.load(store.LASTING, "foreseen", host))
    ]
    if waiting and any(server["reads_resolv_conf"] for server in state.work()["dns_servers"]):
        return (
            f"DNS pods would get the old resolv.conf of {listing(waiting)}: run the role noloop.dns.kubelet there first"
        )
    return ""


def _next(task: Task, run: Run) -> Result:
    """A task must be delegated to some host, also where its step runs on the controller or not at all."""
    hosts = {"api_host": run.api_host or task.host, "witness": run.witness or task.host}
    sequence = "" if state.stopped() else "live" if run.live else "files"
    return {"next": {**hosts, "sequence": sequence, "batch_size": run.settings.batch_size}}


STEPS: dict[str, Callable[[Task], Result]] = {
    "begin": begin,
    "inspect_node": on_nodes.inspect,
    "choose_hosts": choose_hosts,
    "preflight": preflight,
    "lock_cluster": on_cluster.lock,
    "lock_node": on_nodes.lock,
    "read_before": verification.read_before,
    "ask_before": verification.ask_before,
    "record": on_cluster.record,
    "write": on_nodes.write,
    "hold_for_canary": on_cluster.hold_for_canary,
    "restart_canary": on_nodes.restart_canary,
    "restart_worker": on_nodes.restart_worker,
    "hold_endpoints": on_cluster.hold_endpoints,
    "restart_dns_worker": on_nodes.restart_dns_worker,
    "restart_control_plane": on_nodes.restart_control_plane,
    "await_nodes": on_cluster.await_nodes,
    "rejoin": on_cluster.rejoin,
    "release_endpoints": on_cluster.release_endpoints,
    "patch": on_cluster.patch,
    "roll": on_cluster.roll,
    "recheck_node": on_nodes.recheck,
    "read_after": verification.read_after,
    "ask_after": verification.ask_after,
    "judge": judge,
    "close_node": on_nodes.close,
    "close_cluster": on_cluster.close,
    "finish": summary.finish,
    "end": summary.end,
}
