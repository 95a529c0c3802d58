---
- name: The answer tells which pods loop
  hosts: kube_control_plane:kube_node
  gather_facts: false
  vars:
    answer: "{{ lookup('ansible.builtin.file', noloop_output_dir ~ '/explain.json') | from_json }}"
  tasks:
    - name: The name loops now, and reaches the outside under the plan
      ansible.builtin.assert:
        that:
          - "'loop' in answer.paths | selectattr('moment', '==', 'now') | map(attribute='end')"
          - answer.paths | selectattr('moment', '==', 'planned') | map(attribute='end') | unique == ['upstream']
