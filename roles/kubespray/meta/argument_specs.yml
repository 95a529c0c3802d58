---
argument_specs:
  main:
    short_description: Hand the plan to a Kubespray playbook that runs next
    description:
      - Sets Kubespray's own variables as facts, which beat its role variables. Under another installer it does nothing.
      - The role C(kubelet) writes the file that a node's variables may name. The variables of the role C(plan) apply.
    author: The noloop.dns maintainers (!UNKNOWN)
    examples: |
      - name: Make the plan
        ansible.builtin.import_role:
          name: noloop.dns.plan

      - name: Write the files that it names
        ansible.builtin.import_role:
          name: noloop.dns.kubelet

      - name: Set Kubespray's variables for the playbook that follows
        ansible.builtin.import_role:
          name: noloop.dns.kubespray
    options: {}
