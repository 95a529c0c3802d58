"""The steps that run once, through the API server."""

from __future__ import annotations

import difflib
import json
from typing import Any

from ....module_utils.formats.corefile.secrets import masked_diff
from ....module_utils.kube.objects import describe, dig
from ....module_utils.repair.cluster.change import ROLES
from ....module_utils.repair.cluster.fields import fields_of
from ....module_utils.repair.protocol import Outcome
from .. import store
from . import on_nodes, state
from .state import Node, Run
from .task import SKIPPED, Result, Task, halt, show

_STILL_HELD = "the DNS Service still has our publishNotReadyAddresses from a restart; noloop.dns.cluster removes it"


def inspect(task: Task, run: Run, nodes: list[Node]) -> None:
    """An undo goes on without the API server: the change may be what took it down."""
    if run.rolls_back:
        state.tell_apart(nodes)
    names: dict[str, list[str]] = {work["node_name"]: [] for work in (store.load("node-works") or {}).values()}
    names.update({node.name: node.found["machine_ids"] for node in nodes if node.found})
    writes = run.changes and any(node.takes_part for node in nodes)
    outcome = task.on_cluster(
        run, "inspect", wanted=wanted(run), nodes=names, writes=writes, restarting=_restarting(run, nodes)
    )
    if "stopped" not in outcome:
        run.cluster, run.api_down = outcome, ""
        for node in nodes:
            node.name = outcome["renamed"].get(node.name, node.name)
            node.save()
        run.notes += [note for note in outcome["notes"] if note not in run.notes]
        if outcome["holding"] and (task.check_mode or not (run.changes or run.undo)):
            run.notes.append(_STILL_HELD)
        if outcome["has_steps"] and run.changes and not run.cluster_status:
            run.cluster_status = "pending"
    elif run.undo and outcome.get("down"):
        run.api_down = outcome["stopped"]
    else:
        take(run, outcome)


def lock(task: Task) -> Result:
    run = Run.load()
    if state.stopped() or not (run.acts and run.asks_cluster) or task.check_mode:
        return SKIPPED
    run.cluster_locked = take(run, task.on_cluster(run, "lock", wanted=wanted(run)))
    run.save()
    return {}


def record(task: Task) -> Result:
    run = Run.load()
    if not _has_part(run) or task.check_mode:
        return SKIPPED
    take(run, task.on_cluster(run, "record", wanted=wanted(run)))
    run.save()
    return {}


def hold_for_canary(task: Task) -> Result:
    """Also ends a hold that an interrupted run has left, unless the canary needs it."""
    run = Run.load()
    is_needed = run.canary in run.dns_hosts
    return _hold(task, run, is_needed) if is_needed or run.cluster.get("holding") else SKIPPED


def hold_endpoints(task: Task) -> Result:
    run = Run.load()
    return _hold(task, run, True) if run.dns_hosts and run.canary not in run.dns_hosts else SKIPPED


def _hold(task: Task, run: Run, is_needed: bool) -> Result:
    if state.stopped() or not (run.asks_cluster and (run.changes or run.undo)) or task.check_mode:
        return SKIPPED
    restarting = _restarting(run, state.nodes_of(run)) if is_needed else []
    run.cluster_locked = run.may_hold = True
    done = take(run, task.on_cluster(run, "hold_endpoints", wanted=wanted(run), restarting=restarting))
    run.may_hold = is_needed or not done
    run.save()
    return {"changed": done}


def release_endpoints(task: Task) -> Result:
    run = Run.load()
    if state.stopped() or not (run.asks_cluster and run.may_hold):
        return SKIPPED
    run.may_hold = not take(run, task.on_cluster(run, "release_endpoints", wanted=wanted(run)))
    run.save()
    return {"changed": not run.may_hold}


def await_nodes(task: Task) -> Result:
    run = Run.load()
    ready = set(run.cluster.get("ready_nodes", []))
    nodes = [node for node in state.nodes_of(run) if node.restarted and not node.awaited and node.name in ready]
    if state.stopped() or not run.asks_cluster or not nodes:
        return SKIPPED
    restarted = {node.name: node.restarted for node in nodes}
    outcome = task.on_cluster(run, "await_nodes", wanted=wanted(run), restarted=restarted)
    take(run, outcome)
    for node in nodes:
        node.awaited, node.failed_gate = True, node.failed_gate or node.name in outcome.get("nodes", [])
        node.save()
    run.save()
    return {}


def rejoin(task: Task) -> Result:
    """If the API server was down, mending the nodes may have brought it back."""
    run = Run.load()
    if state.stopped() or not run.api_down or not (run.changes or run.undo):
        return SKIPPED
    if task.check_mode:
        run.notes.append(f"{run.api_down}, so changes to its objects can't be listed")
        run.save()
        return {}
    nodes = state.nodes_of(run)
    may_return = any(node.written and node.goes_alone for node in nodes)
    outcome = task.on_cluster(run, "await_api", timeout=None if may_return else 0)
    if may_return:
        state.note_api_restart()
    if "stopped" in outcome:
        _go_without(run, outcome["stopped"])
    elif run.undo:
        inspect(task, run, nodes)
        if run.cluster.get("holding"):
            run.cluster_locked = run.may_hold = True
        if _has_part(run):
            run.cluster_locked = True
            take(run, task.on_cluster(run, "record", wanted=wanted(run)))
        elif run.api_down:
            _go_without(run, run.api_down)
    elif run.again:
        _go_without(run, run.api_down)
    else:
        run.replan = True
    run.save()
    return {}


