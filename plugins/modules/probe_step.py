# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Ansible module: send a node's probes."""

from __future__ import annotations

DOCUMENTATION = r"""
module: probe_step
short_description: Send DNS queries from the networks of a node's pods (internal)
description:
  - M(noloop.dns.survey_step) and M(noloop.dns.apply_step) call this.
  - It creates nothing, and runs nothing in a container.
  - It is no interface. Use the roles, or M(noloop.dns.dns_probe).
author: The noloop.dns maintainers (!UNKNOWN)
options:
  orders:
    description: For each sender, its pods and its queries.
    type: list
    elements: dict
    required: true
attributes:
  check_mode:
    description: Sends the same queries in check mode, since they change nothing.
    support: full
"""

EXAMPLES = r"""
- name: Audit the cluster
  ansible.builtin.import_playbook: noloop.dns.audit
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.node import probing


def main() -> None:
    module = AnsibleModule({"orders": {"type": "list", "elements": "dict", "required": True}}, supports_check_mode=True)
    module.exit_json(changed=False, measured=probing.run(module.params["orders"]))


if __name__ == "__main__":
    main()
