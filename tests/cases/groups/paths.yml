# Other members of the kinds of fault in names.yml, and healthy clusters that look like them.

template-with-a-pattern-and-no-fallthrough:
  story: A name that no pattern fits gets SERVFAIL, Services too.
  hosts: &healthy
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            template IN A {
                match ^.*[.]apps[.]example[.]$
                answer "{{ .Name }} 60 IN A 192.0.2.80"
            }
            hosts {
                192.0.2.81 nas.example
            }
            kubernetes cluster.local in-addr.arpa ip6.arpa
            forward . /etc/resolv.conf
        }
  outcome: fixed
  finds: [{code: corefile-broken, says: [template, line 2, fallthrough], at_most: 1}]
  coredns: {example.com: [198.51.100.53], kubernetes.default.svc.cluster.local: cluster}

template-answers-every-name:
  hosts: *healthy
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            template IN A {
                answer "{{ .Name }} 60 IN A 192.0.2.80"
            }
            kubernetes cluster.local in-addr.arpa ip6.arpa
            forward . /etc/resolv.conf
        }
  outcome: refused
  finds: [{code: corefile-broken, says: [template, line 2], at_most: 1}]

template-only-hides-ipv6:
  hosts: *healthy
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            template ANY AAAA {
                rcode NOERROR
            }
            kubernetes cluster.local in-addr.arpa ip6.arpa
            forward . /etc/resolv.conf
        }
  outcome: unchanged
  verdict: clean

loop-for-the-types-that-a-template-lets-through:
  hosts: *healthy
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            kubernetes cluster.local in-addr.arpa ip6.arpa
            forward . /etc/resolv.conf
        }
        lab.example:53 {
            template IN A {
                answer "{{ .Name }} 60 IN A 192.0.2.80"
            }
            forward . 10.96.0.10
        }
  outcome: fixed
  finds: [{code: forward-loop, says: [lab.example]}]

kubernetes-takes-every-zone:
  hosts: *healthy
  manifests:
    - {object: coredns, corefile: ".:53 {\n    kubernetes\n    forward . /etc/resolv.conf\n}\n"}
  outcome: refused
  finds: [{code: corefile-broken, says: [kubernetes, line 2]}]

no-kubernetes-plugin:
  hosts: *healthy
  manifests:
    - {object: coredns, corefile: ".:53 {\n    forward . /etc/resolv.conf\n}\n"}
  outcome: refused
  finds: [{code: corefile-broken, says: [kubernetes cluster.local]}]

hosts-twice:
  hosts: *healthy
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            hosts /a {
                fallthrough
            }
            hosts /b {
                fallthrough
            }
            kubernetes cluster.local
            forward . /etc/resolv.conf
        }
  outcome: refused
  finds: [{code: corefile-broken, says: [line 5, line 2], at_most: 1}]

proxy-becomes-forward:
  hosts: *healthy
  manifests:
    - {object: coredns, corefile: ".:53 {\n    kubernetes cluster.local\n    proxy . /etc/resolv.conf # old\n}\n"}
    - {object: coredns-image, version: 1.11.3}
  outcome: fixed
  corefile_keeps: ["forward . /etc/resolv.conf # old"]

acl-keeps-strangers-out:
  hosts: *healthy
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            acl {
                allow net 10.0.0.0/8
                block
            }
            kubernetes cluster.local
            forward . /etc/resolv.conf
        }
  outcome: unchanged

acl-keeps-the-pods-out:
  vars: {kube_pods_subnet: 172.16.0.0/16}
  hosts: *healthy
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            acl {
                allow net 10.0.0.0/8
                block
            }
            kubernetes cluster.local
            forward . /etc/resolv.conf
        }
  outcome: refused
  finds: [{code: corefile-broken, says: [acl]}]

back-end-for-every-name-is-not-proven:
  hosts: *healthy
  manifests:
    - {object: coredns, corefile: ".:53 {\n    kubernetes cluster.local\n    etcd\n    forward . /etc/resolv.conf\n}\n"}
  outcome: unchanged
  verdict: incomplete
  finds: [{code: not-inspected, says: [etcd, line 3]}]

node-cache-knows-another-domain:
  hosts:
    cp1: {is: [debian, plain, kubespray], cluster_dns: 169.254.25.10}
  vars: {upstream_dns_servers: [198.51.100.53]}
  manifests:
    - object: node-cache
      corefile: |
        k8s.test:53 {
            bind 169.254.25.10
            forward . 10.233.0.3
        }
        .:53 {
            bind 169.254.25.10
            forward . 198.51.100.53
        }
  steps:
    - {play: audit, finds: [{code: corefile-broken, moment: now, says: [cluster.local, 10.233.0.3]}]}

one-node-has-another-domain:
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
    w1: {is: [debian, plain, kubeadm], cluster_domain: k8s.test}
  outcome: refused
  finds: [{code: cluster-dns-mismatch, hosts: [w1], says: [k8s.test]}]

