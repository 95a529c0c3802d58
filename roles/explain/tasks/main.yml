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

- name: Send the name to each hop, from the client's pods
  noloop.dns.survey_step:
    step: look_up
  run_once: "{{ not _noloop_api.probes }}"  # with nothing to send, one task skips for all hosts

- name: Show where the name goes
  noloop.dns.survey_step:
    step: explain
  run_once: true
  any_errors_fatal: true
