---
- name: Group the nodes
  ansible.builtin.import_playbook: group.yml

- name: Compare two states of cluster DNS
  hosts: "{{ query('noloop.dns.state', 'hosts', 'all') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  tags: [always]
  tasks:
    - name: Read both states, and show the difference
      ansible.builtin.import_role:
        name: noloop.dns.diff
        rolespec_validate: false
