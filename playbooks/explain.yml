---
- name: Group the nodes
  ansible.builtin.import_playbook: group.yml

- name: Explain where a name goes
  hosts: "{{ query('noloop.dns.state', 'hosts', 'all') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  tags: [always]
  tasks:
    - name: Read the cluster, and explain the name
      ansible.builtin.import_role:
        name: noloop.dns.explain
        rolespec_validate: false
