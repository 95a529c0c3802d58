---
- name: Begin a report
  noloop.dns.survey_step:
    step: begin
  run_once: true
  any_errors_fatal: true

- name: Read each node's resolvers and kubelet
  noloop.dns.survey_step:
    step: read_node
