---
- name: Group the nodes
  ansible.builtin.import_playbook: group.yml

# The roles' argument specs would cost a task for each host. The plan checks the same variables, and reports them.
- name: Plan cluster DNS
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
        _noloop_closes: true  # a failure ends the playbook before its last play
        _noloop_stops_later: true

    - name: Hand the cluster's variables to Kubespray
      ansible.builtin.import_role:
        name: noloop.dns.kubespray
        tasks_from: 10-cluster-variables
        rolespec_validate: false

- name: Fail on the controller
  ansible.builtin.import_playbook: stop.yml

- name: Hand each node's variables to Kubespray
  hosts: "{{ query('noloop.dns.state', 'hosts', 'kubespray') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Set them
      ansible.builtin.import_role:
        name: noloop.dns.kubespray
        tasks_from: 20-node-variables
        rolespec_validate: false

- name: Apply the plan
  hosts: "{{ query('noloop.dns.state', 'hosts', 'busy') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Apply and verify
      ansible.builtin.import_role:
        name: noloop.dns.apply
        rolespec_validate: false
      vars:
        _noloop_closes: true

- name: Go on if the repair has brought the API server back
  hosts: "{{ query('noloop.dns.state', 'hosts', 'again') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  any_errors_fatal: true
  tags: [always]
  vars:
    _noloop_again: true
    _noloop_closes: true
  tasks:
    - name: Plan with the cluster's objects, and hand the variables to Kubespray
      ansible.builtin.include_role:
        name: noloop.dns.kubespray
        rolespec_validate: false

    - name: Apply the rest, and verify
      ansible.builtin.include_role:
        name: noloop.dns.apply
        rolespec_validate: false

- name: List the errors that remain
  hosts: "{{ query('noloop.dns.state', 'hosts', 'speaker') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  tags: [always]
  tasks:
    - name: Name each error that is left, and the command that fixes it
      noloop.dns.survey_step:
        step: close
