---
- name: Detect, unless this play's survey still serves
  ansible.builtin.import_role:
    name: noloop.dns.detect
    rolespec_validate: false

- name: Plan
  ansible.builtin.import_tasks: plan.yml
