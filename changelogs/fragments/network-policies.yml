---
breaking_changes:
  - >-
    A live audit also lists Namespaces, CronJobs and Jobs. Apply ``deploy/audit-role.yaml`` again, or the verdict is
    ``incomplete``.
  - >-
    NetworkPolicy and Cilium's policies are evaluated. One that keeps a workload or a DNS server from DNS is the new
    finding ``dns-blocked``, which can fail an audit that passed. The policy that lifts the block is in ``changes/``.
minor_changes:
  - >-
    A cluster name in a workload's environment or arguments that can't resolve is a ``name-unresolved`` warning with its
    cause. So is an init container that starts before its pod's DNS sidecar.
