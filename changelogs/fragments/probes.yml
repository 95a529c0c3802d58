---
major_changes:
  - >-
    On a running cluster, the audit now sends real queries from pods to each hop of the predicted path, and reports the
    first hop that fails as ``probe-failed``. That finds faults of kube-proxy, the pod network, firewalls, single DNS
    pods, node caches and upstreams. Nothing is created in the cluster.
minor_changes:
  - >-
    With only a kubeconfig, the audit, ``explain`` and a repair's verification ask each DNS pod through
    ``kubectl port-forward``. ``noloop_probe_pods`` starts short-lived pods that send all probes and show each kubelet's
    ``resolvConf`` file, so such a cluster can be ``clean``. ``deploy/probe-role.yaml`` has the rights.
  - >-
    The report says whether its verdict was measured or only predicted. ``report.json`` has the key ``measured``,
    ``report.html`` a grid of nodes against hops, and ``report.prom`` loss and latency.
  - >-
    ``explain`` takes a pod's name in ``noloop_from``, prints the measured reply beside each predicted hop, and ends
    with one sentence that states the cause.
  - A repair's verification sends its queries from a running pod where the node has one.
  - A policy, mesh or node daemon that is ``not-judged`` no longer makes the verdict ``incomplete`` if real queries get through it.
breaking_changes:
  - >-
    ``noloop_probe`` now defaults to ``auto``, so nodes that run pods send DNS queries to the servers that the cluster
    is configured to ask, and an audit or ``verify`` can fail on ``probe-failed``. The plan and its id don't change, and
    no repair is blocked. To send none, set ``noloop_probe`` to ``false``.
