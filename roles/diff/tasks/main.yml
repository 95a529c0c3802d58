---
- name: Read the nodes
  ansible.builtin.import_role:
    name: noloop.dns.plan
    tasks_from: 10-read-nodes
    rolespec_validate: false
  vars:
    _noloop_role: diff

- name: Read the cluster
  ansible.builtin.import_role:
    name: noloop.dns.plan
    tasks_from: 20-read-cluster
    rolespec_validate: false

- name: Compare the two states
  noloop.dns.survey_step:
    step: compare
  run_once: true
  any_errors_fatal: true
