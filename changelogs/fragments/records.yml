---
minor_changes:
  - The records of headless Services and of StatefulSet members come from EndpointSlices, selectors and workloads.
  - A trace follows the rules of glibc, musl or Go, as the client's image shows. A name that fails with only one of the
    libraries that a client may have is a ``name-unresolved`` warning.
  - "``dns-down`` also reports a role that doesn't grant what CoreDNS's version watches, ``replicas: 0`` in a manifest,
    and a node whose pods depend on a DNS pod on that node that is missing or not ready."
  - "``corefile-broken`` also reports a pod that doesn't load its Corefile, two HTTP plugins on one port, and a live
    pod's probes. A query is followed through a pod's own ``grpc://`` or ``tls://`` port."
breaking_changes:
  - An audit of a live cluster lists EndpointSlices, ClusterRoles and ClusterRoleBindings. Apply
    ``deploy/audit-role.yaml`` again, or the verdict is ``incomplete``.
