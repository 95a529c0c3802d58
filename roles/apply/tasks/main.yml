---
# A step that fails makes those after it do nothing, and only the last task fails. See the action apply_step.
- name: Begin
  noloop.dns.apply_step:
    step: begin
    parts: "{{ _noloop_parts | default(['kubelet', 'coredns', 'occm', 'verify']) }}"
    again: "{{ _noloop_again | default(false) }}"
  run_once: true
  any_errors_fatal: true
  register: _noloop_apply

- name: Check all that can be checked before the first write
  ansible.builtin.import_tasks: 10-inspect.yml

- name: Take the steps for running machines, for folders that stand for them, or for check mode
  ansible.builtin.include_tasks: "{{ _noloop_apply.next.sequence }}"
  when: _noloop_apply.next.sequence != ""

- name: Report the result
  noloop.dns.apply_step:
    step: finish
  run_once: true
  any_errors_fatal: true
  register: _noloop_apply

- name: Publish the verdict of a run that failed
  ansible.builtin.set_stats:
    data:
      noloop: "{{ _noloop_apply.outcome }}"
    aggregate: false
  run_once: true
  when: _noloop_apply.outcome is defined

- name: Stop if a step failed
  noloop.dns.apply_step:
    step: end
  run_once: true
  any_errors_fatal: true
