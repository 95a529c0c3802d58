"""Lookup plugin: the variables that the plan gives to Kubespray."""

from __future__ import annotations

DOCUMENTATION = r"""
name: kubespray_variables
short_description: The variables that the plan gives to Kubespray (internal)
description:
  - The role C(noloop.dns.kubespray) sets them as facts. It is no interface.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  _terms:
    description: A host, for its own variables; or the empty string, for those of all hosts.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Show the variables for all hosts
  ansible.builtin.debug:
    msg: "{{ query('noloop.dns.kubespray_variables', '') }}"
"""

RETURN = r"""
_list:
  description: The C(name) and C(value) of each variable.
  type: list
  elements: dict
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.runtime import store


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: dict[str, Any], **kwargs: Any) -> list[dict[str, Any]]:
        settings = [store.load("kubespray", term) or {} for term in terms]
        return [{"name": name, "value": value} for found in settings for name, value in found.items()]
