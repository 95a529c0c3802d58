# Findings that the operator accepts or wants cured, and search domains to drop.

accept-one-workloads-deadlock:
  story: Accepting the CNI's must not accept the cloud controller's, though its cycle passes the same taint.
  vars: {noloop_accept: [{code: bootstrap-deadlock, subject: kube-system/calico-node}]}
  hosts: &healthy
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - &occm {object: occm, auth_url: "https://keystone.corp.example:5000/v3", dns_policy: ClusterFirstWithHostNet}
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: calico-node, namespace: kube-system}
      spec:
        template:
          spec:
            hostNetwork: true
            dnsPolicy: ClusterFirstWithHostNet
            containers: [{name: calico-node, env: [{name: KUBERNETES_SERVICE_HOST, value: api.corp.example}]}]
  outcome: fixed
  finds: [{code: bootstrap-deadlock, severity: warning, says: [calico-node]}]
  lacks: [setting-ignored]
  workloads: {kube-system/openstack-cloud-controller-manager: {dns_policy: Default}}

acceptance-that-fits-nothing:
  vars: {noloop_accept: [forward-loop-0123456789, {subject: kube-system/cilium}]}
  hosts: *healthy
  outcome: unchanged
  finds: [{code: setting-ignored, says: [forward-loop-0123456789, kube-system/cilium]}]

id-of-no-code:
  vars: {noloop_accept: [forward-lop-0123456789]}
  hosts: *healthy
  outcome: refused
  finds: [{code: invalid-input, says: [noloop_accept, forward-loop]}]

hidden-deadlock-is-cured-on-request:
  vars: {noloop_repair: [{subject: openstack-cloud-controller-manager}]}
  hosts: *healthy
  manifests: [{apiVersion: v1, kind: Node, metadata: {name: cp1}}, *occm]
  outcome: unchanged
  lacks: [setting-ignored]
  workloads: {kube-system/openstack-cloud-controller-manager: {dns_policy: Default}}

sites-resolver-is-asked-first:
  vars: {noloop_repair: upstreams-disagree}
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [10.20.0.53, 8.8.8.8]}
  outcome: unchanged
  lacks: [setting-ignored]
  corefile_keeps: [forward . /etc/resolv.conf, policy sequential]

sites-resolver-is-moved-to-the-front:
  vars: {noloop_repair: upstreams-disagree}
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [8.8.8.8, 10.20.0.53]}
  outcome: unchanged
  corefile_keeps: ["# noloop.dns pinned: 10.20.0.53 8.8.8.8", forward . 10.20.0.53 8.8.8.8, policy sequential]

order-in-the-inventory-stands:
  vars: {noloop_repair: upstreams-disagree, upstream_dns_servers: [8.8.8.8, 10.20.0.53]}
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [8.8.8.8, 10.20.0.53]}
  outcome: unchanged
  finds: [{code: setting-ignored, says: [noloop_repair, no safe fix]}]

search-domain-is-dropped-where-it-is:
  vars: {noloop_drop_search: Tailnet.example.}
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
    w1: {is: [ubuntu, resolved, kubeadm], search: tailnet.example corp.example, resolv_conf: /run/systemd/resolve/resolv.conf}
  steps:
    - {play: cluster, passes: true, keeps: [hosts/cp1], finds: [{code: search-list, hosts: [w1]}]}
    - sh: grep -qx 'search corp.example' hosts/w1/etc/kubernetes/noloop-resolv.conf
    - {play: cluster, passes: true, keeps: [hosts], lacks: [search-list]}

search-domain-is-dropped-under-kubespray:
  vars: {noloop_drop_search: [tailnet.example], searchdomains: [tailnet.example, lab.example]}
  hosts:
    cp1: {is: [debian, plain]}
  outcome: fixed
  search: {cp1: [corp.example, lab.example]}

search-domain-is-dropped-on-the-node-that-asks:
  hosts:
    cp1: {is: [debian, plain, kubeadm], search: vpn.example corp.example}
    w1: {is: [debian, plain, kubeadm], search: VPN.example. corp.example, vars: {noloop_drop_search: "lab.example, vpn.example"}}
  steps:
    - {play: cluster, passes: true, keeps: [hosts/cp1], finds: [{code: search-list, hosts: [w1]}]}
    - sh: grep -qx 'search corp.example' hosts/w1/etc/kubernetes/noloop-resolv.conf
    - {play: cluster, passes: true, keeps: [hosts], lacks: [search-list]}
    - {play: rollback, passes: true}
    - sh: test ! -e hosts/w1/etc/kubernetes/noloop-resolv.conf

acceptance-in-a-workers-variables-is-read:
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
    w1: {is: [debian, plain, kubeadm], vars: {noloop_accept: [split-dns]}}
  outcome: unchanged
  finds: [{code: setting-ignored, says: [noloop_accept has split-dns]}]

dropping-search-domains-is-no-switch:
  vars: {noloop_drop_search: true}
  hosts: *healthy
  outcome: refused
  finds: [{code: invalid-input, says: [noloop_drop_search]}]
