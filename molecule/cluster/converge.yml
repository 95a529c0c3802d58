---
- name: The main playbook
  ansible.builtin.import_playbook: noloop.dns.cluster
