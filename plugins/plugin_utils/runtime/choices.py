"""The decisions of a survey that need no Ansible."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ...module_utils.node.snapshot import Snapshot
from ..installers.registry import admin_kubeconfig
from ..known_variables import OWN, RUN_WIDE
from ..model.inputs import HostInput
from ..model.variables import Variables

QUESTIONS = ("explain", "diff")  # the roles that leave the report as it is
_ROLE_DEFAULTS: tuple[object, ...] = (None, False, [], "auto", "error", "noloop-output")
_NOT_IN_A_PLAN = (
    *("noloop_output_dir", "noloop_base", "noloop_undo"),
    *("noloop_restart_api_server", "noloop_batch_size", "noloop_timeout", "noloop_settle_seconds"),
    *("noloop_reconnect_seconds", "noloop_lock_seconds", "noloop_verify", "noloop_verify_name", "noloop_keep_edits"),
)


def may_reuse(served: Sequence[str], role: str, repaired: bool = False) -> bool:
    """A survey serves each role that applies it once. A role that checks the cluster gets a new one."""
    if role in ("detect", "verify") or (role in QUESTIONS and repaired):
        return False
    return not (served if role == "plan" else role in served)


def chosen(variables: Variables) -> dict[str, object]:
    """The run-wide settings that have no role's default. An approval has none, so even an empty one was chosen."""
    given = {name: variables.values[name] for name in RUN_WIDE if name in variables.values}
    return {name: value for name, value in given.items() if value not in _ROLE_DEFAULTS or name == "noloop_approved"}


def new_settings(variables: Variables, earlier: Variables) -> list[str]:
    """Those that would change a plan, and that an earlier survey did not go by."""
    now, before = ({**chosen(source), **source.broken} for source in (variables, earlier))
    return [name for name in RUN_WIDE if name not in _NOT_IN_A_PLAN and now.get(name, ...) != before.get(name, ...)]


def inherited(variables: Variables, earlier: Variables | None) -> Variables:
    """What was given to the role detect or plan alone still holds when a later role reads the nodes again."""
    values = dict(variables.values)
    for name, value in earlier.values.items() if earlier else ():
        if values.get(name) in (_ROLE_DEFAULTS if name in OWN else (None,)) and name not in variables.broken:
            values[name] = value
    return replace(variables, values=values)


def api_hosts(read: Callable[[], Iterable[HostInput]], unread_control_plane: Sequence[str]) -> dict[str, str]:
    """Up to three nodes to ask the API server from, since one may be the broken one. Each has its kubeconfig."""

    def machines() -> Iterator[tuple[str, Snapshot]]:  # one at a time: a fleet's snapshots are large
        return (
            (found.name, found.snapshot)
            for found in read()
            if found.snapshot and not found.variables.has("noloop_root")
        )

    chosen = dict(islice(((host, found["kubeconfig"]) for host, found in machines() if found["kubeconfig"]), 3))
    if chosen or not unread_control_plane or not any(machines()):
        return chosen
    return {unread_control_plane[0]: admin_kubeconfig(found for _, found in machines())}  # outside --limit; only read
