# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Documentation of the action plugin of the same name."""

DOCUMENTATION = r"""
module: apply_step
short_description: Take one step of applying, verifying or rolling back (internal)
description:
  - The role C(noloop.dns.apply) is a list of these steps. They share their state on the controller.
  - A step that fails stops the steps after it, but only V(end) fails as a task. So locks are always released,
    and the state of each host is always reported.
  - It is no interface. Use the roles.
author: The noloop.dns maintainers (!UNKNOWN)
options:
  step:
    description: The step.
    type: str
    required: true
  parts:
    description: For V(begin), any of V(kubelet), V(coredns), V(occm) and V(verify); or V(rollback).
    type: list
    elements: str
  again:
    description: For V(begin), whether this is the pass after the API server came back.
    type: bool
attributes:
  check_mode:
    description: Tells each file, object and restart, and changes nothing.
    support: full
  diff_mode:
    description: Shows the lines and fields that change, and hides what else a file holds.
    support: full
"""

EXAMPLES = r"""
- name: Repair the cluster
  ansible.builtin.import_playbook: noloop.dns.cluster
"""
