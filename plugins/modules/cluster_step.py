# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Ansible module: one step of a repair in the cluster."""

from __future__ import annotations

DOCUMENTATION = r"""
module: cluster_step
short_description: Take one step of a repair in the cluster (internal)
description:
  - M(noloop.dns.apply_step) calls this to check, lock, change objects, recreate DNS pods and keep the journal.
  - It is no interface. Use the roles.
author: The noloop.dns maintainers (!UNKNOWN)
extends_documentation_fragment: noloop.dns.step
"""

EXAMPLES = r"""
- name: Repair the cluster
  ansible.builtin.import_playbook: noloop.dns.cluster
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.repair.cluster import steps


def main() -> None:
    options = {"step": {"type": "str", "required": True}, "request": {"type": "dict", "required": True}}
    module = AnsibleModule(options, supports_check_mode=True)
    step = module.params["step"]
    if step not in (steps.READING_STEPS if module.check_mode else steps.STEPS):
        module.fail_json(msg=f"{step!r} is no step that can run now")
    module.exit_json(changed=False, outcome=steps.run(step, module.params["request"]))


if __name__ == "__main__":
    main()
