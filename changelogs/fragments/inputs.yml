---
bugfixes:
  - Manifests that are joined without ``---``, or that misspell the kind of a webhook or a HelmChartConfig, are refused.
  - >-
    An empty manifest, an error message in place of one, an object in differing versions, and a Node that the inventory
    lacks are reported as ``not-inspected``. They no longer end in ``clean``.
  - Linked folders in ``noloop_manifests`` are read, and so is JSON with surrogate pairs or several objects in a row.
  - Patterns of ``rewrite`` are read as Go reads them, and a nested repeat no longer hangs the audit.
  - A request that gets 429 is repeated, and a request that fails no longer discards what was read of the cluster.
  - Nodes of k0s, MicroK8s and Talos are no longer taken for fresh Kubespray hosts, and are never written to.
