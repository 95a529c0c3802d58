---
- name: The role alone
  hosts: kube_control_plane:kube_node
  gather_facts: false
  vars:
    noloop_manifests: ["{{ playbook_dir }}/files/objects.yml"]
  roles:
    - noloop.dns.coredns
