---
- name: The role alone
  hosts: kube_control_plane:kube_node
  gather_facts: false
  vars:
    noloop_manifests: ["{{ playbook_dir }}/files/objects.yml"]
    cloud_provider: external
    external_cloud_provider: openstack
    external_openstack_auth_url: https://keystone.lab.test:5000/v3
  roles:
    - noloop.dns.occm
