---
- name: Make a new plan to compare with
  ansible.builtin.import_role:
    name: noloop.dns.plan
    tasks_from: for-another-role
    rolespec_validate: false
  vars:
    _noloop_role: verify

- name: Compare with the plan, and send queries
  ansible.builtin.import_role:
    name: noloop.dns.apply
    rolespec_validate: false
  vars:
    _noloop_parts: [verify]
