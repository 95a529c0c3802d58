# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = r"""
module: survey_step
short_description: Take one step of detecting, planning or explaining (internal)
description:
  - The roles C(detect), C(plan), C(explain) and C(diff) are lists of these steps. They share their state on the
    controller, so that no text from a node passes through a template.
  - It is no interface. Use the roles.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  step:
    description: The step.
    type: str
    required: true
    choices: [begin, read_node, locate_api, read_cluster, probe, plan, close, check_question, look_up, explain, compare]
attributes:
  check_mode:
    description: Changes nothing on nodes. The outputs on the controller are written in check mode too.
    support: full
"""

EXAMPLES = r"""
- name: Audit the cluster
  ansible.builtin.import_playbook: noloop.dns.audit
"""
