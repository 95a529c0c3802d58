# Faults that leave no loop and no deadlock, each beside a healthy cluster that looks like it.

kubelet-has-no-cluster-dns:
  story: The kubelet falls back to dnsPolicy Default for every pod.
  hosts:
    cp1: &healthy {is: [debian, plain, kubeadm]}
    w1:
      is: [debian, plain, kubeadm]
      files: {/var/lib/kubelet/config.yaml: "kind: KubeletConfiguration\nclusterDomain: cluster.local\n"}
  outcome: unchanged
  finds: [{code: not-inspected, hosts: [w1], says: [MissingClusterDNS, 10.96.0.10], at_most: 1}]
  explain: [{name: kubernetes.default.svc.cluster.local, end: [service, upstream]}]

kubelet-has-no-cluster-domain:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files: {/var/lib/kubelet/config.yaml: "kind: KubeletConfiguration\nclusterDNS: [10.96.0.10]\n"}
  outcome: unchanged
  finds: [{code: not-inspected, says: [no clusterDomain], at_most: 1}]
  explain:
    - {name: kubernetes.default, end: upstream}
    - {name: kubernetes.default.svc.cluster.local, end: service}
  lacks: [corefile-broken]

kubelet-has-both-as-flags:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files:
        /var/lib/kubelet/config.yaml: "kind: KubeletConfiguration\nresolvConf: /etc/resolv.conf\n"
        /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--cluster-dns=10.96.0.10 --cluster-domain=cluster.local\n"
  outcome: unchanged
  lacks: [cluster-dns-mismatch]

cluster-dns-is-a-public-resolver:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files: {/etc/default/kubelet: "KUBELET_EXTRA_ARGS=--cluster-dns=8.8.8.8\n"}
  outcome: refused
  finds: [{code: cluster-dns-mismatch, says: [8.8.8.8, public], at_most: 1}]

public-resolver-follows-cluster-dns:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files: {/etc/default/kubelet: "KUBELET_EXTRA_ARGS=--cluster-dns=10.96.0.10,8.8.8.8\n"}
  outcome: unchanged
  finds: [{code: cluster-dns-mismatch, severity: warning, says: [8.8.8.8]}]

another-service-has-the-dns-address:
  hosts: &one {cp1: *healthy}
  manifests:
    - {object: service, name: db, namespace: shop, cluster_ip: 10.96.0.10}
    - {object: service, name: kube-dns, namespace: kube-system, cluster_ip: 10.96.0.53}
  outcome: refused
  finds: [{code: cluster-dns-mismatch, says: [shop/db, 10.96.0.53], at_most: 1}]

service-misses-the-corefiles-port:
  hosts: *one
  manifests:
    - &high {object: coredns, corefile: ".:1053 {\n    kubernetes cluster.local\n    forward . /etc/resolv.conf\n}\n"}
    - apiVersion: v1
      kind: Service
      metadata: {name: kube-dns, namespace: kube-system}
      spec: {clusterIP: 10.96.0.10, ports: [{port: 53, targetPort: 53, protocol: UDP}, {port: 53, targetPort: 53}]}
  outcome: refused
  finds: [{code: corefile-broken, says: [targetPort, 1053], at_most: 1}]

service-without-a-target-port-aims-at-its-own:
  hosts: *one
  manifests:
    - *high
    - apiVersion: v1
      kind: Service
      metadata: {name: kube-dns, namespace: kube-system}
      spec: {clusterIP: 10.96.0.10, ports: [{port: 53, protocol: UDP}, {port: 53}]}
  outcome: refused
  finds: [{code: corefile-broken, says: [targetPort, 1053], at_most: 1}]

service-has-the-corefiles-port:
  hosts: *one
  manifests:
    - *high
    - apiVersion: v1
      kind: Service
      metadata: {name: kube-dns, namespace: kube-system}
      spec: {clusterIP: 10.96.0.10, ports: [{port: 53, targetPort: 1053, protocol: UDP}, {port: 9153, targetPort: 9153}]}
  outcome: unchanged
  verdict: clean

server-binds-loopback:
  hosts: *one
  manifests:
    - {object: coredns, corefile: ".:53 {\n    bind 127.0.0.1\n    kubernetes cluster.local\n    forward . /etc/resolv.conf\n}\n"}
  outcome: refused
  finds: [{code: corefile-broken, says: ["`bind`"], at_most: 1}]

