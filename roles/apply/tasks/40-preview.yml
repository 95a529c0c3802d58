---
# Check mode takes no lock, waits for nothing and has nothing to verify.
- name: Write files
  noloop.dns.apply_step:
    step: write

- name: Restart kubelets and control plane components
  noloop.dns.apply_step:
    step: preview_restart

- name: Wait for an API server that was down
  noloop.dns.apply_step:
    step: rejoin
  run_once: true

- name: Change Corefiles, workloads and shared configuration
  noloop.dns.apply_step:
    step: patch
  run_once: true

- name: Recreate DNS pods
  noloop.dns.apply_step:
    step: roll
  run_once: true
