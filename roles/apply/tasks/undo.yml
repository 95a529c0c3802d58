---
- name: Check what can be undone
  ansible.builtin.import_tasks: preflight.yml

- name: Take the change back
  ansible.builtin.import_tasks: change.yml