old-plugin-and-no-image:
  hosts: *one
  manifests:
    - {object: coredns, corefile: ".:53 {\n    kubernetes cluster.local\n    proxy . /etc/resolv.conf\n}\n"}
  outcome: unchanged
  verdict: incomplete
  finds: [{code: not-inspected, says: [proxy, Deployment]}]

rewrite-takes-every-name:
  hosts: *one
  manifests:
    - object: coredns
      corefile: ".:53 {\n    rewrite name regex (.*) www.example.org\n    kubernetes cluster.local\n    forward . /etc/resolv.conf\n}\n"
  outcome: refused
  finds: [{code: corefile-broken, says: [rewrite on line 2]}]

fallthrough-names-the-hosts-own-zone:
  hosts: *one
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            hosts {
                192.0.2.80 nas.lab.example
                fallthrough lab.example
            }
            kubernetes cluster.local
            forward . /etc/resolv.conf
        }
  outcome: refused
  finds: [{code: corefile-broken, says: [Take the zones off], at_most: 1}]

cluster-domain-from-the-environment:
  hosts: *one
  manifests:
    - {object: coredns, corefile: ".:53 {\n    kubernetes {$DOMAIN}\n    forward . /etc/resolv.conf\n}\n"}
    - {object: coredns-image, version: 1.11.3}
  outcome: unchanged
  lacks: [domain-shadowed]

zone-mixes-site-and-public:
  hosts: *one
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            kubernetes cluster.local
            forward . /etc/resolv.conf
        }
        lab.example:53 {
            forward . 10.20.0.53 8.8.8.8
        }
  outcome: unchanged
  finds: [{code: upstreams-disagree, says: [line 6]}]

both-servers-mix-the-same-resolvers:
  vars: {upstream_dns_servers: [10.20.0.53, 8.8.8.8]}
  hosts:
    cp1: {is: [debian, plain, kubespray], dns: [10.20.0.53, 8.8.8.8]}
  outcome: unchanged
  finds: [{code: upstreams-disagree, says: [node cache], at_most: 1}]

image-from-a-services-name:
  hosts: *one
  manifests:
    - &app
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: app, namespace: shop}
      spec:
        template:
          spec:
            dnsConfig: {options: [{name: ndots, value: "1"}]}
            containers: [{name: app, image: "registry.infra.svc.cluster.local:5000/app:1"}]
  outcome: unchanged
  finds: [{code: needs-cluster-dns, severity: warning, says: [shop/app, registry.infra.svc.cluster.local]}]

image-from-a-pinned-services-name:
  hosts:
    cp1: {is: [debian, plain, kubeadm], files: {/etc/hosts: "10.96.4.4 registry.infra.svc.cluster.local\n"}}
  manifests: [*app]
  outcome: unchanged
  lacks: [needs-cluster-dns]

expected-service-with-a-low-ndots:
  story: The name goes outside first, and the search list finds the Service after that. musl stops before.
  vars: {noloop_expect: [{name: db.shop, from: shop/app}]}
  hosts: *one
  manifests: [*app, {object: service, name: db, namespace: shop, cluster_ip: 10.96.4.5}]
  outcome: unchanged
  finds: [{code: name-unresolved, severity: warning, says: [musl, ndots], at_most: 1}]

dns-service-selects-no-pod:
  hosts: *one
  manifests:
    - &labelled
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: coredns, namespace: kube-system}
      spec:
        template:
          metadata: {labels: {k8s-app: coredns, tier: dns}}
          spec: {dnsPolicy: Default, containers: [{name: coredns, image: "registry.k8s.io/coredns/coredns:v1.12.1"}]}
    - &service
      apiVersion: v1
      kind: Service
      metadata: {name: kube-dns, namespace: kube-system}
      spec: {clusterIP: 10.96.0.10, selector: {k8s-app: kube-dns}, ports: [{port: 53, protocol: UDP}]}
  outcome: refused
  finds: [{code: cluster-dns-mismatch, says: [k8s-app=kube-dns], at_most: 1}]

dns-service-selects-by-one-label:
  hosts: *one
  manifests:
    - *labelled
    - {<<: *service, spec: {clusterIP: 10.96.0.10, selector: {tier: dns}, ports: [{port: 53, protocol: UDP}]}}
  outcome: unchanged

