---
- name: Set Kubespray's variables for all hosts
  ansible.builtin.set_fact:
    "{{ _noloop_variable.name }}": "{{ _noloop_variable.value }}"
  loop: "{{ query('noloop.dns.state', 'kubespray', '') }}"
  loop_control:
    loop_var: _noloop_variable
  run_once: true
  any_errors_fatal: true
  no_log: true  # the operator's own items are part of the values
