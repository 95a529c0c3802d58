---
- name: Check what undoing the last run takes
  ansible.builtin.import_tasks: 10-inspect.yml

- name: Choose the steps for machines, folders or check mode
  ansible.builtin.include_tasks: "{{ _noloop_apply.next.sequence | default('') }}"
  when: _noloop_apply.next.sequence != ""
