---
# A fault of the whole cluster is no node's failure. When every host of a play fails, Ansible runs no later play.
- name: Fail if the cluster's DNS has an error
  hosts: "{{ query('noloop.dns.state', 'hosts', 'failing') }}"
  gather_facts: false
  strategy: "{{ lookup('noloop.dns.state', 'strategy') }}"
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Give the verdict
      ansible.builtin.fail:
        msg: "{{ lookup('noloop.dns.state', 'result', 'localhost').summary }}"
