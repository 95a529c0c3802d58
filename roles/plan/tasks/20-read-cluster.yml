---
- name: Choose the nodes that ask the API server
  noloop.dns.survey_step:
    step: locate_api
  run_once: true
  any_errors_fatal: true
  register: _noloop_api

- name: Read the cluster's objects
  noloop.dns.survey_step:
    step: read_cluster
  loop: "{{ _noloop_api.api_hosts }}"
  loop_control:
    loop_var: _noloop_host
  delegate_to: "{{ _noloop_host | default(inventory_hostname) }}"
  run_once: true
  any_errors_fatal: true