kubesprays-run-corrects-the-kubelet:
  story: A refusal would keep the very run from starting that brings the cure.
  vars: {enable_nodelocaldns: false, upstream_dns_servers: [198.51.100.53]}
  hosts:
    cp1: {is: [debian, plain, kubespray], cluster_dns: 10.233.0.10}
  manifests:
    - {object: service, name: coredns, namespace: kube-system, cluster_ip: 10.233.0.3}
  steps:
    - {play: cluster, passes: true, keeps: [hosts], honest: true, finds: [{code: cluster-dns-mismatch, moment: now}]}

resolver-behind-a-load-balancer:
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [192.0.2.200]}
  manifests:
    - &blocker
      apiVersion: v1
      kind: Service
      metadata: {name: blocker, namespace: home}
      spec: {type: LoadBalancer, clusterIP: 10.96.7.7, ports: [{port: 53, protocol: UDP}]}
      status: {loadBalancer: {ingress: [{ip: 192.0.2.200}]}}
  outcome: refused
  finds: [{code: bootstrap-deadlock, moment: cold-start, hosts: [cp1], says: [home/blocker, 192.0.2.200]}]

resolver-behind-a-load-balancer-and-a-second-one:
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [192.0.2.200, 198.51.100.53]}
  manifests: [*blocker]
  outcome: unchanged
  lacks: [bootstrap-deadlock]

host-port-that-the-node-does-not-ask:
  hosts: *healthy
  manifests:
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: blocker, namespace: home}
      spec: {template: {spec: {containers: [{name: dns, ports: [{containerPort: 53, hostPort: 53, protocol: UDP}]}]}}}
  outcome: unchanged
  lacks: [bootstrap-deadlock]

kube-vip-as-a-daemon-set:
  hosts: *healthy
  manifests:
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: kube-vip-ds, namespace: kube-system}
      spec:
        template:
          spec:
            hostNetwork: true
            dnsPolicy: ClusterFirstWithHostNet
            containers:
              - name: kube-vip
                image: ghcr.io/kube-vip/kube-vip:v0.8.9
                env: [{name: cp_enable, value: "true"}, {name: address, value: api.corp.example}]
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [kube-vip-ds, api.corp.example]}]
  workloads: {kube-system/kube-vip-ds: {dns_policy: Default}}

public-resolver-only-as-a-fallback:
  hosts: *healthy
  manifests:
    - object: coredns
      corefile: ".:53 {\n  kubernetes cluster.local\n  forward . 198.51.100.53 8.8.8.8 {\n    policy sequential\n  }\n}\n"
  outcome: unchanged
  lacks: [upstreams-disagree]

two-public-resolvers:
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [1.1.1.1, 8.8.8.8]}
  outcome: unchanged
  lacks: [upstreams-disagree]

expected-names-resolve:
  vars:
    noloop_expect: [db.shop, example.com, {name: example.com, from: node/cp1}, {name: nas, from: shop/agent}]
  hosts: *healthy
  manifests:
    - &db {object: service, name: db, namespace: shop, cluster_ip: 10.96.4.4}
    - &agent
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: agent, namespace: shop}
      spec: {template: {spec: {hostNetwork: true, hostAliases: [{ip: 192.0.2.9, hostnames: [nas]}]}}}
  outcome: unchanged

expected-service-from-the-hosts-network:
  vars: {noloop_expect: [{name: db.shop, from: shop/agent}]}
  hosts: *healthy
  manifests: [*db, *agent]
  outcome: refused
  finds: [{code: name-unresolved, says: [db.shop, shop/agent]}]

expected-name-resolves-under-the-plan:
  vars: {noloop_expect: example.com}
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm]}
  outcome: fixed
  finds: [{code: name-unresolved, says: [loop]}]

expected-name-from-nobody:
  vars: {noloop_expect: [{name: example.com, from: shop/agnet}]}
  hosts: *healthy
  manifests: [*agent]
  outcome: refused
  finds: [{code: invalid-input, says: [noloop_expect, shop/agent]}]

kubelet-keeps-the-default-address-in-another-subnet:
  vars: {kube_service_addresses: 172.30.0.0/16}
  hosts: *healthy
  outcome: unchanged
  finds: [{code: cluster-dns-mismatch, severity: warning, says: [10.96.0.10, 172.30.0.0/16]}]

first-of-two-addresses-is-nobodys:
  story: Every look-up waits for the first, and then works.
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files: {/var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=--cluster-dns=10.96.0.53,10.96.0.10\n"}
  manifests:
    - {object: service, name: kube-dns, namespace: kube-system, cluster_ip: 10.96.0.10}
  outcome: refused
  finds: [{code: cluster-dns-mismatch, says: [10.96.0.53]}]
