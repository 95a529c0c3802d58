---
- name: Find the faults, plan their fix, and write the report
  noloop.dns.survey_step:
    step: plan
  run_once: true
  any_errors_fatal: true
  register: _noloop_plan

- name: Stop if an error stands
  ansible.builtin.fail:
    msg: "{{ _noloop_plan.summary }}"
  when: _noloop_plan.stops
  run_once: true
  any_errors_fatal: true
