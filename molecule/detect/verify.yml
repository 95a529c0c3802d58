---
- name: The plan takes up what was detected, and does not read the nodes again
  hosts: kube_control_plane:kube_node
  gather_facts: false
  vars:
    report: "{{ lookup('ansible.builtin.file', noloop_output_dir ~ '/report.json') | from_json }}"
    looping: "{{ report.findings | selectattr('code', '==', 'forward-loop') | map(attribute='hosts') | flatten }}"
  tasks:
    - name: Detect
      ansible.builtin.import_role:
        name: noloop.dns.detect

    - name: Plan, with no way to run a module
      ansible.builtin.import_role:
        name: noloop.dns.plan
      vars:
        ansible_python_interpreter: /bin/false

    - name: Each stub was seen
      ansible.builtin.assert:
        that: (inventory_hostname in looping) == lab_has_stub
