---
- name: What was rendered from the variables resolves an outside name
  hosts: kube_control_plane:kube_node
  gather_facts: false
  tasks:
    - name: Try the rendered Corefile
      ansible.builtin.import_tasks: ../shared/tasks/start-coredns.yml
      vars:
        corefile: "{{ noloop_output_dir }}/Corefile.rendered"
        expected: "{{ lab_keystone }}"
