---
- name: Group the nodes
  ansible.builtin.import_playbook: group.yml

# The roles' argument specs would cost a task for each host. The plan checks the same variables, and reports them.
- name: Audit cluster DNS
  hosts: "{{ query('noloop.dns.state', 'hosts', 'all') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  tags: [always]
  tasks:
    - name: Detect and plan
      ansible.builtin.import_role:
        name: noloop.dns.plan
        rolespec_validate: false
      vars:
        _noloop_audit: true
        _noloop_stops_later: true

- name: Fail on the controller
  ansible.builtin.import_playbook: stop.yml
