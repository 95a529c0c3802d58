---
- name: Apply the work in the file `work_file`
  hosts: "{{ work_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Take it for the plan
      given_plan:
        path: "{{ work_file }}"
      run_once: true  # noqa: run-once[task]

    - name: Apply it
      ansible.builtin.import_role:
        name: noloop.dns.apply
