---
- name: The role alone
  hosts: kube_control_plane:kube_node
  gather_facts: false
  vars:
    noloop_base: ["{{ playbook_dir }}/files/before.yml"]
    noloop_manifests: ["{{ playbook_dir }}/files/after.yml"]
  roles:
    - noloop.dns.diff
