---
minor_changes:
  - An entry of ``noloop_expect`` takes ``via`` and ``address``. A plan that breaks one is refused.
  - An entry of ``noloop_accept`` takes ``until``, the last day on which it counts.
  - >-
    Under Kubespray, a committed export that overrides a newer value of the inventory is reported, and the plan follows
    the newer value.
major_changes:
  - >-
    Upstreams, zones with their options, and ``dns_etchosts`` are added, changed and removed to match the variables, in
    CoreDNS and the node cache, also with no inventory. Each difference is the warning ``config-drift``, and counts in
    the gauge ``noloop_config_drift``.
breaking_changes:
  - >-
    On k3s, a run without ``coredns_external_zones`` no longer removes the zones. Set it to ``[]`` for that.
  - >-
    Declared DNS now reaches a healthy cluster that earlier runs left alone, which recreates CoreDNS's pods. That is so
    under Kubespray, for a node cache that lacks a zone of ``coredns_external_zones``, and for ``dns_etchosts``. On k3s,
    ``upstream_dns_servers`` restarts each node whose ``resolvConf`` file has other servers. Run the audit first, and
    accept ``config-drift`` to keep things as they are.
