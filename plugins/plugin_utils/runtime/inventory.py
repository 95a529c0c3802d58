"""Read the inventory through Ansible."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError

from ..installers.kubespray import ROLE_DEFAULTS
from ..known_variables import PREFIX, READ
from ..variables import EXPORTED, Variables

_CONTROL_PLANE = ("kube_control_plane", "kube-master")
_NODES = (*_CONTROL_PLANE, "kube_node", "kube-node")
Groups = Mapping[str, Sequence[str]]


def is_grouped(groups: Groups) -> bool:
    return any(groups.get(name) for name in _NODES)


def node_hosts(groups: Groups) -> list[str]:
    """The control plane first, each in the inventory's order."""
    names = _NODES if is_grouped(groups) else ("all",)
    return list(dict.fromkeys(str(host) for name in names for host in groups.get(name, ())))


def is_node(group_names: Sequence[str], groups: Groups, host: str) -> bool:
    return any(name in group_names for name in _NODES) or (not is_grouped(groups) and host in groups.get("all", ()))


def control_plane(groups: Groups) -> set[str]:
    return {str(host) for name in _CONTROL_PLANE for host in groups.get(name, ())}


def folders(task_vars: Mapping[str, Any]) -> list[Path]:
    """Those in which Ansible looks for group_vars and host_vars."""
    sources = [Path(source) for source in task_vars.get("ansible_inventory_sources") or () if "," not in source]
    return [source if source.is_dir() else source.parent for source in sources]


def read_variables(action: Any, task_vars: Mapping[str, Any]) -> dict[str, Any]:
    """As plain data, for `as_variables`."""
    ours = [name for name in task_vars if name.lower().startswith(PREFIX[:-1])]
    values, broken = {}, {}
    for name in sorted(
        {name for name in READ if name in task_vars} | {one for one in ours if one.startswith(EXPORTED)}
    ):
        try:
            values[name] = _evaluate(action._templar, task_vars, name)
        except (AnsibleError, RecursionError) as error:
            # The error's own text may quote the value.
            missing = re.search(r"'(\w+)' is undefined", str(error))
            broken[name] = f"{missing[1]} is undefined" if missing else "its template fails, or its vault is locked"
    forced = [name for name in action._task.get_variable_manager().extra_vars if name in READ]
    return {"values": values, "broken": broken, "forced": forced, "ours": ours}


def as_variables(saved: Mapping[str, Any]) -> Variables:
    return Variables(saved["values"], saved["broken"], frozenset(saved["forced"]))


def _evaluate(templar: Any, task_vars: Mapping[str, Any], name: str) -> Any:
    raw = task_vars[name]
    if isinstance(raw, (bool, int, float)) or raw is None:
        return raw
    if name.startswith("skydns_server") and "kube_service_subnets" in str(raw):
        return None  # Kubespray's default, which needs its role variables
    if "{" not in str(raw):
        return _plain(templar.template(raw))
    defaults = {**ROLE_DEFAULTS, "dns_domain": task_vars.get("cluster_name", ROLE_DEFAULTS["cluster_name"])}
    return _plain(templar.copy_with_new_env(available_variables={**defaults, **task_vars}).template(raw))


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, (bool, int, float)) else str(value)
