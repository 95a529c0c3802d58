"""What each node does in a repair or an undo, in which turn, and what its replies mean."""

from typing import Literal

from ...module_utils.paths import KUBEADM_PATCHES
from ...module_utils.repair.protocol import (
    LAST,
    STATIC_POD,
    Done,
    FileChange,
    NodeInspection,
    NodeReply,
    NodeWanted,
    Restarted,
    Stopped,
)
from .lines import line
from .orders import NodeOrders
from .state import HostProgress, Repair, is_stopped

Turn = Literal["canary", "worker", "dns_worker", "control_plane"]


def wanted(repair: Repair, orders: NodeOrders | None, may_restart: bool) -> NodeWanted | None:
    if repair.undo or not orders or not {"kubelet", "verify"} & set(repair.scope.parts):
        return None
    edits, pod_edits, restart = orders["edits"], orders["static_pod_edits"], orders["restart"] and may_restart
    found = NodeWanted(edits=edits, static_pod_edits=pod_edits, service=orders["service"], restart=restart)
    return {**found, "plan": orders["plan"]} if "plan" in orders else found


def take(repair: Repair, host: HostProgress, reply: NodeReply) -> bool:
    """Note a step's reply. False if it halted the repair."""
    if not is_stopped(reply):
        host.notes += [note for note in reply.get("notes", []) if note not in host.notes]
        return True
    host.errors.append(repair.halt_for(host.name, reply))
    host.failed_gate |= bool(reply.get("gate"))
    if reply.get("lost") and host.found:
        host.lost, host.status = True, "unknown"
    return False


def inspected(repair: Repair, host: HostProgress, reply: NodeInspection | Stopped) -> None:
    scope, found = repair.scope, None if is_stopped(reply) else reply
    host.found, host.takes_part, host.written, host.restarted, host.awaited = found, False, False, 0, False
    if found:
        host.node_name = host.node_name or found["hostname"]
        host.control_plane |= scope.rolls_back and bool(found["kubeconfig"])
        if repair.undo:
            host.takes_part = found["has_journal" if scope.rolls_back else "unverified"]
        else:
            has_work = "kubelet" in scope.parts and (host.has_steps or found["unfinished"])
            host.takes_part = has_work or ("verify" in scope.parts and found["unverified"])
    if repair.undo == "last" and found and not host.takes_part:  # what an earlier run left open is not this undo's
        host.found = {**found, "restart": "", "static_pods": []}
    if scope.changes and not host.status and (host.has_steps or not found):
        host.status = "pending"
    if is_stopped(reply) and repair.undo == "latest":  # the other nodes must still get their files back
        host.errors.append(line("repair.not-undone", reason=reply["stopped"]))
    else:
        take(repair, host, reply)


def must_try_resolvers(repair: Repair, host: HostProgress) -> bool:
    return bool(host.found and not repair.undo and {"kubelet", "coredns"} & set(repair.scope.parts))


def tried_resolvers(repair: Repair, host: HostProgress, faults: list[str], notes: list[str]) -> None:
    host.refuses_move = bool(faults)
    take(repair, host, Stopped(stopped=line("move.refused", faults="; ".join(faults))) if faults else Done(notes=notes))


def must_lock(repair: Repair, host: HostProgress) -> bool:
    return repair.schedule.acts and host.takes_part and not (repair.stop or host.root or repair.scope.check_mode)


def must_write(repair: Repair, host: HostProgress) -> bool:
    return not repair.stop and host.takes_part and bool(repair.undo or "kubelet" in repair.scope.parts)


def wrote(repair: Repair, host: HostProgress, reply: Done | Stopped) -> None:
    host.written = take(repair, host, reply)
    if host.written and not repair.undo and any(KUBEADM_PATCHES in file["path"] for file in host.files):
        host.notes.append(line("repair.upgrade-with-patches", folder=KUBEADM_PATCHES))
    if host.written and not host.has_restarts:
        _arrive(repair, host)


def turn_of(repair: Repair, host: HostProgress) -> Turn | None:
    """When the host restarts; None if it must not."""
    has_files = host.written or (repair.scope.check_mode and repair.scope.changes)
    if repair.stop or not (host.takes_part and host.has_restarts and has_files):
        return None
    return _place_in_line(repair, host)


def turns(repair: Repair, hosts: list[HostProgress]) -> dict[Turn, list[str]]:
    """The hosts that restart one at a time, if the repair gets that far."""
    due = [(host.name, _place_in_line(repair, host)) for host in hosts if host.takes_part and host.has_restarts]
    serial: tuple[Turn, ...] = ("canary", "dns_worker", "control_plane")
    return {turn: [name for name, place in due if place == turn] for turn in serial}


def _place_in_line(repair: Repair, host: HostProgress) -> Turn:
    if host.name == repair.schedule.canary:
        return "canary"
    return "control_plane" if host.goes_alone else "dns_worker" if host.name in repair.schedule.dns_hosts else "worker"


def restarted(repair: Repair, host: HostProgress, reply: Restarted | Stopped) -> None:
    take(repair, host, reply)
    if not is_stopped(reply):
        host.restarted = reply["began"] if host.says("will_restart") else 0
        _arrive(repair, host)


def must_recheck(repair: Repair, host: HostProgress) -> bool:
    return not repair.stop and repair.undo != "latest" and host.written


def closed(repair: Repair, host: HostProgress, reply: Done | Stopped) -> None:
    """Something that manages the node's files may have put the old ones back."""
    if is_stopped(reply) and (paths := reply.get("changed_file")):
        reply = Stopped(stopped=line("repair.files-reverted", paths=paths))
        host.status = "reverted"
    host.locked = not take(repair, host, reply)


def restarts_of(host: HostProgress) -> list[str]:
    if not (found := host.found):
        return []
    return ([found["restart"]] if found["will_restart"] and not found["begun"] else []) + found["static_pods"]


def waits_for_turn(host: HostProgress, file: FileChange) -> bool:
    """Whether the file is left to the node's turn to restart."""
    return not host.root and (file["stage"] == STATIC_POD or (file["stage"] == LAST and host.has_restarts))


def _arrive(repair: Repair, host: HostProgress) -> None:
    if not repair.undo:
        host.status = "applied"
    elif repair.scope.rolls_back or host.status != "pending" or host.failed_gate:
        host.status = "reverted"
    else:
        host.notes.append(line("repair.files-never-read"))
