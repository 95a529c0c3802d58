"""Check that the cluster is as planned and that its DNS answers, and decide what a failure undoes."""

from __future__ import annotations

from ....module_utils.repair.protocol import Outcome
from ....module_utils.waiting import wait_until
from ...model.addresses import parse_address
from ...model.findings import listing
from .. import store
from . import on_cluster, state
from .state import Node, Run
from .task import SKIPPED, Result, Task, halt

_PODS_ASKED = 20
_UNHEALTHY = "Cluster DNS is not healthy."
_SILENT = {"timeout", "unreachable"}

Faults = dict[str, list[str]]  # by kind: "pods", "inside" or "outside"


def read_before(task: Task) -> Result:
    run = Run.load()
    return _read(task, run, patience=0) if _is_due(task, run) and _wants_baseline(run) else SKIPPED


def read_after(task: Task) -> Result:
    run = Run.load()
    return _read(task, run, run.settings.timeout if _has_changed(run) else 0) if _is_due(task, run) else SKIPPED


def _read(task: Task, run: Run, patience: int) -> Result:
    seen: list[Outcome] = []

    def fault() -> str:
        seen.append(task.on_cluster(run, "check", wanted=on_cluster.wanted(run)))
        return "" if "stopped" in seen[-1] else "; ".join(_pod_faults(run, seen[-1]["servers"]))

    wait_until(fault, patience)
    if on_cluster.take(run, seen[-1]):
        store.save(seen[-1], "apply-seen")
    run.save()
    return {}


def ask_before(task: Task) -> Result:
    run = Run.load()
    if not (_is_due(task, run) and _wants_baseline(run)):
        return SKIPPED
    run.faults_before = []  # so that no name is excused
    faults = _faults(task, run, patience=0)
    run = Run.load()  # without the notes, which are about the state after the change
    if state.stopped():
        run.failures.append(halt("verification", {"stopped": "; ".join(faults["inside"])}))
    run.faults_before = list(faults)
    run.broken_before |= "inside" in faults
    run.save()
    return {}


def ask_after(task: Task) -> Result:
    run = Run.load()
    if not _is_due(task, run):
        _pass_unasked(task, run)
        return SKIPPED
    faults = _faults(task, run, patience=min(run.settings.timeout, 45) if _has_changed(run) else 0)
    found = [text for texts in faults.values() for text in texts]
    differences = _differences(run) + store.load("apply-seen")["differences"]
    if found or differences:
        run.found_wanting = not state.stopped()  # or else no query could be sent
        outcome = {"stopped": "; ".join(differences + found), "gate": bool(set(faults) - set(run.faults_before or []))}
        run.failures.append(f"verification failed: {halt('verification', outcome)}")
        run.verdict = _UNHEALTHY if found else "Cluster DNS answers, but the cure is not in place."
    else:
        run.verified = not state.stopped()
    run.save()
    return {}


def plan_undo(run: Run) -> bool:
    """After a step that did harm: choose the hosts that go back. False if none does."""
    nodes = state.nodes_of(run)
    if state.stopped() != "gate":
        if run.faults_before and run.verdict == _UNHEALTHY:
            run.verdict += " It was not before this run either, so the change was kept."
        return False
    if any(node.failed_gate for node in nodes):
        # Nodes that came back well stay. Those still waiting must not meet the change at their next boot.
        going = {node.host for node in nodes if node.written and (node.failed_gate or node.status == "pending")}
    elif not run.acts:
        return False
    elif run.broken_before:
        run.verdict += " The change was kept, since the state before it was broken too."
        return False
    else:
        going = {node.host for node in nodes if node.takes_part}
    for node in nodes:
        node.takes_part, node.written = node.host in going and not node.lost, False
        node.save()
    run.undo, run.verdict = "latest", ""
    state.stop("")
    return True


def _is_due(task: Task, run: Run) -> bool:
    asked = "verify" in run.parts and (run.settings.verify or not run.changes)
    return asked and run.asks_cluster and not state.stopped() and not (task.check_mode and run.changes)


def _wants_baseline(run: Run) -> bool:
    """In the middle of an earlier run's change, what DNS does now says nothing of the state before it."""
    resumed = run.cluster["unverified"] or any(node.found.get("unverified") for node in state.nodes_of(run))
    return run.changes and run.acts and not resumed and not run.broken_before


def _has_changed(run: Run) -> bool:
    return run.changes or bool(store.load("repair"))


def _pass_unasked(task: Task, run: Run) -> None:
    """With no cluster to ask, the files are all that there is to verify."""
    if state.stopped() or "verify" not in run.parts or (task.check_mode and run.changes):
        return
    differences = _differences(run)
    faults = differences + ([run.api_down] if run.api_down and not run.changes else [])
    run.found_wanting = bool(differences)
    if faults:
        run.failures.append(f"verification failed: {halt('verification', {'stopped': '; '.join(faults)})}")
    elif not run.kubeconfig:
        run.notes.append("no running cluster was found, so no query was sent")
    run.verified = not faults
    run.save()


def _differences(run: Run) -> list[str]:
    """What a verification on its own finds undone. After a change, the steps themselves have told."""
    if run.changes:
        return []
    hosts: dict[str, list[str]] = {}
    for node in state.nodes_of(run):
        for difference in _lacks(node):
            hosts.setdefault(difference, []).append(node.host)
    found = [f"{difference} on {listing(names)}" for difference, names in hosts.items()]
    if run.cluster.get("unfinished"):
        found.append("an earlier run left steps in the cluster unfinished")
    if not found and state.work()["broken_before"] and not _is_left_to_others():
        found.append("the errors above are not repaired")
    return found


