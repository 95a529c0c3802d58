---
- name: Lock the cluster
  noloop.dns.apply_step:
    step: lock_cluster
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Lock each node
  noloop.dns.apply_step:
    step: lock_node

- name: Find the DNS pods before the change
  noloop.dns.apply_step:
    step: read_before
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Query cluster DNS before the change
  noloop.dns.apply_step:
    step: ask_before
  run_once: true
  delegate_to: "{{ _noloop_apply.next.query_host }}"

- name: Look up the names in noloop_expect before the change
  noloop.dns.apply_step:
    step: expect_before
  loop: "{{ _noloop_apply.next.expecting_hosts }}"
  loop_control:
    loop_var: _noloop_host
  run_once: true
  delegate_to: "{{ _noloop_host | default(inventory_hostname) }}"

- name: Make the change
  ansible.builtin.import_tasks: 21-change.yml

- name: Verify the objects and pods
  noloop.dns.apply_step:
    step: read_after
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Verify that names resolve
  noloop.dns.apply_step:
    step: ask_after
  run_once: true
  delegate_to: "{{ _noloop_apply.next.query_host }}"

- name: Verify that the names in noloop_expect resolve
  noloop.dns.apply_step:
    step: expect_after
  loop: "{{ _noloop_apply.next.expecting_hosts }}"
  loop_control:
    loop_var: _noloop_host
  run_once: true
  delegate_to: "{{ _noloop_host | default(inventory_hostname) }}"

- name: Decide whether the change stays
  noloop.dns.apply_step:
    step: keep_or_undo
  run_once: true
  register: _noloop_apply

- name: Undo the change
  ansible.builtin.include_tasks: 22-undo.yml
  when: _noloop_apply.next.sequence == "undo"

- name: Verify each node's files, close its journal, and unlock it
  noloop.dns.apply_step:
    step: close_node

- name: Close the cluster's journal, and unlock it
  noloop.dns.apply_step:
    step: close_cluster
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"