def _go_without(run: Run, reason: str) -> None:
    run.cluster_status = "unknown"
    if run.undo or run.settings.verify:
        advice = "" if run.undo else ", or with noloop_verify=false to go on without it"
        run.failures.append(
            f"{reason}. The nodes are done, the cluster's objects are not: run again once it is back{advice}"
        )
    else:
        run.notes.append(f"{reason}; its objects were left as they are")


def patch(task: Task) -> Result:
    run = Run.load()
    if not _has_part(run):
        return SKIPPED
    made = task.check_mode or take(run, task.on_cluster(run, "patch", wanted=wanted(run)))
    run.save()
    patches = run.cluster["patches"] if made else []
    result = {"changed": bool(patches), "objects": [describe(patch["target"]) for patch in patches]}
    return {**result, "diff": [{"prepared": _diff(patch)} for patch in patches]} if task.diff else result


def roll(task: Task) -> Result:
    run = Run.load()
    if not _has_part(run):
        return SKIPPED
    pods = [name for names in run.cluster["pods"].values() for name in names]
    if not task.check_mode:
        since = state.seconds_since_api_restart()
        if pods and since is not None and (left := run.settings.reconnect_seconds - since) > 0:
            show(f"An API server has just restarted. Serving DNS pods stay for {left:.0f} seconds more.")
        outcome = task.on_cluster(run, "roll", wanted=wanted(run))
        pods = outcome.get("recreated", [])
        untouched = run.undo == "latest" and run.cluster_status == "pending" and not (pods or run.cluster["patches"])
        if take(run, outcome) and run.cluster_status and not untouched:
            run.cluster_status = "reverted" if run.undo else "applied"
        run.save()
    result = {"changed": bool(pods), "pods": pods}
    return {**result, "diff": [{"prepared": f"recreate pod {name}\n"} for name in pods]} if task.diff else result


def close(task: Task) -> Result:
    run = Run.load()
    if not run.cluster_locked:
        return SKIPPED
    finished = bool(run.undo) or on_nodes.is_finished(run)
    outcome = task.on_cluster(
        run, "close", timeout=5, wanted=wanted(run), finished=finished, verified=run.verified, releases=run.may_hold
    )
    if "stopped" in outcome and run.may_hold:
        run.notes.append(_STILL_HELD)
    if "stopped" in outcome and (state.stopped() or run.failures):
        run.notes.append(f"the lock on the cluster was not released, and will expire: {outcome['stopped']}")
    else:
        take(run, outcome)
    run.save()
    return {}


def wanted(run: Run) -> dict[str, Any]:
    if run.rolls_back:
        return {"roles": [], "objects": [], "dns_servers": [], "changed_nodes": [], "names": []}
    work, roles = state.work(), [role for role in ROLES if role in run.parts]
    changed = [node.name for node in state.nodes_of(run) if node.found.get("files") or node.found.get("restart")]
    asks_pods = run.api_host and run.settings.verify and not run.undo
    return {
        "roles": roles,
        "objects": [item for item in work["objects"] if item["role"] in roles or "verify" in run.parts],
        "dns_servers": work["dns_servers"] if {"coredns", "verify"} & set(run.parts) else [],
        "changed_nodes": changed,
        "names": list(filter(None, names_to_resolve(run).values())) if asks_pods else [],
    }


def names_to_resolve(run: Run) -> dict[str, str]:
    work = state.work()
    return {"inside": work["inside_name"], "outside": run.settings.verify_name or work["outside_name"]}


def take(run: Run, outcome: Outcome) -> bool:
    """Note a step's outcome. False if it stopped the run."""
    run.notes += [note for note in outcome.get("notes", []) if note not in run.notes]
    if "stopped" not in outcome:
        return True
    where = f"cluster, through {run.api_host}" if run.api_host else "cluster"
    run.failures.append(f"{where}: {halt(where, outcome)}")
    if outcome.get("reverted"):
        run.cluster_status = "reverted"
    if run.cluster_status and run.cluster_locked and (outcome.get("lost") or outcome.get("down")):
        run.cluster_status = "unknown"
    return False


def _restarting(run: Run, nodes: list[Node]) -> list[str]:
    acts = run.changes or run.undo
    return [node.name for node in nodes if acts and node.takes_part and node.found.get("will_restart")]


def _has_part(run: Run) -> bool:
    if state.stopped() or not (run.asks_cluster and run.acts):
        return False
    return bool(run.cluster["has_journal"]) if run.undo else run.changes and bool(run.cluster["has_steps"])


def _diff(patch: Outcome) -> str:
    """Only lines that change, and of those no word that may be a plugin's credential."""
    verb = "delete" if patch["delete"] else "change" if patch["fingerprint"] else "create"
    lines = [f"{verb} {describe(patch['target'])}"]
    holds_corefile = patch["role"] == "coredns" and patch["target"]["kind"] in ("ConfigMap", "HelmChartConfig")
    for path, value in fields_of(patch["old"]):
        field = ".".join(path)
        new = dig(patch["fields"], *path)
        changed = difflib.unified_diff(_lines(value), _lines(new), field, field, n=0, lineterm="")
        lines += masked_diff(changed) if holds_corefile else changed
    return "\n".join(lines) + "\n"


def _lines(value: Any) -> list[str]:
    return [] if value is None else (value if isinstance(value, str) else json.dumps(value)).splitlines()
