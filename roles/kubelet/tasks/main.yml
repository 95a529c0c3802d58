---
- name: Make a plan, unless the play has one
  ansible.builtin.import_role:
    name: noloop.dns.plan
    tasks_from: for-another-role
    rolespec_validate: false
  vars:
    _noloop_role: kubelet

- name: Change the kubelets' resolvConf files, and restart them
  ansible.builtin.import_role:
    name: noloop.dns.apply
    rolespec_validate: false
  vars:
    _noloop_parts: [kubelet]
