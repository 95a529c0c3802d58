---
- name: The planned Corefile works, although no kubelet was changed
  hosts: kube_control_plane:kube_node
  gather_facts: false
  tasks:
    - name: Try the planned Corefile
      ansible.builtin.import_tasks: ../shared/tasks/start-coredns.yml
      vars:
        corefile: "{{ noloop_output_dir }}/Corefile"
        expected: "{{ lab_keystone }}"

    - name: The rest of the Corefile is kept
      ansible.builtin.assert:
        that: "'# meant as' in lookup('ansible.builtin.file', noloop_output_dir ~ '/Corefile')"
      run_once: true

- name: The stock Corefile still loops
  ansible.builtin.import_playbook: ../shared/loops.yml
