"""The steps that run on each node."""

import time

from ....module_utils.repair.protocol import Done, FileChange, NodeCloseRequest, NodeInspection, NodeRequest, Restarted
from ...model.errors import InvalidInput
from ...repair import nodes, runs, trials
from ...repair.state import HostProgress, is_stopped
from ...report.sentences import render
from .. import inventory, probing, slots
from .step import API_RESTART, DONE_HOSTS, SKIPPED, Step, TaskResult, read_settings


def inspect(step: Step, host: HostProgress) -> TaskResult:
    if step.repair.undo == "latest" and not host.takes_part:
        return SKIPPED
    if host.found and step.repair.undo == "last" and not runs.has_run(host.found, step.repair.run):
        return SKIPPED
    if step.repair.scope.rolls_back:
        try:
            variables, ignored = read_settings(step.task)
            host.root = inventory.root_of(step.task, variables) or ""
            host.notes = ignored
        except InvalidInput as error:
            nodes.take(step.repair, host, {"stopped": f"invalid-input: {render(error.summary)}"})
            return {}
    nodes.inspected(step.repair, host, step.on_node("inspect", NodeInspection, _as_planned(step, host)))
    if nodes.must_try_resolvers(step.repair, host) and (own := slots.NODE_ORDERS[host.name].require()["trials"]):
        nodes.tried_resolvers(step.repair, host, *trials.run(own, probing.sender(step.task), host.name))
    return {}


def lock(step: Step, host: HostProgress) -> TaskResult:
    if not nodes.must_lock(step.repair, host):
        return SKIPPED
    host.locked = nodes.take(step.repair, host, step.on_node("lock", Done, step.node_request(host)))
    return {}


def write(step: Step, host: HostProgress) -> TaskResult:
    if not nodes.must_write(step.repair, host):
        return SKIPPED
    if not step.task.check_mode:
        nodes.wrote(step.repair, host, step.on_node("write", Done, _as_planned(step, host)))
    files = [file for file in host.files if not nodes.waits_for_turn(host, file)]
    return _shown(step, host, files, []) if host.written or step.task.check_mode else {}


def restart(turn: nodes.Turn, step: Step, host: HostProgress) -> TaskResult:
    if nodes.turn_of(step.repair, host) != turn:
        return SKIPPED
    if not step.task.check_mode:
        reply = step.on_node("restart", Restarted, step.node_request(host))
        if host.says("takes_api"):
            API_RESTART.put(time.monotonic())
        nodes.restarted(step.repair, host, reply)
        if is_stopped(reply) and not reply.get("gate"):
            return {}
    files = [file for file in host.files if nodes.waits_for_turn(host, file)]
    return _shown(step, host, files, nodes.restarts_of(host))


def close(step: Step, host: HostProgress) -> TaskResult:
    if not host.locked or host.lost:
        return SKIPPED
    finished = host.written if step.repair.undo else step.repair.is_finished
    request = NodeCloseRequest(
        **step.node_request(host),
        written={file["path"]: file["new"] for file in host.files if nodes.must_recheck(step.repair, host)},
        finished=finished,
        verified=step.repair.health.verified,
    )
    nodes.closed(step.repair, host, step.on_node("close", Done, request))
    return {}


def _as_planned(step: Step, host: HostProgress) -> NodeRequest:
    may_restart = host.name not in (DONE_HOSTS.get() or ())
    return step.node_request(host, nodes.wanted(step.repair, slots.NODE_ORDERS[host.name].get(), may_restart))


def _shown(step: Step, host: HostProgress, files: list[FileChange], restarts: list[str]) -> TaskResult:
    diffs = [
        {
            "before_header": file["path"] if file["old"] else "/dev/null",
            "after_header": file["path"] if file["new"] else "/dev/null",
            "before": before,
            "after": after,
        }
        for file in files
        for before, after in file["diff"]
    ]
    diffs += [{"prepared": f"restart {name} on {host.name}\n"} for name in restarts]
    result = {"changed": bool(files or restarts), "files": [file["path"] for file in files], "restarts": restarts}
    return {**result, "diff": diffs} if step.task.diff else result
