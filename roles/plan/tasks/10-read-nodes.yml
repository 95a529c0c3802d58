---
- name: Read the nodes, unless this play's last reading still serves
  ansible.builtin.import_role:
    name: noloop.dns.detect
    rolespec_validate: false
