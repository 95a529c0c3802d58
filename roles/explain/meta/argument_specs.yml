---
argument_specs:
  main:
    short_description: Tell where a name goes from a pod or a node, hop by hop
    description:
      - Prints each path that the query can take, now and under the plan, and writes C(explain.json).
      - Changes nothing on nodes, and leaves the report as it is. The variables of the role C(plan) hold here too.
    author: The noloop.dns maintainers (!UNKNOWN)
    options:
      noloop_name:
        description:
          - The name to follow, as a program would ask for it. A final dot switches the search list off.
        type: str
        required: true
      noloop_from:
        description:
          - Who asks. V(pod) is an ordinary pod in the namespace C(default), on each node. The others are C(node/NAME)
            and C(NAMESPACE/WORKLOAD).
        type: str
        default: pod
