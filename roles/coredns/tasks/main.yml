---
- name: Detect and plan, unless that is done
  ansible.builtin.import_role:
    name: noloop.dns.plan
    tasks_from: once
    rolespec_validate: false
  vars:
    _noloop_role: coredns

- name: Apply this role's part of the plan
  ansible.builtin.import_role:
    name: noloop.dns.apply
    rolespec_validate: false
  vars:
    _noloop_parts: [coredns]