dns-service-has-no-udp:
  hosts: *one
  manifests:
    - {<<: *service, spec: {clusterIP: 10.96.0.10, ports: [{port: 53, protocol: TCP}]}}
  outcome: refused
  finds: [{code: cluster-dns-mismatch, says: [UDP]}]

k3s-kubelet-has-its-own-domain:
  hosts:
    cp1:
      is: [debian, plain, k3s]
      files: {/etc/rancher/k3s/config.yaml: "kubelet-arg:\n  - cluster-domain=k8s.test\n"}
  manifests:
    - &stock {object: coredns, corefile: ".:53 {\n    kubernetes cluster.local\n    forward . /etc/resolv.conf\n}\n"}
  outcome: refused
  finds: [{code: cluster-dns-mismatch, says: [k8s.test]}]

kubernetes-has-no-zone:
  hosts: *one
  manifests:
    - {object: coredns, corefile: ".:53 {\n    kubernetes\n    forward . /etc/resolv.conf\n}\n"}
    - {object: coredns-image, version: 1.11.3}
  outcome: refused
  finds: [{code: corefile-broken, at_most: 1}]
  lacks: [domain-shadowed]

node-cache-names-another-address-for-each-zone:
  vars: {kube_service_addresses: 10.96.0.0/12}
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files: {/etc/default/kubelet: "KUBELET_EXTRA_ARGS=--cluster-dns=169.254.20.10\n"}
  manifests:
    - *stock
    - *service
    - object: node-cache
      corefile: |
        cluster.local:53 {
            bind 169.254.20.10
            forward . 10.96.0.3
        }
        in-addr.arpa:53 {
            bind 169.254.20.10
            forward . 10.96.0.3
        }
        .:53 {
            bind 169.254.20.10
            forward . /etc/resolv.conf
        }
  outcome: refused
  finds: [{code: upstream-unreachable, says: [line 3, line 7, 10.96.0.10], at_most: 1}]
  lacks: [corefile-broken]

comma-between-upstreams:
  hosts: *one
  manifests:
    - {object: coredns, corefile: ".:53 {\n    kubernetes cluster.local\n    forward . 10.0.0.1,10.0.0.2\n}\n"}
    - {object: coredns-image, version: 1.11.3}
  outcome: refused
  finds: [{code: corefile-broken, says: [spaces]}]
  lacks: [not-inspected]

cluster-dns-is-loopback:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files: {/etc/default/kubelet: "KUBELET_EXTRA_ARGS=--cluster-dns=127.0.0.53\n"}
  manifests: [*stock]
  outcome: refused
  finds: [{code: cluster-dns-mismatch, says: [127.0.0.53, loopback], at_most: 1}]

k3s-derives-another-address:
  hosts: &k3s
    cp1: {is: [debian, plain, k3s]}
  manifests: [*stock, {object: service, name: kube-dns, namespace: kube-system, cluster_ip: 10.43.0.53}]
  outcome: unchanged
  finds: [{code: cluster-dns-mismatch, says: [10.43.0.10, 10.43.0.53]}]

custom-key-that-no-import-fits:
  hosts: *k3s
  manifests:
    - &imports
      object: coredns
      corefile: ".:53 {\n    kubernetes cluster.local\n    forward . /etc/resolv.conf\n}\nimport /etc/coredns/custom/*.server\n"
    - &custom
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: coredns-custom, namespace: kube-system}
      data: {lab.conf: "lab.example {\n    forward . 203.0.113.53\n}\n"}
  outcome: unchanged
  finds: [{code: setting-ignored, says: [lab.conf, "*.server"]}]

custom-key-is-a-plugins-file:
  hosts: *k3s
  manifests:
    - *imports
    - {object: service, name: kube-dns, namespace: kube-system, cluster_ip: 10.43.0.10}
    - <<: *custom
      data:
        lab.server: "lab.example {\n    hosts /etc/coredns/custom/lab.hosts\n}\n"
        lab.hosts: "192.0.2.80 nas.lab.example\n"
  outcome: unchanged
  lacks: [setting-ignored, cluster-dns-mismatch]

kubespray-rewrite-behind-the-cache:
  vars: {upstream_dns_servers: [198.51.100.53], coredns_rewrite_block: rewrite name a.example b.example}
  hosts:
    cp1: {is: [debian, plain]}
  outcome: unchanged
  finds: [{code: setting-ignored, says: [a.example, nodelocaldns_external_zones]}]
