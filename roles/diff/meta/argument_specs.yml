---
argument_specs:
  main:
    short_description: List the names whose route changes between two sets of manifests
    description:
      - Compares O(noloop_base), or the live cluster, with C(noloop_manifests). Prints the names that go elsewhere, the
        findings that are new and those that are gone, and writes C(diff.json) and C(diff.md).
      - Changes nothing on nodes, and leaves the report as it is. The variables of the role C(plan) hold here too.
    author: The noloop.dns maintainers (!UNKNOWN)
    examples: |
      - name: Show what a pull request reroutes
        ansible.builtin.import_role:
          name: noloop.dns.diff
        vars:
          noloop_base: [base/]
          noloop_manifests: [head/]
    options:
      noloop_base:
        description:
          - For a diff, the files or folders with the manifests before the change. With none, the live cluster.
        type: list
        elements: path
        default: []
