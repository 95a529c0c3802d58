---
# What depends on a release of Kubespray, OCCM or a DNS server, and the secondary node cache.

load-balancers-name-may-not-be-pinned:
  from: kubespray#12382
  vars: &balanced
    upstream_dns_servers: [198.51.100.53]
    loadbalancer_apiserver: {address: 192.0.2.100, port: 6443}
    apiserver_loadbalancer_domain_name: lb-apiserver.kubernetes.local
  hosts: &fresh
    cp1: {is: [debian, plain]}
  outcome: unchanged
  finds: [{code: bootstrap-deadlock, severity: warning, says: ["2.29"]}]

load-balancers-name-is-in-the-hosts-file:
  vars: *balanced
  hosts:
    cp1: {is: [debian, plain], files: {/etc/hosts: "192.0.2.100 lb-apiserver.kubernetes.local lb.infra.svc.cluster.local\n"}}
  outcome: unchanged
  lacks: [bootstrap-deadlock]

load-balancers-name-is-in-the-sites-dns:
  vars: {<<: *balanced, apiserver_loadbalancer_domain_name: api.corp.example}
  hosts: *fresh
  outcome: unchanged
  lacks: [bootstrap-deadlock]

node-shows-that-nothing-was-pinned:
  vars: &inside {<<: *balanced, apiserver_loadbalancer_domain_name: lb.infra.svc.cluster.local}
  hosts: &deployed
    cp1: {is: [debian, plain, kubespray]}
  outcome: refused
  finds: [{code: bootstrap-deadlock, severity: error, says: [lb.infra.svc.cluster.local]}]

no-release-pins-a-name-without-an-address:
  vars: {<<: *inside, loadbalancer_apiserver: {port: 6443}}
  hosts: *fresh
  outcome: refused
  finds: [{code: bootstrap-deadlock, severity: error}]

name-without-a-load-balancer-is-unused:
  vars: {<<: *inside, loadbalancer_apiserver: null}
  hosts: *deployed
  outcome: unchanged
  lacks: [bootstrap-deadlock]

both-caches-are-cured:
  live: true
  vars: {enable_nodelocaldns_secondary: true}
  hosts: &looping
    cp1: {is: [debian, plain, kubespray], dns: [169.254.25.10, 198.51.100.53]}
  manifests:
    - &coredns {object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . 198.51.100.53\n}\n"}
    - &cache
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: nodelocaldns, namespace: kube-system}
      data:
        Corefile: "cluster.local:53 {\n  bind 169.254.25.10\n  forward . 10.233.0.3\n}\n.:53 {\n  bind 169.254.25.10\n  forward . /etc/resolv.conf\n  prometheus :9253\n}\n"
        Corefile-second: &second "cluster.local:53 {\n  bind 169.254.25.10\n  forward . 10.233.0.3\n}\n.:53 {\n  bind 169.254.25.10\n  forward . /etc/resolv.conf\n  prometheus :9255\n}\n"
  outcome: fixed
  untouched: [cp1]
  outputs: {"changes/*nodelocaldns*": ["198.51.100.53\n      prometheus :9253", "198.51.100.53\n      prometheus :9255"]}

only-the-secondary-cache-loops:
  live: true
  vars: {enable_nodelocaldns_secondary: true, upstream_dns_servers: [198.51.100.53]}
  hosts: *looping
  manifests:
    - *coredns
    - <<: *cache
      data:
        Corefile: &pinned "cluster.local:53 {\n  bind 169.254.25.10\n  forward . 10.233.0.3\n}\n.:53 {\n  bind 169.254.25.10\n  forward . 198.51.100.53\n}\n"
        Corefile-second: *second
  outcome: fixed
  finds: [{code: forward-loop, moment: now, says: [node cache]}]

secondary-cache-has-no-rewrites:
  vars:
    enable_nodelocaldns_secondary: true
    upstream_dns_servers: [198.51.100.53]
    nodelocaldns_external_zones: [{zones: [a.example], nameservers: [10.233.0.3], rewrite: [name a.example a.b.svc.cluster.local]}]
  hosts: *fresh
  outcome: unchanged
  finds: [{code: setting-ignored, says: [rewrite, secondary]}]

