---
# In a run of its own, since its failure ends the play for every host.
- name: Verifying fails before the repair
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Expect a failure that says what is missing
      ansible.builtin.command:
        argv:
          - ansible-playbook
          - --inventory={{ lookup('ansible.builtin.env', 'NOLOOP_LAB_INVENTORY') }}
          - "{{ playbook_dir }}/converge.yml"
      register: verification
      changed_when: false
      failed_when: verification.rc == 0 or 'is not as planned' not in verification.stdout

- name: Repair
  ansible.builtin.import_playbook: noloop.dns.cluster
