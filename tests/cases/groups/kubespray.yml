---
# What Kubespray will do with an inventory, and what it has left behind.

node-cache-address-lands-in-host-file:
  hosts:
    cp1: {is: [rocky, nm], dns_after_install: [169.254.25.10, 198.51.100.53]}
    w1: {is: [debian, plain], dns_after_install: [169.254.25.10, 198.51.100.53]}
  outcome: fixed
  finds: [{code: forward-loop, moment: installed, says: [169.254.25.10]}]
  node_cache: {example.com: [198.51.100.53]}
  coredns: {example.com: [198.51.100.53]}
  kubespray: {upstream_dns_servers: [198.51.100.53]}

settings-in-k8s-cluster-group-vars:
  story: As in Kubespray's sample, no file defines the group k8s_cluster, and one value needs Kubespray's role defaults.
  group_vars:
    k8s_cluster:
      kube_service_addresses: 172.30.0.0/16
      enable_nodelocaldns: false
      cluster_name: prod.local
      dns_domain: "{{ cluster_name }}"
      skydns_server: "{{ kube_service_subnets | ansible.utils.nthhost(3) }}"
  hosts:
    cp1: {is: [debian, plain], dns_after_install: [172.30.0.3, 198.51.100.53]}
  outcome: fixed
  finds: [{code: forward-loop, says: [172.30.0.3]}]
  coredns: {example.com: [198.51.100.53], kubernetes.default.svc.prod.local: cluster}

upstreams-already-named:
  vars: {upstream_dns_servers: [198.51.100.54, 198.51.100.53]}
  hosts:
    cp1: {is: [ubuntu, resolved], dns_after_install: [169.254.25.10, 198.51.100.53]}
  outcome: unchanged
  coredns: {example.com: [198.51.100.54, 198.51.100.53]}

host-dns-left-alone:
  vars: {resolvconf_mode: none}
  hosts:
    cp1: {is: [ubuntu, resolved]}
  outcome: unchanged
  pods: {cp1: [198.51.100.53]}

resolved-on-debian:
  story: Kubespray picks the file by distribution, so here it hands pods the stub.
  vars: {resolvconf_mode: none}
  hosts:
    cp1: {is: [debian, resolved]}
  outcome: fixed
  finds: [{code: forward-loop, moment: installed, says: [127.0.0.53]}]
  pods: {cp1: [198.51.100.53]}
  coredns: {example.com: [198.51.100.53]}

ubuntu-without-resolved:
  from: kubespray#11810
  vars: {resolvconf_mode: none}
  hosts:
    cp1: {is: [ubuntu, plain]}
  outcome: fixed
  finds: [{code: resolv-conf-unusable, moment: installed}]
  pods: {cp1: [198.51.100.53]}

sites-differ:
  story: upstream_dns_servers is one list for the whole cluster, so it can't serve here.
  hosts:
    cp1: {is: [ubuntu, resolved], dns_after_install: [169.254.25.10, 198.51.100.53]}
    w1: {is: [rocky, nm], dns: [203.0.113.53], dns_after_install: [169.254.25.10, 203.0.113.53]}
  outcome: fixed
  pods: {cp1: [198.51.100.53], w1: [203.0.113.53]}
  coredns: {example.com: {cp1: [198.51.100.53], w1: [203.0.113.53]}}
  kubespray: {upstream_dns_servers: null}

deployed-and-waiting-for-a-reboot:
  from: kubespray#9948
  hosts:
    cp1:
      is: [ubuntu, resolved, kubespray]
      dns: [169.254.25.10, 198.51.100.53]
      cluster_dns: 169.254.25.10
      resolv_conf: /run/systemd/resolve/resolv.conf
  outcome: fixed
  finds: [{code: forward-loop, moment: now, says: [169.254.25.10]}]
  node_cache: {example.com: [198.51.100.53]}
  coredns: {example.com: [198.51.100.53]}

left-over-from-a-reset:
  hosts:
    cp1: {is: [debian, plain], dns: [169.254.25.10, 198.51.100.53]}
  outcome: fixed
  coredns: {example.com: [198.51.100.53]}
  kubespray: {upstream_dns_servers: [198.51.100.53]}

operator-names-the-cluster-as-upstream:
  vars: {upstream_dns_servers: [10.233.0.3, 198.51.100.53]}
  hosts:
    cp1: {is: [debian, plain]}
  outcome: refused
  finds: [{code: forward-loop, says: [upstream_dns_servers, 10.233.0.3]}]

operator-sets-the-occm-policy:
  from: kubespray#10914
  vars:
    upstream_dns_servers: [198.51.100.53]
    cloud_provider: external
    external_cloud_provider: openstack
    external_openstack_auth_url: https://keystone.cloud.example:5000/v3
    external_openstack_password: SECRET-openstack-password
    external_openstack_cloud_controller_dns_policy: ClusterFirstWithHostNet
  hosts:
    cp1: {is: [rocky, nm]}
  outcome: refused
  finds: [{code: bootstrap-deadlock, says: [external_openstack_cloud_controller_dns_policy]}]

limit-leaves-a-node-out:
  story: One site's resolver must not become everybody's because the other site wasn't looked at.
  args: [--limit, w1]
  left_out: [cp1]
  hosts:
    cp1: {is: [ubuntu, resolved]}
    w1: {is: [rocky, nm], dns: [203.0.113.53], dns_after_install: [169.254.25.10, 203.0.113.53]}
  outcome: fixed
  finds: [{code: not-inspected, hosts: [cp1]}]
  untouched: [cp1]
  pods: {w1: [203.0.113.53]}
  kubespray: {upstream_dns_servers: null}
