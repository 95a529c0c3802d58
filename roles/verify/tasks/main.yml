---
- name: Detect and plan afresh
  ansible.builtin.import_role:
    name: noloop.dns.plan
    tasks_from: once
    rolespec_validate: false
  vars:
    _noloop_role: verify

- name: Verify
  ansible.builtin.import_role:
    name: noloop.dns.apply
    rolespec_validate: false
  vars:
    _noloop_parts: [verify]
