---
# The same order serves a repair, its undo and a rollback. In check mode the steps only tell what they would do.
- name: Record the cluster's steps
  noloop.dns.apply_step:
    step: record
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Change the Corefiles first, in a move to new resolvers
  noloop.dns.apply_step:
    step: go_first
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"
  register: _noloop_first

- name: Write files
  noloop.dns.apply_step:
    step: write

- name: Keep the DNS Service's endpoints if the canary runs its pods
  noloop.dns.apply_step:
    step: hold_for_canary
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Restart kubelets and control plane components
  ansible.builtin.import_tasks: 23-restart.yml

- name: Wait for an API server that was down
  noloop.dns.apply_step:
    step: rejoin
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Let the endpoints follow their pods' readiness again
  noloop.dns.apply_step:
    step: release_endpoints
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Change Corefiles, workloads and shared configuration
  noloop.dns.apply_step:
    step: patch
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Recreate DNS pods
  noloop.dns.apply_step:
    step: roll
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"
