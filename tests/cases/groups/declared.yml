# What the operator declares, where that takes a real inventory. tests/cases/test_convergence.py has the rest.

own-value-after-the-export:
  story: The export's group beats `all`, so Kubespray alone would go on using the old servers.
  group_vars: {all: {enable_nodelocaldns: false, upstream_dns_servers: [203.0.113.77]}}
  files:
    inventory/group_vars/kube_node/zz-noloop.yml: |
      # Written by noloop.dns. See noloop.yml at the top of this inventory.
      upstream_dns_servers: [198.51.100.53]
      noloop_exported_upstream_dns_servers: [198.51.100.53]
  hosts:
    cp1: {is: [debian, plain]}
  steps:
    - {play: audit, passes: false, finds: [{code: upstream-drift, severity: error, says: [203.0.113.77, exported]}]}
    - sh: grep -q 203.0.113.77 out/Corefile && ! grep -rq 198.51.100.53 out/inventory

nodes-with-upstreams-of-their-own:
  story: No one forward suits both, so each kubelet's file gets its node's servers.
  hosts:
    cp1: {is: [debian, plain, kubeadm], vars: {upstream_dns_servers: [198.51.100.53]}}
    w1: {is: [debian, plain, kubeadm], vars: {upstream_dns_servers: [203.0.113.53]}}
  steps:
    - {play: cluster, passes: true, keeps: [hosts/cp1], finds: [{code: config-drift, hosts: [w1]}]}
    - sh: grep -q 203.0.113.53 hosts/w1/etc/kubernetes/noloop-resolv.conf
    - {play: audit, passes: true, lacks: [config-drift]}
