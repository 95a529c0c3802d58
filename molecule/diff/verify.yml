---
- name: The answer tells which names go elsewhere
  hosts: kube_control_plane:kube_node
  gather_facts: false
  vars:
    reroutes: "{{ (lookup('ansible.builtin.file', noloop_output_dir ~ '/diff.json') | from_json).reroutes }}"
  tasks:
    - name: The new zone moves to its own server, and no other name moves
      ansible.builtin.assert:
        that:
          - reroutes | map(attribute='names') | flatten | reject('search', 'corp.example') | list == []
          - reroutes | map(attribute='before') | flatten | map(attribute='servers') | flatten | unique == ['198.51.100.53']
          - reroutes | map(attribute='after') | flatten | map(attribute='servers') | flatten | unique == ['203.0.113.53']
