# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Lookup plugin: what the last plan holds for a host."""

DOCUMENTATION = r"""
name: planned
short_description: What the last plan holds for a host (internal)
description: The roles make variables of it. It is no interface.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  _terms:
    description: V(result) or V(kubespray), and then a host. For Kubespray, the empty string means all hosts.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Show Kubespray's variables for all hosts
  ansible.builtin.debug:
    msg: "{{ query('noloop.dns.planned', 'kubespray', '') }}"
"""

RETURN = r"""
_list:
  description: The value of C(noloop_result), or the C(name) and C(value) of each of Kubespray's variables.
  type: list
  elements: dict
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.runtime import slots


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: dict[str, Any], **kwargs: Any) -> list[dict[str, Any]]:
        what, host = terms
        if what == "result":
            return [{**(slots.VERDICT.get() or {}), "plan": slots.HOST_PLAN[host].get() or {}}]
        return [{"name": name, "value": value} for name, value in (slots.KUBESPRAY_VARIABLES[host].get() or {}).items()]