healthy-secondary-cache:
  vars: {enable_nodelocaldns_secondary: true, upstream_dns_servers: [198.51.100.53]}
  hosts: *fresh
  outcome: unchanged
  verdict: clean

hand-pins-differ:
  hosts: *looping
  manifests:
    - {object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . 198.51.100.99\n}\n"}
    - {<<: *cache, data: {Corefile: *pinned}}
  outcome: fixed
  finds: [{code: lost-at-next-run, says: [198.51.100.53, nodelocaldns, 198.51.100.99]}]

hand-pin-only-reorders:
  vars: {enable_nodelocaldns: false}
  hosts:
    cp1: {is: [debian, plain, kubespray], dns: [10.233.0.3, 198.51.100.53, 198.51.100.54]}
  manifests:
    - {object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . 198.51.100.54 198.51.100.53 {\n    policy sequential\n  }\n}\n"}
  outcome: fixed
  kubespray:
    upstream_dns_servers: [198.51.100.54, 198.51.100.53]
    dns_upstream_forward_extra_opts: {policy: sequential}

sites-resolver-is-named-first:
  vars: {noloop_repair: upstreams-disagree}
  hosts: &mixed
    cp1: {is: [debian, plain], dns: [8.8.8.8, 10.20.0.53]}
  outcome: fixed
  lacks: [setting-ignored]
  kubespray: {upstream_dns_servers: [10.20.0.53, 8.8.8.8], dns_upstream_forward_extra_opts: {policy: sequential}}

operators-order-stands:
  vars: {noloop_repair: upstreams-disagree, upstream_dns_servers: [8.8.8.8, 10.20.0.53]}
  hosts: *mixed
  outcome: unchanged
  kubespray: {upstream_dns_servers: null, dns_upstream_forward_extra_opts: null}

air-gap-gives-an-old-cache-no-template:
  vars: {noloop_air_gapped: true, nodelocaldns_version: 1.15.10}
  hosts:
    cp1: {is: [debian, plain], dns: [], dns_after_install: [169.254.25.10]}
  outcome: fixed
  lacks: [corefile-broken]
  kubespray: {nodelocaldns_additional_configs: null}

pinned-cache-lacks-the-hosts-plugin:
  vars: {upstream_dns_servers: [198.51.100.53], nodelocaldns_version: 1.15.13, dns_etchosts: 192.0.2.7 a.example}
  hosts: *fresh
  outcome: refused
  finds: [{code: corefile-broken, says: [hosts]}]

stock-corefile-suits-an-old-coredns:
  hosts: &kubeadm
    cp1: {is: [debian, plain, kubeadm]}
  manifests: [{object: coredns-image, version: 1.6.7}]
  outcome: unchanged
  lacks: [corefile-broken]

pinning-keystone-is-no-cure:
  vars: &cloud {cloud_provider: external}
  hosts: &keystone
    cp1: {is: [debian, plain, kubeadm], files: {/etc/hosts: "203.0.113.5 keystone.cloud.example\n"}}
  manifests: [&occm {object: occm, dns_policy: ClusterFirstWithHostNet, auth_url: "https://keystone.cloud.example:5000/v3"}]
  outcome: unchanged
  finds: [{code: bootstrap-deadlock, says: [Pinning keystone.cloud.example, no fix, catalog]}]

tainted-nodes-show-that-the-pin-fails:
  hosts: *keystone
  manifests:
    - *occm
    - {apiVersion: v1, kind: Node, metadata: {name: cp1}, spec: {taints: [{key: node.cloudprovider.kubernetes.io/uninitialized, value: "true"}]}}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, severity: error, says: [/etc/hosts, hostAliases, catalog]}]
  workloads: {kube-system/openstack-cloud-controller-manager: {dns_policy: Default}}

keystone-inside-the-cluster-has-a-catalog-too:
  vars: *cloud
  hosts: *kubeadm
  manifests:
    - {object: occm, dns_policy: Default, auth_url: "https://keystone.openstack.svc.cluster.local:5000/v3"}
    - {object: service, name: keystone, namespace: openstack, cluster_ip: 10.96.0.50}
  outcome: fixed
  finds: [{code: needs-cluster-dns, severity: warning, says: [no fix, catalog]}]
