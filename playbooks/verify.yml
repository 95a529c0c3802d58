---
- name: Group the nodes
  ansible.builtin.import_playbook: group.yml

- name: Verify cluster DNS
  hosts: "{{ query('noloop.dns.state', 'hosts', 'all') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Compare with the plan, and send queries
      ansible.builtin.import_role:
        name: noloop.dns.verify
        rolespec_validate: false
      vars:
        _noloop_closes: true

    - name: List the errors that remain
      noloop.dns.survey_step:
        step: close
      run_once: true
