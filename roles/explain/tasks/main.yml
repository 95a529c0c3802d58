---
- name: Check the question
  noloop.dns.survey_step:
    step: check_question
  run_once: true
  any_errors_fatal: true

- name: Read the nodes
  ansible.builtin.import_role:
    name: noloop.dns.plan
    tasks_from: 10-read-nodes
    rolespec_validate: false
  vars:
    _noloop_role: explain

- name: Read the cluster
  ansible.builtin.import_role:
    name: noloop.dns.plan
    tasks_from: 20-read-cluster
    rolespec_validate: false

- name: Follow the name
  noloop.dns.survey_step:
    step: predict
  run_once: true
  any_errors_fatal: true

- name: Look the name up from each node, with noloop_probe
  noloop.dns.survey_step:
    step: look_up

- name: Tell where it goes
  noloop.dns.survey_step:
    step: explain
  run_once: true
  any_errors_fatal: true
