---
# What a Corefile does with a name, and how it is edited.

reverse-zone-falls-through:
  story: CoreDNS passes on the reverse names that it doesn't know, and the node sends them back.
  hosts:
    cp1: &reverse
      is: [debian, dnsmasq, kubeadm]
      dns: [/10.in-addr.arpa/10.96.0.10, 198.51.100.53]
      files: {/etc/resolv.conf: "nameserver 192.0.2.11\n"}
  outcome: fixed
  finds: [{code: forward-loop, says: [10.in-addr.arpa]}]
  coredns: {example.com: [198.51.100.53]}

except-keeps-the-zone-in:
  hosts: {cp1: *reverse}
  manifests:
    - object: coredns
      corefile: ".:53 {\n  kubernetes cluster.local\n  forward . /etc/resolv.conf {\n    except in-addr.arpa\n  }\n}\n"
  outcome: unchanged

hosts-without-fallthrough-keeps-the-zone-in:
  hosts:
    cp1: &lab-zone
      is: [debian, dnsmasq, kubeadm]
      dns: [/lab.example/10.96.0.10, 198.51.100.53]
      files: {/etc/resolv.conf: "nameserver 192.0.2.11\n"}
  manifests:
    - object: coredns
      corefile: ".:53 {\n  hosts /x lab.example {\n    192.0.2.5 a.lab.example\n  }\n  forward . /etc/resolv.conf\n  kubernetes cluster.local\n}\n"
  outcome: unchanged

rewrite-takes-the-zone-into-the-cluster:
  hosts: {cp1: *lab-zone}
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            rewrite name suffix lab.example svc.cluster.local
            kubernetes cluster.local
            forward . /etc/resolv.conf
        }
  outcome: unchanged

one-host-entry-leaves-the-rest-of-the-zone-looping:
  hosts: {cp1: *lab-zone}
  manifests:
    - object: coredns
      corefile: ".:53 {\n  hosts {\n    192.0.2.5 a.lab.example\n    fallthrough\n  }\n  forward . /etc/resolv.conf\n  kubernetes cluster.local\n}\n"
  outcome: fixed
  pods: {cp1: [198.51.100.53]}

forward-in-a-snippet:
  hosts: &plain
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - object: coredns
      corefile: "(out) {\n  forward . [::ffff:127.0.0.1]:53\n}\n.:53 {\n  kubernetes cluster.local\n  import out\n}\n"
  outcome: fixed
  coredns: {example.com: [198.51.100.53]}
  corefile_keeps: [import out, policy random]

second-port-leads-back:
  hosts: *plain
  manifests:
    - object: coredns
      corefile: ".:53 {\n  forward . 127.0.0.1:5301\n}\n.:5301 {\n  forward . 0.0.0.0\n}\ncluster.local {\n  kubernetes\n}\n"
  outcome: fixed
  finds: [{code: forward-loop, says: ["127.0.0.1:5301", 0.0.0.0]}]

second-port-for-tls:
  hosts: *plain
  manifests:
    - object: coredns
      corefile: ".:53 {\n  forward . 127.0.0.1:5301\n  kubernetes cluster.local\n}\n.:5301 {\n  forward . tls://203.0.113.9\n}\n"
  outcome: unchanged

sites-differ-so-the-forward-reads-each-file:
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm]}
    w1: {is: [debian, plain, kubeadm], dns: [203.0.113.53]}
  manifests: [{object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . 10.96.0.10\n}\n"}]
  outcome: fixed
  untouched: [w1]
  coredns: {example.com: {cp1: [198.51.100.53], w1: [203.0.113.53]}}

two-node-resolvers-ask-each-other:
  hosts:
    cp1: {is: [debian, dnsmasq, kubeadm], dns: [192.0.2.12], files: {/etc/resolv.conf: "nameserver 192.0.2.11\n"}}
    w1:
      is: [debian, dnsmasq, kubeadm]
      dns: [192.0.2.11, 198.51.100.53]
      files: {/etc/resolv.conf: "nameserver 198.51.100.53\n"}
  outcome: fixed
  finds: [{code: forward-loop, hosts: [cp1], says: [192.0.2.11, 192.0.2.12]}]
  untouched: [w1]
  pods: {cp1: [198.51.100.53]}

zone-goes-to-a-known-service:
  hosts: *plain
  manifests:
    - &consul {object: coredns, corefile: "consul {\n  forward . 10.96.5.5\n}\n. {\n  forward . /etc/resolv.conf\n  kubernetes cluster.local\n}\n"}
    - {object: service, name: consul-dns, namespace: consul, cluster_ip: 10.96.5.5}
  outcome: unchanged

zone-goes-to-an-unknown-service:
  story: Sending the zone to the default upstreams would break it, so the plan doesn't guess.
  hosts: *plain
  manifests: [*consul]
  outcome: refused
  finds: [{code: upstream-unreachable, says: [10.96.5.5, noloop_manifests]}]

coredns-pod-on-cluster-dns:
  hosts: *plain
  manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: coredns, namespace: kube-system}
      spec:
        selector: {matchLabels: {k8s-app: kube-dns}}
        template: {spec: {containers: [{name: coredns, image: "coredns/coredns:1.11.3"}]}}
  outcome: fixed
  finds: [{code: forward-loop, says: [ClusterFirst]}]
  untouched: [cp1]
  workloads: {kube-system/coredns: {dns_policy: Default}}

