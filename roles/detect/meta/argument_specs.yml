---
argument_specs:
  main:
    short_description: Read each node's resolvers and kubelet
    description:
      - One remote call for each node, which changes nothing. The role C(plan) uses what was read.
      - A node that can't be read doesn't fail here. The plan reports it as C(not-inspected).
    author: The noloop.dns maintainers (!UNKNOWN)
    examples: |
      - name: Read the nodes, but for one that is down
        ansible.builtin.import_role:
          name: noloop.dns.detect
        vars:
          noloop_exclude: [w3]
    options:
      noloop_root:
        description:
          - Treat this folder, such as an image or a support bundle, as the node's C(/). Links resolve inside it. No
            command, probe or restart is run.
        type: path
      noloop_exclude:
        description:
          - Hosts that are known to be down. They are reported, and block nothing.
        type: list
        elements: str
        default: []
      noloop_output_dir:
        description:
          - Where the outputs go, on the controller.
        type: path
        default: noloop-output
