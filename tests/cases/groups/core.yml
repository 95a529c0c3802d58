---
# The three things that the collection renders, each on its best-known failure.

occm-waits-for-coredns:
  story: OCCM asks cluster DNS for Keystone, and CoreDNS can't be scheduled until OCCM lifts the taint.
  vars: {noloop_installer: kubeadm, cloud_provider: external, external_cloud_provider: openstack}
  hosts:
    cp1: {is: [rocky, nm]}
  manifests:
    - {object: occm, dns_policy: ClusterFirstWithHostNet, auth_url: "https://keystone.cloud.example:5000/v3"}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [keystone.cloud.example, uninitialized, ClusterFirstWithHostNet]}]
  occm: Default

occm-already-on-node-dns:
  story: With hostNetwork, ClusterFirst falls back to the node's DNS, so nothing waits.
  vars: {noloop_installer: kubeadm, cloud_provider: external, external_cloud_provider: openstack}
  hosts:
    cp1: {is: [rocky, nm]}
  manifests:
    - {object: occm, dns_policy: ClusterFirst, auth_url: "https://keystone.cloud.example:5000/v3"}
  outcome: unchanged
  workloads: {}

mixed-distributions:
  story: kubeadm gave a Rocky worker the path that suits the Ubuntu node where it ran init.
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm], resolv_conf: /run/systemd/resolve/resolv.conf}
    w1: {is: [rocky, nm, kubeadm], resolv_conf: /run/systemd/resolve/resolv.conf}
  outcome: fixed
  finds: [{code: resolv-conf-unusable, hosts: [w1], moment: now, says: [/run/systemd/resolve/resolv.conf]}]
  untouched: [cp1]
  pods: {cp1: [198.51.100.53], w1: [198.51.100.53]}

mixed-distributions-before-init:
  story: The same two hosts before kubeadm has run.
  vars: {noloop_installer: kubeadm}
  hosts:
    cp1: {is: [ubuntu, resolved]}
    w1: {is: [rocky, nm]}
  outcome: fixed
  finds: [{code: resolv-conf-unusable, hosts: [w1], moment: installed}]
  configured: [w1]
  pods: {cp1: [198.51.100.53], w1: [198.51.100.53]}

kubespray-defaults:
  story: Kubespray's last play writes the cluster DNS address into the file that CoreDNS forwards to.
  vars: {enable_nodelocaldns: false}
  hosts:
    cp1: {is: [ubuntu, resolved], dns_after_install: [10.233.0.3, 198.51.100.53]}
  outcome: fixed
  finds: [{code: forward-loop, moment: installed, says: [10.233.0.3]}]
  coredns: {example.com: [198.51.100.53], kubernetes.default.svc.cluster.local: cluster}

forward-to-own-service:
  story: An operator tried to mend a loop by forwarding to the CoreDNS Service.
  vars: {enable_nodelocaldns: false}
  hosts:
    cp1:
      is: [ubuntu, resolved, kubespray]
      dns: [10.233.0.3, 198.51.100.53]
      resolv_conf: /run/systemd/resolve/resolv.conf
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            errors
            kubernetes cluster.local in-addr.arpa ip6.arpa {
              pods insecure
              fallthrough in-addr.arpa ip6.arpa
            }
            forward . 10.233.0.3 {
              prefer_udp
              max_concurrent 1000
            }
            cache 30
            loop
        }
  outcome: fixed
  finds: [{code: forward-loop, moment: now, says: [10.233.0.3]}]
  coredns: {example.com: [198.51.100.53]}
  corefile_keeps: [prefer_udp, max_concurrent 1000, cache 30]