def _is_left_to_others() -> bool:
    """Whether the errors that hold now are only those that this play's repair has said it would leave."""
    repair, planned = store.load("repair"), store.load("planned")
    return bool(repair and planned) and set(planned["now"]) <= {one["id"] for one in repair["left"]}


def _lacks(node: Node) -> list[str]:
    lacks = [f"{file['path']} is not as planned" for file in node.found.get("files", [])]
    if not lacks and node.has_restarts:
        return ["a restart is pending"]
    return lacks or (["an earlier run is unfinished"] if node.found.get("unfinished") else [])


def _cannot_start(run: Run, servers: list[Outcome]) -> bool:
    """Right after `kubeadm init` no node takes a pod until there is a network plugin, which is not ours to mend."""
    frees_nodes = any(item["role"] == "occm" for item in state.work()["objects"])
    waiting = all(server["troubles"] and not server["scheduled"] for server in servers)
    return run.changes and bool(servers) and waiting and not frees_nodes


def _pod_faults(run: Run, servers: list[Outcome]) -> list[str]:
    if _cannot_start(run, servers):
        return []
    return [
        f"{server['name']}: {', '.join(server['troubles'][:3]) or 'it has no pod'}"
        for server in servers
        if not server["addresses"] or any("Unschedulable" not in trouble for trouble in server["troubles"])
    ]


def _faults(task: Task, run: Run, patience: int) -> Faults:
    servers = store.load("apply-seen")["servers"]
    if _cannot_start(run, servers):
        run.notes.append("no node takes a CoreDNS pod yet, so no query was sent; run noloop.dns.verify once one does")
        return {}
    pods = {address: name for server in servers for name, address in server["addresses"].items() if address}
    rounds: list[Faults] = []

    def fault() -> str:
        rounds.append(_query(task, run, dict(list(pods.items())[:_PODS_ASKED])))
        return " ".join(rounds[-1])

    pod_faults = _pod_faults(run, servers)
    wait_until(fault, 0 if pod_faults else patience)
    return {**({"pods": pod_faults} if pod_faults else {}), **rounds[-1]}


def _query(task: Task, run: Run, pods: dict[str, str]) -> Faults:
    work = state.work()
    names = on_cluster.names_to_resolve(run)
    servers = {**{address: f"pod {name}" for address, name in pods.items()}, **dict.fromkeys(work["cluster_dns"], "")}
    if not run.witness or not servers:
        return {"inside": ["there is no node to ask from, or no DNS server to ask"]}
    outcome = _probe(task, list(servers), list(names.values()))
    if "stopped" in outcome:
        state.stop("error")
        return {"inside": [f"no query could be sent from {run.witness}: {outcome['stopped']}"]}

    faults: Faults = {}
    for address, title in servers.items():
        replies = [reply for reply in outcome["results"] if reply["server"] == address]
        if title and work["cluster_dns"] and {reply["status"] for reply in replies} <= _SILENT:
            continue  # a network policy may keep nodes from pods; the Service's address decides
        for kind, name in names.items():
            statuses = [reply["status"] for reply in replies if reply["name"] == name]
            if name and "answer" not in statuses:
                text = f"{title or address} does not resolve {name} ({', '.join(statuses[:1])})"
                faults.setdefault(kind, []).append(text)
    if list(faults) == ["outside"] and _is_bad_guess(task, run, names["outside"], outcome["results"]):
        run.notes.append(f"{names.pop('outside')} says nothing about cluster DNS here, as it never resolved")
        faults = {}
    if not faults:
        resolved = " and ".join(filter(None, names.values()))
        run.answered = True
        run.notes.append(f"cluster DNS resolves {resolved}, asked from {run.witness}")
        if not names.get("outside") and not work["air_gapped"]:
            run.notes.append("no outside name was checked; give one in noloop_verify_name")
    return faults


def _probe(task: Task, servers: list[str], names: list[str]) -> Outcome:
    queries = [{"name": name, "type": kind} for name in filter(None, names) for kind in ("A", "AAAA")]
    return task.module("dns_probe", {"servers": servers, "queries": queries})


def _is_bad_guess(task: Task, run: Run, name: str, replies: list[Outcome]) -> bool:
    """The plan's outside name is that of a registry or of Keystone, which a proxy or a mirror may stand in for."""
    if run.settings.verify_name or (run.faults_before is not None and "outside" not in run.faults_before):
        return False
    if run.faults_before and {reply["status"] for reply in replies if reply["name"] == name} == {"nxdomain"}:
        return True
    node = store.load("node-work", run.witness) or {}
    known = dict.fromkeys([*node.get("own_nameservers", [])[:3], *node.get("nameservers", [])[:3]])
    others = [server for server in known if server not in state.work()["cluster_dns"]]
    control = _probe(task, others, [name]).get("results", []) if others else []
    return any(map(_denies, control)) and all(reply["status"] != "answer" for reply in control)


def _denies(reply: Outcome) -> bool:
    """Silence proves nothing, and a local stub also fails when its upstream is silent."""
    address = parse_address(reply["server"])
    is_remote = address is not None and not address.is_loopback
    return reply["status"] in ("nxdomain", "nodata") or (is_remote and reply["status"] in ("servfail", "refused"))
