---
- name: Before the run, CoreDNS loops on each host with a stub
  hosts: kube_control_plane:kube_node
  gather_facts: false
  tasks:
    - name: Try the stock Corefile
      ansible.builtin.import_tasks: tasks/start-coredns.yml
      vars:
        corefile: "{{ playbook_dir }}/Corefile"
        expected: "{{ 'loops' if lab_has_stub else lab_keystone }}"
