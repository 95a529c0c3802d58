---
breaking_changes:
  - >-
    A repair replaces serving DNS pods through the Eviction API, so it obeys their disruption budget.
    Grant its kubeconfig ``create`` on ``pods/eviction`` in the DNS servers' namespaces.
bugfixes:
  - >-
    A repair no longer patches a DNS Service that Helm, Argo CD, Flux or an operator owns, unless
    ``noloop_patch_owned`` is set. Set it to keep that Service's endpoints through a kubelet's restart.
  - Serving DNS pods stay while a new one could start on a node whose ``resolvConf`` file was not checked.
  - "``noloop.dns.cluster`` fails if it could read the cluster only in part."
  - A list starts again after HTTP 410, a cut TLS handshake is tried again, and each reply has a deadline of 60 seconds.
  - >-
    As in kubectl, a kubeconfig's token or certificate wins over its exec plugin, and ``provideClusterInfo``
    passes the authority's data and the plugin's extension.
  - A repair of ``noloop_root`` folders with a kubeconfig no longer calls cluster DNS unhealthy, and can be rolled back.
minor_changes:
  - A kubeconfig's ``proxy-url`` may be ``https`` or ``socks5``.
