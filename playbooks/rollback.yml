---
- name: Group the nodes
  ansible.builtin.import_playbook: group.yml

- name: Roll back what noloop.dns has changed
  hosts: "{{ query('noloop.dns.state', 'hosts', 'all') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Restore files and objects from the journals
      ansible.builtin.import_role:
        name: noloop.dns.apply
        rolespec_validate: false
      vars:
        _noloop_parts: [rollback]
