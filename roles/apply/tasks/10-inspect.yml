---
- name: Inspect each node
  noloop.dns.apply_step:
    step: inspect_node

- name: Choose the nodes that ask the API server and DNS
  noloop.dns.apply_step:
    step: choose_hosts
  run_once: true
  register: _noloop_apply

- name: Inspect the cluster, and put the steps in order
  noloop.dns.apply_step:
    step: preflight
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"
  register: _noloop_apply
