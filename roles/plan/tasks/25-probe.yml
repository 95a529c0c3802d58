---
- name: Send real queries from each node's pods
  noloop.dns.survey_step:
    step: probe
  run_once: "{{ not _noloop_api.probes }}"  # with nothing to send, one task skips for all hosts
