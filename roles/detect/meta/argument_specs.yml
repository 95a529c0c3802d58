---
argument_specs:
  main:
    short_description: Read each node's resolvers and kubelet
    description:
      - One remote call for each node, which changes nothing. The role C(plan) takes up what was read.
      - A node that can't be read doesn't fail here. The plan reports it as C(not-inspected).
    author: The noloop.dns maintainers (!UNKNOWN)
    options:
      noloop_root:
        description:
          - Treat this folder as the node's C(/). Only files are then read and written.
        type: path
      noloop_exclude:
        description:
          - Hosts that are known to be down. They are reported, and block nothing.
        type: list
        elements: str
        default: []
      noloop_output_dir:
        description:
          - Where the outputs go, on the controller. A relative path starts at the current folder.
        type: path
        default: noloop-output
