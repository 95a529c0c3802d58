---
ancestor: null
releases:
  0.1.0:
    release_date: "2026-12-25"
    changes:
      release_summary: The first release, for clusters set up by Kubespray, kubeadm, RKE2 or k3s.
      major_changes:
        - Playbooks ``audit``, ``cluster``, ``verify`` and ``rollback``.
        - Roles ``detect``, ``plan``, ``kubelet``, ``coredns``, ``occm``, ``kubespray``, ``verify`` and ``apply``.
        - "``report.json`` and the journals on nodes and in the cluster are in format 1."
      minor_changes:
        - A repair keeps DNS answering while it restarts the kubelets of all DNS pods, or an API server. It may set
          ``publishNotReadyAddresses`` on the DNS Service for that time, and may wait up to ``noloop_reconnect_seconds``
          (120) before it replaces a serving DNS pod. Both use optional rights, which ``docs/state.md`` lists.
        - DNS pods that a restarted kubelet has yet to probe are not deleted together as unready.
        - A cloud controller's deadlock is an error, and is repaired, where the only initialised nodes are cordoned,
          down or tainted against CoreDNS.
        - A run that writes kubeadm patches says that ``kubeadm upgrade`` needs ``--patches``.
        - A manifest whose ``kind`` is missing or mistyped, or whose list has broken ``items``, is refused.
        - "``nameserver-limit`` names the upstreams that our own file has no room for. It and ``search-list`` also cover
          planned files."
    modules:
      - name: coredns_facts
        description: Read a Corefile's server blocks, forwards and upstreams.
        namespace: ""
      - name: dns_probe
        description: Ask DNS servers from a host, and tell how each one replied.
        namespace: ""
      - name: resolver_facts
        description: Read how a node and its kubelet resolve names.
        namespace: ""
    plugins:
      filter:
        - name: corefile_forwards
          description: List the forwards of a Corefile.
          namespace: null
        - name: parse_resolv_conf
          description: Read a resolv.conf as the kubelet does.
          namespace: null
        - name: set_corefile_forward
          description: Point one zone of a Corefile at other upstreams.
          namespace: null
        - name: usable_upstreams
          description: Keep the DNS servers that a pod can use as upstreams.
          namespace: null