stock-node-cache-with-placeholders:
  hosts: *plain
  manifests:
    - object: node-cache
      corefile: |
        cluster.local:53 {
            bind 169.254.20.10 10.96.0.10
            forward . __PILLAR__CLUSTER__DNS__
        }
        .:53 {
            bind 169.254.20.10 10.96.0.10
            forward . __PILLAR__UPSTREAM__SERVERS__
        }
  outcome: unchanged

node-cache-sends-all-to-coredns:
  hosts: *plain
  manifests: [{object: node-cache, corefile: ".:53 {\n  bind 169.254.20.10\n  forward . 10.96.0.10\n}\n"}]
  outcome: unchanged

pinned-forward-follows-the-resolver:
  hosts: *plain
  manifests:
    - object: coredns
      corefile: ".:53 {\n  # noloop.dns pinned: 203.0.113.1\n  forward . 203.0.113.1\n  kubernetes cluster.local\n}\n"
  outcome: fixed
  finds: [{code: upstream-drift, says: [203.0.113.1]}]
  coredns: {example.com: [198.51.100.53]}
  corefile_keeps: ["# noloop.dns pinned: 198.51.100.53\n"]

edited-pin-is-the-operators:
  hosts: *plain
  manifests:
    - object: coredns
      corefile: ".:53 {\n  # noloop.dns pinned: 203.0.113.1\n  forward . 203.0.113.2\n  kubernetes cluster.local\n}\n"
  outcome: unchanged

inventory-names-what-the-nodes-have:
  vars: {upstream_dns_servers: [198.51.100.53]}
  hosts: *plain
  manifests: [&stock {object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . /etc/resolv.conf\n}\n"}]
  outcome: unchanged

inventory-adds-a-zone:
  vars: {coredns_external_zones: [{zones: [vpn.example], nameservers: [203.0.113.9]}]}
  hosts:
    cp1: {is: [debian, dnsmasq, kubeadm], dns: [/vpn.example/203.0.113.9, 198.51.100.53]}
  manifests: [*stock]
  outcome: fixed
  coredns: {a.vpn.example: [203.0.113.9], example.com: [198.51.100.53]}

inventory-names-loopback:
  vars: {upstream_dns_servers: [127.0.0.53]}
  hosts: *plain
  outcome: refused
  finds: [{code: forward-loop, says: [upstream_dns_servers, 127.0.0.53]}]

air-gap-with-a-node-cache:
  vars: {noloop_air_gapped: true, enable_nodelocaldns: true}
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: []}
  outcome: fixed
  untouched: [cp1]
  coredns: {example.com: none, a.b.svc.cluster.local: cluster}
  node_cache: {example.com: none}
  corefile_keeps: [rcode NXDOMAIN]

helm-owns-the-live-corefile:
  live: true
  hosts: *plain
  manifests:
    - &helms
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: coredns, namespace: kube-system, annotations: {meta.helm.sh/release-name: dns}}
      data: {Corefile: ".:53 {\n  forward . 10.96.0.10\n  kubernetes cluster.local\n}\n"}
  outcome: refused
  finds: [{code: change-blocked, says: [Helm release kube-system/dns, noloop_patch_owned]}]

helms-corefile-is-patched-when-asked:
  live: true
  vars: {noloop_patch_owned: true}
  hosts: *plain
  manifests: [*helms]
  outcome: fixed

limit-keeps-a-real-corefile:
  args: [--limit, cp1]
  left_out: [w1]
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
    w1: {is: [debian, plain, kubeadm], dns: [203.0.113.53]}
  manifests: [*helms]
  outcome: refused
  finds: [{code: change-blocked, says: [all nodes]}]

unshadow-keeps-the-main-block:
  vars: {dns_domain: k8s.example, noloop_unshadow: true, apiserver_loadbalancer_domain_name: LB.k8s.example.}
  hosts:
    cp1: {is: [debian, plain, kubeadm], cluster_domain: k8s.example}
  manifests:
    - {object: coredns, corefile: ".:53 {\n  kubernetes k8s.example in-addr.arpa\n  forward . 198.51.100.53\n}\n"}
    - {apiVersion: v1, kind: Service, metadata: {name: lb, namespace: a}, spec: {externalName: lb.k8s.example}}
  outcome: fixed
  finds: [{code: unshadow-limit, says: [ExternalName, wildcard]}]
  corefile_keeps: [".:53 {\n  kubernetes k8s.example in-addr.arpa\n  forward . 198.51.100.53\n}\n"]
  coredns: {lb.k8s.example: [198.51.100.53], dns-version.k8s.example: cluster, 1-2-3-4.a.pod.k8s.example: cluster}

service-names-in-a-certificate-are-not-shadowed:
  vars: {supplementary_addresses_in_ssl_keys: [kubernetes.default.svc.cluster.local, 192.0.2.1]}
  hosts: *plain
  outcome: unchanged
