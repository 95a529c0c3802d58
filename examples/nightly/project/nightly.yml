---
- name: Audit cluster DNS, and publish the verdict as the job's artifact noloop
  ansible.builtin.import_playbook: noloop.dns.audit
