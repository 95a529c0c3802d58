---
- name: Detect, unless this play has
  ansible.builtin.import_role:
    name: noloop.dns.detect
    rolespec_validate: false
  vars:
    _noloop_reuse: true

- name: Plan
  ansible.builtin.import_tasks: plan.yml
