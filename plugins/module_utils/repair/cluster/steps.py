"""The steps of a repair, or of an undo, in the cluster. Each is in the journal before it is taken."""

from __future__ import annotations

import re
from typing import cast

from ...kube.client import ApiDown, ApiError, Client, tolerating
from ...kube.config import KubeconfigError
from ...kube.objects import Object, describe, dig, ref
from ...waiting import wait_until
from .. import journal, protocol
from ..journal import OutdatedPods, Todo
from ..protocol import Cause, Done, Patch, Stop
from . import endpoints, gates, idle_pods, outdated_pods, preflight, unchecked_nodes
from .api_restart import Proxies
from .change import Change, backward, edited_meanwhile, forward, reversion, target_of
from .fields import fingerprint, holds
from .journal import ClusterJournal, ClusterLock
from .outdated_pods import is_ready, name_of, pods_of
from .recreate import NoRoom, PodReplacer
from .unchecked_nodes import UncheckedNodes

READING_STEPS = ("await_api", "inspect", "check")
_LOCKING_STEPS = ("lock", "record", "hold_endpoints", "await_nodes", "release_endpoints")  # they begin with the lock

_HOW_TO_CHECK = "Repair those nodes with an inventory, or cordon them"
_RELOADS = "{} the new Corefile within about two minutes"
_WORKLOADS = ("Deployment", "DaemonSet")
_LAMEDUCK = re.compile(r"^[^#\n]*\blameduck\b", re.MULTILINE)


def run(step: str, request: protocol.ClusterRequest) -> protocol.ClusterReply:
    try:
        client = Client(request["kubeconfig"], context=request["context"])
        patience = 0 if step == "inspect" else request["terms"]["timeout"]
        down = gates.await_cluster(lambda: _touch(client), patience)
        if down:
            raise ApiDown(0, down)
        return Done() if step == "await_api" else _Cluster(client, request).take(step)
    except Stop as stop:
        return stop.reply
    except (KubeconfigError, ApiError) as error:
        return {"stopped": str(error), "down": isinstance(error, ApiDown)}


def _touch(client: Client) -> str:
    """An API server that is starting refuses everybody until it has read the roles."""
    with tolerating(403):
        client.get(ref("v1", "Namespace", "", "kube-system"))
        return ""
    client.require_ready()
    return ""


class _Postponed(Exception):
    """Pods that need recreating had to stay. They remain in the journal for the next run."""


