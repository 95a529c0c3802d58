---
- name: Detect and plan, unless that is done
  ansible.builtin.import_role:
    name: noloop.dns.plan
    tasks_from: once
    rolespec_validate: false
  vars:
    _noloop_role: kubespray

- name: Set the cluster's variables
  ansible.builtin.import_tasks: shared.yml

- name: Set each node's variables
  ansible.builtin.import_tasks: own.yml
