---
- name: Make a plan, unless the play has one
  ansible.builtin.import_role:
    name: noloop.dns.plan
    tasks_from: for-another-role
    rolespec_validate: false
  vars:
    _noloop_role: kubespray

- name: Set the cluster's variables
  ansible.builtin.import_tasks: 10-cluster-variables.yml

- name: Set each node's variables
  ansible.builtin.import_tasks: 20-node-variables.yml
