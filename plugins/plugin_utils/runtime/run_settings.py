"""The one way in which every playbook and role reads the settings of its run.

They may stand in the variables of any host of the inventory, also of one that is outside the play or its --limit.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..installers.kubespray.inventory import late_groups
from ..known_variables import OWN, RUN_WIDE, is_meant_for_noloop
from ..model.variables import Variables
from ..reading import run_wide
from . import choices, inventory
from .adapter import AnsibleTask
from .inventory import HostVariables

_OF_ONE_HOST = {*OWN, "noloop_resolver"} - {*RUN_WIDE}


@dataclass(frozen=True)
class RunSettings:
    variables: Variables  # those of the first control plane node, with the run-wide settings
    names: list[str]  # each name, on any host, that is meant for noloop.dns, known or not
    dry_runs: list[str]  # those of them that ask for no writing
    given_to_role: frozenset[str] = frozenset()  # the run-wide settings that the rest of the play doesn't see


def read(task: AnsibleTask) -> RunSettings:
    """Raises InvalidInput if hosts disagree. A host that is no node counts only where no node has the setting."""
    groups = task.variables["groups"]
    nodes = inventory.node_hosts(groups)
    given = _given(task, dict.fromkeys([*nodes, *map(str, groups.get("all") or ())]))
    on_nodes = {host: given[host].variables for host in nodes if host in given}
    from_nodes = run_wide.agreed(RUN_WIDE, on_nodes)
    unset = [name for name in RUN_WIDE if name not in from_nodes.values and name not in from_nodes.broken]
    from_others = run_wide.agreed(unset, {host: found.variables for host, found in given.items()})
    own = inventory.read_variables(task)  # with the defaults, and what the play or the role was given
    variables = own.variables
    if nodes and nodes[0] != task.host:
        lead = inventory.read_variables(task, task.variables_of(nodes[0], late_groups))
        variables = run_wide.overridden(lead.variables, only_run_wide(variables))
    variables = run_wide.overridden(run_wide.overridden(variables, from_others), from_nodes)
    in_play = task.variables_of(task.host, late_groups, up_to="play")
    of_role = (name for name in choices.chosen(variables) if repr(task.variables.get(name)) != repr(in_play.get(name)))
    everywhere = (own, *given.values())
    return RunSettings(
        variables,
        sorted({name for found in everywhere for name in found.prefixed}),
        sorted({name for found in everywhere for name in found.dry_runs}),
        frozenset(of_role),
    )


def continued(settings: RunSettings, earlier: RunSettings) -> RunSettings:
    """What an earlier role of the play was given still holds, unless this role is given another value."""
    names = earlier.given_to_role - settings.given_to_role
    kept = Variables({name: earlier.variables.values[name] for name in names})
    variables = run_wide.overridden(choices.inherited(settings.variables, earlier.variables), kept)
    return replace(settings, variables=variables, given_to_role=settings.given_to_role | names)


def only_run_wide(variables: Variables) -> Variables:
    values = {name: value for name, value in variables.values.items() if name in RUN_WIDE}
    return Variables(values, {name: why for name, why in variables.broken.items() if name in RUN_WIDE})


def _given(task: AnsibleTask, hosts: Iterable[str]) -> dict[str, HostVariables]:
    """What each host has of its own, and so without any role's defaults. The play's variables still override it."""
    given: dict[str, HostVariables] = {}
    evaluated: dict[str, HostVariables] = {}
    folders: set[str] = set()
    for host in hosts:
        own = task.variables_of(host, late_groups, up_to="host")
        raw = {name: own[name] for name in own if is_meant_for_noloop(name) and name not in _OF_ONE_HOST}
        if (folder := repr(raw.get("noloop_output_dir"))) in folders:  # its template may give another time on each host
            raw.pop("noloop_output_dir", None)
        folders.add(folder)
        if not raw:
            continue
        key = _plain_text(raw) or host  # most hosts have the same, and evaluating is slow
        if key not in evaluated:
            scope = task.variables if host == task.host else task.variables_of(host, late_groups)
            evaluated[key] = inventory.read_variables(task, scope, only=raw)
        given[host] = evaluated[key]
    usable = {name for found in evaluated.values() for name in found.variables.values}
    return {host: _without_failures(found, usable) for host, found in given.items()}


def _plain_text(raw: Mapping[str, Any]) -> str:
    """Empty if a value holds a template, whose result may differ by host."""
    text = repr(raw)
    return "" if "{{" in text or "{%" in text else text


def _without_failures(found: HostVariables, usable: set[str]) -> HostVariables:
    """A template may need a fact that only the hosts in the play have."""
    broken = {name: why for name, why in found.variables.broken.items() if name not in usable}
    return replace(found, variables=replace(found.variables, broken=broken))
