---
- name: Read the nodes
  ansible.builtin.import_tasks: 10-read-nodes.yml
  vars:
    _noloop_role: plan

- name: Read the cluster
  ansible.builtin.import_tasks: 20-read-cluster.yml

- name: Probe
  ansible.builtin.import_tasks: 25-probe.yml

- name: Make the plan
  ansible.builtin.import_tasks: 30-plan.yml
