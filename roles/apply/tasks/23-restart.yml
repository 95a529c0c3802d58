---
# Hosts that go one at a time are items of a loop, since a task costs time on every host that it skips.
- name: Restart the canary's kubelet
  noloop.dns.apply_step:
    step: restart_canary
  loop: "{{ _noloop_first.turns.canary }}"
  loop_control:
    loop_var: _noloop_host
  run_once: true
  delegate_to: "{{ _noloop_host | default(inventory_hostname) }}"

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
  loop: "{{ _noloop_first.turns.dns_worker }}"
  loop_control:
    loop_var: _noloop_host
  run_once: true
  delegate_to: "{{ _noloop_host | default(inventory_hostname) }}"

- name: Wait until the cluster hears from the workers
  noloop.dns.apply_step:
    step: await_nodes
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"

- name: Restart the control plane, one node at a time
  noloop.dns.apply_step:
    step: restart_control_plane
  loop: "{{ _noloop_first.turns.control_plane }}"
  loop_control:
    loop_var: _noloop_host
  run_once: true
  delegate_to: "{{ _noloop_host | default(inventory_hostname) }}"

- name: Wait until the cluster hears from the control plane
  noloop.dns.apply_step:
    step: await_nodes
  run_once: true
  delegate_to: "{{ _noloop_apply.next.api_host }}"
