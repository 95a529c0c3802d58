"""The decisions of a survey that need no Ansible."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..installers.registry import admin_kubeconfig
from ..known_variables import OWN
from ..model.inputs import HostInput
from ..model.variables import Variables

_ROLE_DEFAULTS: tuple[object, ...] = (None, False, [], "auto", "noloop-output")


def may_reuse(served: Sequence[str], role: str) -> bool:
    """A survey serves each role that applies it once. Whoever asks for a judgement gets one of the present."""
    if role in ("detect", "verify"):
        return False
    return not (served if role == "plan" else role in served)


def inherited(variables: Variables, earlier: Variables | None) -> Variables:
    """What was given to the role detect or plan alone still holds when a later role reads the nodes again."""
    values = dict(variables.values)
    for name, value in earlier.values.items() if earlier else ():
        if values.get(name) in (_ROLE_DEFAULTS if name in OWN else (None,)) and name not in variables.broken:
            values[name] = value
    return replace(variables, values=values)


def api_hosts(read: Iterable[HostInput], unread_control_plane: Sequence[str]) -> dict[str, str]:
    """Up to three nodes to ask the API server from, since one may be the broken one. Each has its kubeconfig."""
    chosen, snapshots = {}, []
    for host in read:
        if host.snapshot and not host.variables.values.get("noloop_root"):
            snapshots.append(host.snapshot)
            if kubeconfig := host.snapshot["kubeconfig"]:
                chosen[host.name] = kubeconfig
        if len(chosen) == 3:
            break
    if chosen or not snapshots:
        return chosen
    path = admin_kubeconfig(snapshots)
    return dict.fromkeys(unread_control_plane[:1], path)  # --limit has left it out; it is still only read
