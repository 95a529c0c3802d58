---
- name: Verifying fails before the repair
  hosts: kube_control_plane:kube_node
  gather_facts: false
  tasks:
    - name: Expect a failure
      block:
        - name: Verify
          ansible.builtin.import_role:
            name: noloop.dns.verify
      rescue:
        - name: Keep the message
          ansible.builtin.set_fact:
            failure: "{{ ansible_failed_result.msg | default('') }}"

    - name: The failure says what to run
      ansible.builtin.assert:
        that: "'noloop.dns.cluster repairs' in failure"
      run_once: true

- name: Repair
  ansible.builtin.import_playbook: noloop.dns.cluster
