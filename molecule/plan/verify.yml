---
- name: The plan names each loop and its cure
  hosts: kube_control_plane:kube_node
  gather_facts: false
  vars:
    report: "{{ lookup('ansible.builtin.file', noloop_output_dir ~ '/report.json') | from_json }}"
    looping: "{{ report.findings | selectattr('code', '==', 'forward-loop') | map(attribute='hosts') | flatten }}"
  tasks:
    - name: A host gets another file only if it has a stub
      ansible.builtin.assert:
        that:
          - (inventory_hostname in looping) == lab_has_stub
          - (report.plan.hosts[inventory_hostname].resolv_conf != '/etc/resolv.conf') == lab_has_stub

- name: Planning has changed nothing
  ansible.builtin.import_playbook: ../shared/loops.yml
