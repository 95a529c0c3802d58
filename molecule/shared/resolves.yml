---
- name: After the run, CoreDNS resolves an outside name on every host
  hosts: kube_control_plane:kube_node
  gather_facts: false
  tasks:
    - name: Try the planned Corefile
      ansible.builtin.import_tasks: tasks/start-coredns.yml
      vars:
        corefile: "{{ noloop_output_dir }}/Corefile"
        expected: "{{ lab_keystone }}"
