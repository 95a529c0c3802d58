---
# Kubespray builds this group in its own first play. Until then, the group's variables are not loaded.
- name: Load the variables of k8s_cluster
  hosts: "{{ query('noloop.dns.hosts', 'ungrouped') }}"
  gather_facts: false
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Join k8s_cluster
      ansible.builtin.group_by:
        key: k8s_cluster
      changed_when: false
