---
- name: Find the cluster
  noloop.dns.survey_step:
    step: locate_api
  run_once: true
  any_errors_fatal: true
  register: _noloop_api

- name: Read the cluster
  noloop.dns.survey_step:
    step: read_cluster
  loop: "{{ _noloop_api.api_hosts }}"
  loop_control:
    loop_var: _noloop_host
  delegate_to: "{{ _noloop_host | default(inventory_hostname) }}"
  run_once: true
  any_errors_fatal: true

- name: Check, plan and check again
  noloop.dns.survey_step:
    step: plan
  run_once: true
  any_errors_fatal: true
  register: _noloop_plan

- name: Publish the verdict
  ansible.builtin.set_stats:
    data:
      noloop: "{{ _noloop_plan.outcome }}"
    aggregate: false
  run_once: true

- name: Stop if an error stands
  ansible.builtin.fail:
    msg: "{{ _noloop_plan.outcome.summary }}"
  when: _noloop_plan.outcome.refused or (_noloop_audit | default(false) and _noloop_plan.outcome.errors | length > 0)
  run_once: true
  any_errors_fatal: true
