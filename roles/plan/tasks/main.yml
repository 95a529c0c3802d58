---
- name: Detect and plan, unless this play has
  ansible.builtin.import_tasks: once.yml
