---
- name: The role alone
  hosts: kube_control_plane:kube_node
  gather_facts: false
  roles:
    - noloop.dns.verify
