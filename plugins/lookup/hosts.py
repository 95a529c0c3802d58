# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Lookup plugin: the hosts that a play of this collection has work for."""

DOCUMENTATION = r"""
name: hosts
short_description: The hosts that a play of this collection has work for (internal)
description:
  - Ansible spends time on each task for each host, even on one that it skips. So the playbooks give a play only the
    hosts that need it.
  - It is no interface.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  _terms:
    description:
      - V(ungrouped) is the nodes that lack the variables of a group that Kubespray builds late, such as C(k8s_cluster).
      - V(behind_bastion) is the nodes, if the inventory has a host named C(bastion).
      - V(all) is every host, or the controller if there is none, so that an empty inventory can't pass.
      - V(busy) is the hosts that the plan has work for, and V(kubespray) those with variables of their own.
      - V(again) is every host if a repair has brought the API server back, and else none.
      - V(speaker) is one host of this run, for its last words.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Apply the plan
  hosts: "{{ query('noloop.dns.hosts', 'busy') }}"
  roles: [noloop.dns.apply]
"""

RETURN = r"""
_list:
  description: Host patterns. Where there is no host, one that matches none and draws no warning.
  type: list
  elements: str
"""

from pathlib import Path
from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.model.host_patterns import pattern_for
from ..plugin_utils.runtime import inventory, slots

_GROUP = "k8s_cluster"
_OLD_GROUPS = ("kube-master", "kube-node", "calico-rr")


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: dict[str, Any], **kwargs: Any) -> list[str]:
        return [pattern for term in terms for pattern in _patterns(term, variables)] or ["!all"]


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
