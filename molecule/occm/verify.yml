---
- name: The overlay ends the deadlock
  hosts: kube_control_plane
  gather_facts: false
  vars:
    report: "{{ lookup('ansible.builtin.file', noloop_output_dir ~ '/report.json') | from_json }}"
    overlay: "{{ lookup('ansible.builtin.file', noloop_output_dir ~ '/occm-values.yaml') | from_yaml }}"
  tasks:
    - name: The cloud controller is put on the node's DNS
      ansible.builtin.assert:
        that:
          - "'bootstrap-deadlock' in report.findings | map(attribute='code')"
          - overlay.dnsPolicy == 'Default'
