# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Lookup plugin: what the playbooks and roles need to know of the run."""

DOCUMENTATION = r"""
name: state
short_description: The hosts that a play has work for, or what the last plan holds for a host (internal)
description:
  - It is no interface. Ansible spends time even on a task that it skips, so a play gets only the hosts that need it.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  _terms:
    description:
      - V(result) or V(kubespray) and then a host, where the empty string means all; or V(hosts) and one of the below.
      - Or V(strategy) alone, for the configured strategy if it keeps hosts in step, and else C(linear).
      - V(ungrouped) is the nodes that lack the variables of a group that Kubespray builds late, such as C(k8s_cluster).
      - V(behind_bastion) is the nodes, if the inventory has a host named C(bastion).
      - V(all) is every host, or the controller if there is none, so that an empty inventory can't pass.
      - V(busy) is the hosts that the plan has work for, and V(kubespray) those with variables of their own.
      - V(again) is every host if a repair has brought the API server back, and else none.
      - V(speaker) is one host of this run, for its last words.
      - V(failing) is the controller if the plan fails the run, and else none.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Apply the plan
  hosts: "{{ query('noloop.dns.state', 'hosts', 'busy') }}"
  roles: [noloop.dns.apply]
"""

RETURN = r"""
_list:
  description: Host patterns, a strategy, C(noloop_result), or Kubespray's variables as C(name) and C(value).
  type: list
"""

from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.lookup import LookupBase

from ..plugin_utils.runtime.bytecode import cached_bytecode

with cached_bytecode():
    from ..plugin_utils.model.host_patterns import pattern_for
    from ..plugin_utils.runtime import inventory, slots

_GROUP = "k8s_cluster"
_OLD_GROUPS = ("kube-master", "kube-node", "calico-rr")


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: dict[str, Any], **kwargs: Any) -> list[str] | list[dict[str, Any]]:
        if terms == ["strategy"]:
            return [inventory.strategy_in_step(str(constants.DEFAULT_STRATEGY))]
        what, which = terms
        if what == "hosts":
            return _patterns(which, variables) or ["!all"]  # matches no host, and draws no warning
        if what == "result":
            return [{**(slots.VERDICT.get() or {}), "plan": slots.HOST_PLAN[which].get() or {}}]
        settings = slots.KUBESPRAY_VARIABLES[which].get() or {}
        return [{"name": name, "value": value} for name, value in settings.items()]


def _patterns(term: str, variables: dict[str, Any]) -> list[str]:
    if term == "all" or (term == "again" and _hosts(term, variables)):
        hosts = variables["groups"].get("all")
        return ["localhost" if not hosts else "*" if "all" in hosts else "all"]  # a host's name beats a group's
    return [pattern_for(str(host)) for host in _hosts(term, variables)]


def _hosts(term: str, variables: dict[str, Any]) -> list[str]:
    groups = variables["groups"]
    if term == "ungrouped":
        folders = [*inventory.folders(variables), Path(variables["playbook_dir"])]
        has_variables = _GROUP in groups or any(any(folder.glob(f"group_vars/{_GROUP}*")) for folder in folders)
        members = set(groups.get(_GROUP, ()))
        renamed = [host for name in _OLD_GROUPS for host in groups.get(name, ())]
        nodes = inventory.node_hosts(groups) if has_variables and inventory.is_grouped(groups) else []
        return [*renamed, *(host for host in nodes if host not in members)]
    if term == "behind_bastion":
        return inventory.node_hosts(groups) if "bastion" in groups["all"] and inventory.is_grouped(groups) else []
    return list(getattr(slots.PLAY_HOSTS.get(), term, ()))
