---
- name: Detect and plan
  ansible.builtin.import_tasks: once.yml
  vars:
    _noloop_role: plan
