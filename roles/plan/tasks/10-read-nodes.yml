---
- name: Read the nodes, unless this play has just read them
  ansible.builtin.import_role:
    name: noloop.dns.detect
    rolespec_validate: false
