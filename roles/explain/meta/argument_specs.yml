---
argument_specs:
  main:
    short_description: Tell where a name goes from a pod or a node, hop by hop
    description:
      - Prints each path that the query can take, now and under the plan, and writes C(explain.json).
      - Changes nothing on nodes, and leaves the report as it is. The variables of the role C(plan) hold here too.
    author: The noloop.dns maintainers (!UNKNOWN)
    examples: |
      - name: Show where a workload's query goes
        ansible.builtin.import_role:
          name: noloop.dns.explain
        vars:
          noloop_name: db.corp.example
          noloop_from: shop/web
    options:
      noloop_name:
        description:
          - The name to explain, as a program would ask for it. A final dot switches the search list off.
        type: str
        required: true
      noloop_from:
        description:
          - The client whose query is explained.
          - V(pod) is an ordinary pod in the namespace C(default), on each node. The others are V(node),
            C(node/NAME), C(NAMESPACE/WORKLOAD), and C(@NAMESPACE/CONFIGMAP) to ask a DNS server's pods directly.
        type: str
        default: pod
      noloop_type:
        description:
          - The record type to ask for, such as V(AAAA). By default, the addresses of the cluster's first family.
        type: str
