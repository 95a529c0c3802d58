---
# The same order serves a repair, its undo and a rollback.
- name: Record the cluster's steps
  noloop.dns.apply_step:
    step: record
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Write files
  noloop.dns.apply_step:
    step: write

- name: Keep the DNS Service's endpoints if the canary runs its pods
  noloop.dns.apply_step:
    step: hold_for_canary
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Restart kubelets and control plane components
  ansible.builtin.include_tasks: 23-restart.yml
  when: _noloop_apply.next.restarts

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
