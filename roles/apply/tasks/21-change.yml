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

- name: Restart the canary's kubelet
  noloop.dns.apply_step:
    step: restart_canary

- name: Wait until the cluster hears from the canary
  noloop.dns.apply_step:
    step: await_nodes
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Restart the other workers' kubelets, in batches
  noloop.dns.apply_step:
    step: restart_worker
  throttle: "{{ _noloop_apply.next.batch_size }}"

- name: Keep the DNS Service's endpoints through the remaining restarts
  noloop.dns.apply_step:
    step: hold_endpoints
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Restart the kubelets of the workers that run all DNS pods
  noloop.dns.apply_step:
    step: restart_dns_worker
  throttle: "{{ _noloop_apply.next.batch_size }}"

- name: Wait until the cluster hears from the workers
  noloop.dns.apply_step:
    step: await_nodes
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Restart the control plane, one node at a time
  noloop.dns.apply_step:
    step: restart_control_plane
  throttle: 1

- name: Wait until the cluster hears from the control plane
  noloop.dns.apply_step:
    step: await_nodes
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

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
