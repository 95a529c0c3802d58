---
- name: Check what can be undone
  ansible.builtin.import_tasks: 10-inspect.yml

- name: Take the change back
  ansible.builtin.import_tasks: 21-change.yml
