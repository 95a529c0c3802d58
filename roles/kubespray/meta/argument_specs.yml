---
argument_specs:
  main:
    short_description: Hand the plan to a Kubespray playbook that runs next
    description:
      - Sets Kubespray's own variables as facts, which beat its role variables. Under another installer it does nothing.
      - The role C(kubelet) writes the file that a node's variables may name. The variables of the role C(plan) apply.
    author: The noloop.dns maintainers (!UNKNOWN)
    options: {}