class _Cluster:
    def __init__(self, client: Client, request: protocol.ClusterRequest) -> None:
        self._client, self._request = client, request
        self._terms, self._wanted = request["terms"], request["wanted"]
        self._lock = ClusterLock(client, self._terms)
        self._log = ClusterJournal(client)
        self._proxies = Proxies(client, self._terms, self._lock.hold)

    @property
    def _todo(self) -> Todo:
        return self._log.data["todo"]

    def take(self, step: str) -> protocol.ClusterReply:
        if step in _LOCKING_STEPS:
            self._lock.hold()
        return Done() if step == "lock" else getattr(self, step)()

    def inspect(self) -> protocol.ClusterInspection:
        """All that the other steps would do, and whether they can."""
        request = cast(protocol.InspectRequest, self._request)
        nodes = {name_of(node): node for node in self._client.each(ref("v1", "Node"))}
        preflight.require_same_cluster(self._client.server, nodes, request["nodes"])
        self._lock.require_free()
        renamed = preflight.other_names(nodes, request["nodes"]) if self._terms["undo"] else {}
        inspected = [renamed.get(name, name) for name in request["nodes"]]
        restarting = [renamed.get(name, name) for name in request["restarting"]]
        change = self._change()
        patches = [patch for patch in change.patches if self._is_mine(patch["role"])]
        rolls = self._my_rolls(change.rolls)
        if request["writes"] or patches or rolls:
            preflight.require_rights(self._client, change)
        unmade = [patch for patch in patches if not self._is_made(patch, self._client.get(patch["target"]))]
        for patch in unmade:
            preflight.require_admitted(self._client, patch)
        at_risk, notes = endpoints.to_hold(self._client, restarting, self._terms["patch_owned"])
        if postponed := self._why_no_rollout(unmade):
            notes.append(f"{postponed}. {_HOW_TO_CHECK}")
        return {
            "patches": unmade,
            "pods": {describe(roll["target"]): self._going(roll) for roll in rolls},
            "at_risk": at_risk,
            "holding": bool(endpoints.held(self._client)),
            "has_steps": bool(patches or rolls),
            **journal.state_of(self._log.data, self._log.exists, bool(self._todo), self._terms),
            "reverted": change.reverted,
            "notes": change.notes + notes,
            "api_servers": preflight.count_api_servers(self._client),
            "ready_nodes": [name for name in inspected if is_ready(nodes.get(name, {}))],
            "renamed": renamed,
        }

    def record(self) -> Done:
        change = self._change()
        journal.record(self._log.data, change.entries, self._terms, bool(change.rolls))
        self._log.data["todo"] = Todo(
            undo=self._terms["undo"],
            run=self._terms["run"],
            kept=change.kept,
            results=change.results,
            patches=change.patches,
            rolls=change.rolls,
        )
        self._log.save()
        return {}

    def hold_endpoints(self) -> Done:
        restarting = cast(protocol.HoldRequest, self._request)["restarting"]
        return {"notes": endpoints.hold(self._client, restarting, self._terms["patch_owned"])}

    def release_endpoints(self) -> Done:
        return {"notes": endpoints.release(self._client, patient=True)}

    def await_nodes(self) -> Done:
        gates.await_nodes(self._client, cast(protocol.AwaitRequest, self._request)["restarted"], self._terms)
        return {}

    def patch(self) -> Done:
        """The DNS servers' objects were planned together, so if one has to wait, all do."""
        notes, mine = [], [patch for patch in self._todo["patches"] if self._is_mine(patch["role"])]
        unmade = [patch for patch in mine if not self._is_made(patch, self._client.get(patch["target"]))]
        postponed = self._why_no_rollout(unmade)
        for patch in [patch for patch in mine if not (postponed and self._is_of_dns(patch))]:
            self._lock.hold()
            if self._replaces_serving_pods(patch):
                self._proxies.wait()
            self._make(patch)
            if patch["target"]["kind"] in _WORKLOADS and not patch["delete"]:
                notes += self._await_workload(patch)
            self._todo["patches"].remove(patch)
            self._log.save()
        if postponed:
            raise Stop(f"{postponed}. {_HOW_TO_CHECK}")
        self._require_unreverted()
        return {"notes": notes + self._proxies.notes}

    def roll(self) -> protocol.Recreated:
        notes, recreated, postponed = [], [], []
        for roll in self._my_rolls(self._todo["rolls"]):
            self._lock.hold()
            try:
                notes += self._roll(roll)
            except _Postponed as reason:
                postponed.append(str(reason))
                continue
            except Stop as stop:
                if not (self._terms["undo"] and stop.reply.get("gate")):
                    raise
                notes.append(f"{stop}: the fault is back")
            recreated += roll["pods"]
            self._todo["rolls"].remove(roll)
            self._log.save()
        self._require_unreverted()
        if postponed:
            raise Stop(f"{'; '.join(postponed)}. {_HOW_TO_CHECK}")
        return {"notes": notes + self._proxies.notes, "recreated": recreated}

    def check(self) -> protocol.Checked:
        """How the cluster differs from the plan, and which DNS pods there are to ask."""
        differences = [
            f"{describe(target_of(work))} lacks the planned change"
            for work in self._wanted["objects"]
            if not holds(self._client.get(target_of(work)), work["patch"])
        ]
        differences += [entry["message"] for entry in self._change().reverted] if differences else []
        lost = gates.lost_nodes(self._client)
        servers = []
        for server in self._wanted["dns_servers"]:
            workload = self._client.get(outdated_pods.workload_of(server)) if server["kind"] else None
            pods = pods_of(self._client, workload) if workload else []
            pods = [pod for pod in pods if dig(pod, "spec", "nodeName") not in lost]
            stale = [name_of(pod) for pod in pods if name_of(pod) in server["stale_pods"]]
            differences += [f"pod {name} still has an old copy of resolv.conf" for name in stale]
            name, crashing = describe(outdated_pods.workload_of(server)), list(filter(outdated_pods.is_crashing, pods))
            if workload and (server["program"] == "coredns" or crashing):  # a cache is asked at its own address
                servers.append(_state_of(name, pods if server["program"] == "coredns" else crashing))
        return {"differences": differences, "servers": servers}

    def close(self) -> Done:
        request = cast(protocol.ClusterCloseRequest, self._request)
        if request["finished"] and not (self._todo.get("patches") or self._todo.get("rolls")):
            self._lock.require_free()
            journal.adopt(self._log.data, self._terms)
            journal.finish(self._log.data, request["verified"])
            self._log.save()
        notes = []
        try:
            if request["releases"]:
                self._lock.require_free()
                notes = endpoints.release(self._client, patient=False)
        finally:
            self._lock.release()
        return {"notes": notes}

    def _change(self) -> Change:
        if self._terms["undo"]:
            return backward(self._client, self._log.data, self._terms)
        return forward(self._client, self._log.data, self._wanted)

    def _is_mine(self, role: str) -> bool:
        return bool(self._terms["undo"]) or role in self._wanted["roles"]

    def _my_rolls(self, rolls: list[OutdatedPods]) -> list[OutdatedPods]:
        return [roll for roll in rolls if self._is_mine("occm" if "idle" in roll else "coredns")]

    @staticmethod
    def _is_made(patch: Patch, item: Object | None) -> bool:
        return item is None if patch["delete"] else holds(item, patch["fields"])

    def _make(self, patch: Patch) -> None:
        """The version that was read is the precondition. It is read again only if nothing but the status moved."""
        target = patch["target"]
        for _ in range(10):
            item = self._client.get(target)
            if self._is_made(patch, item):
                return
            if fingerprint(item) != patch["fingerprint"] or not holds(item, patch["old"]):
                break
            with tolerating(409):
                if item is None:
                    self._client.create(target, patch["fields"])
                elif patch["delete"]:
                    self._client.delete(target, resourceVersion=item["metadata"]["resourceVersion"])
                else:
                    self._client.patch(target, patch["fields"], item["metadata"]["resourceVersion"])
                return
        raise edited_meanwhile(target, item)

    def _await_workload(self, patch: Patch) -> list[str]:
        workload = self._client.get(patch["target"]) or {}
        if dig(workload, "spec", "updateStrategy", "type") == "OnDelete":
            for pod in pods_of(self._client, workload):
                if not is_ready(pod):
                    target = ref("v1", "Pod", patch["target"]["namespace"], name_of(pod))
                    self._client.delete(target, uid=pod["metadata"]["uid"])
            return [f"{describe(patch['target'])} updates on delete: its ready pods keep the old setting until then"]
        fault = gates.await_rollout(self._client, patch["target"], patch["available"], self._terms, self._lock.hold)
        if fault and patch["available"] and not self._terms["undo"]:
            raise Stop(fault, Cause(gate=True))
        return [fault] if fault else []

    def _require_unreverted(self) -> None:
        """An owner gets a few seconds to notice the change."""
        mine = [work for work in self._wanted["objects"] if self._is_mine(work["role"]) and not self._terms["undo"]]

        def fault() -> str:
            found = [(work, self._client.get(target_of(work))) for work in mine]
            lost = [(work, item) for work, item in found if not holds(item, work["patch"])]
            return "; ".join(reversion(target_of(work), item, work["owner"]) for work, item in lost)

        reverted = wait_until(fault, 0, self._terms["settle"] if any(work["owner"] for work in mine) else 0)
        if reverted:
            raise Stop(reverted, Cause(reverted=True))

    def _replaces_serving_pods(self, patch: Patch) -> bool:
        """Whether it starts a rollout of a DNS server that has a ready pod."""
        if patch["role"] != "coredns" or patch["target"]["kind"] == "ConfigMap":
            return False
        is_workload = patch["target"]["kind"] in _WORKLOADS
        servers = [roll["target"] for roll in self._todo["rolls"] if "idle" not in roll]
        targets = [patch["target"]] if is_workload else servers
        workloads = filter(None, map(self._client.get, targets))
        return any(is_ready(pod) for workload in workloads for pod in pods_of(self._client, workload))

    def _due(self, roll: OutdatedPods) -> list[Object]:
        workload = self._client.get(roll["target"])
        return outdated_pods.due(roll, pods_of(self._client, workload)) if workload else []

    def _going(self, roll: OutdatedPods) -> list[str]:
        unchecked = self._unchecked_nodes(roll)
        return [name_of(pod) for pod in self._due(roll) if not (is_ready(pod) and unchecked.in_the_way_of(pod))]

    def _server_of(self, roll: OutdatedPods) -> protocol.DnsServerOrder | None:
        servers = self._wanted["dns_servers"]
        return next((server for server in servers if outdated_pods.workload_of(server) == roll["target"]), None)

    def _unchecked_nodes(self, roll: OutdatedPods) -> UncheckedNodes:
        if self._terms["undo"]:
            return UncheckedNodes(self._client, [])
        return unchecked_nodes.for_workload(self._client, self._wanted, roll["target"])

    def _why_no_rollout(self, patches: list[Patch]) -> str:
        return "" if self._terms["undo"] else unchecked_nodes.why_no_rollout(self._client, self._wanted, patches)

    def _is_of_dns(self, patch: Patch) -> bool:
        workloads = map(outdated_pods.workload_of, self._wanted["dns_servers"])
        return patch["role"] == "coredns" or patch["target"] in workloads

    def _roll(self, roll: OutdatedPods) -> list[str]:
        if "idle" in roll:
            return idle_pods.recreate(self._client, roll, self._due(roll), self._terms)
        if roll["awaited"]:
            self._await_rendering(roll)
        workload = self._client.get(roll["target"])
        if workload is None:
            return []
        config = self._client.get(outdated_pods.config_map_of(roll)) if roll["config_map"] else None
        lingers = bool(_LAMEDUCK.search(dig(config, "data", "Corefile") or ""))
        replacer = PodReplacer(self._client, workload, lingers, self._wanted["names"], self._terms, self._await_turn)
        lost = gates.lost_nodes(self._client)
        due = self._due(roll)
        stranded = [name_of(pod) for pod in due if pod["spec"]["nodeName"] in lost]
        server, unchecked = self._server_of(roll), self._unchecked_nodes(roll)
        needing = outdated_pods.due({**roll, "everything": False}, due) if server and server["reloads"] else due
        roll.update({"pods": [name_of(pod) for pod in due if name_of(pod) not in stranded]})
        roll.update({"everything": False, "nodes": [], "awaited": ""})
        self._log.save()
        replacer.finish_interrupted()
        try:
            kept, notes = replacer.recreate(roll["pods"], unchecked.in_the_way_of)
        except NoRoom as only:
            if only.pod in map(name_of, needing):
                raise
            roll["pods"].remove(only.pod)
            return [f"no node has room for a second pod, so {only.pod} stays. {_RELOADS.format('It reloads')}"]
        if set(map(name_of, kept)) & set(map(name_of, needing)):
            raise _Postponed(unchecked.why_kept(kept))
        roll["pods"] = [name for name in roll["pods"] if name not in map(name_of, kept)]
        if kept:
            notes.append(f"{unchecked.why_kept(kept)}. {_RELOADS.format('They reload')}")
        return notes + [f"pod {name} was left: its node does not report" for name in stranded]

    def _await_turn(self) -> None:
        self._lock.hold()
        self._proxies.wait()

    def _await_rendering(self, roll: OutdatedPods) -> None:
        """RKE2's Helm controller renders the Corefile, and its chart then replaces the pods."""
        config_map = outdated_pods.config_map_of(roll)

        def fault() -> str:
            unchanged = fingerprint(self._client.get(config_map)) == roll["awaited"]
            return f"the Helm controller has not rendered {describe(config_map)} anew" if unchanged else ""

        found = gates.await_cluster(fault, self._terms["timeout"], self._terms["settle"])
        if not found and dig(self._client.get(roll["target"]), "metadata", "generation") != roll["generation"]:
            roll["everything"] = False
            found = gates.await_rollout(self._client, roll["target"], 0, self._terms, self._lock.hold)
        if found:
            raise Stop(found, Cause(gate=True))


def _state_of(name: str, pods: list[Object]) -> protocol.ServerState:
    return {
        "name": name,
        "addresses": {name_of(pod): dig(pod, "status", "podIP") for pod in pods if is_ready(pod)},
        "troubles": [outdated_pods.trouble(pod) for pod in pods if not is_ready(pod)],
        "scheduled": any(dig(pod, "spec", "nodeName") for pod in pods),
    }
