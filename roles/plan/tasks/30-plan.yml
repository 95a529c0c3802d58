---
- name: Find the faults, plan their cure, and write the report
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
  when: _noloop_plan.stops
  run_once: true
  any_errors_fatal: true
