---
# Faults that no single file shows.

node-resolver-sends-all-back:
  from: baremetal-runtimecfg#399
  story: The node's dnsmasq is on a routable address, and forwards everything to the cluster.
  hosts:
    cp1:
      is: [debian, dnsmasq, kubeadm]
      dns: [10.96.0.10, 198.51.100.53]
      files: {/etc/resolv.conf: "nameserver 192.0.2.11\n"}
  outcome: fixed
  finds: [{code: forward-loop, says: [192.0.2.11, 10.96.0.10, dnsmasq]}]
  coredns: {example.com: [198.51.100.53]}

node-resolver-sends-cluster-zone-back:
  story: The same, but only for the zone that CoreDNS answers itself. That is no loop.
  hosts:
    cp1:
      is: [debian, dnsmasq, kubeadm]
      dns: [/cluster.local/10.96.0.10, 198.51.100.53]
      files: {/etc/resolv.conf: "nameserver 192.0.2.11\n"}
  outcome: unchanged
  coredns: {example.com: [192.0.2.11]}

loop-in-one-zone:
  story: The default route is fine. One zone goes to a node that sends it back.
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
    w1:
      is: [debian, dnsmasq, kubeadm]
      dns: [/lab.example/10.96.0.10, 198.51.100.53]
      files: {/etc/resolv.conf: "nameserver 198.51.100.53\n"}
  vars: {coredns_external_zones: [{zones: [lab.example], nameservers: [192.0.2.12]}]}
  manifests:
    - object: coredns
      corefile: |
        lab.example:53 {
            forward . 192.0.2.12
        }
        .:53 {
            kubernetes cluster.local in-addr.arpa ip6.arpa
            forward . /etc/resolv.conf
        }
  outcome: refused
  finds: [{code: forward-loop, says: [lab.example, 192.0.2.12, coredns_external_zones]}]

node-cache-and-coredns-ask-each-other:
  from: calico#8546
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - object: node-cache
      corefile: |
        .:53 {
            bind 169.254.20.10
            forward . 10.96.0.10
        }
    - object: coredns
      corefile: |
        .:53 {
            kubernetes cluster.local in-addr.arpa ip6.arpa
            forward . 169.254.20.10
        }
  outcome: fixed
  finds: [{code: forward-loop, says: [169.254.20.10, 10.96.0.10]}]
  coredns: {example.com: [198.51.100.53]}

custom-corefile-survives:
  story: Only the bad forward changes.
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - object: coredns
      corefile: |
        # Owned by the platform team {do not reformat}
        consul:53 {
        	forward . 203.0.113.8:8600
        }
        .:53 {
            template IN A apps.example {
              answer "{{ .Name }} 60 IN A 192.0.2.80"
            }
            kubernetes cluster.local in-addr.arpa ip6.arpa
            forward . 127.0.0.1 198.51.100.53 {  # local cache first
              policy sequential
            }
            cache {$CACHE_TTL}
        }
  outcome: fixed
  finds: [{code: forward-loop, says: [127.0.0.1]}]
  coredns: {example.com: [198.51.100.53], web.service.consul: ["203.0.113.8:8600"]}
  corefile_keeps:
    - "# Owned by the platform team {do not reformat}\nconsul:53 {\n\tforward . 203.0.113.8:8600\n}\n"
    - 'answer "{{ .Name }} 60 IN A 192.0.2.80"'
    - "cache {$CACHE_TTL}"
    - policy sequential

sidecar-on-another-port:
  story: Loopback on a port where CoreDNS doesn't listen is a sidecar, not a loop.
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - object: coredns
      corefile: |
        .:53 {
            kubernetes cluster.local in-addr.arpa ip6.arpa
            forward . 127.0.0.1:5053
        }
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: coredns, namespace: kube-system}
      spec:
        template:
          spec:
            dnsPolicy: Default
            containers:
              - {name: coredns, image: "registry.k8s.io/coredns/coredns:v1.11.3"}
              - {name: doh, image: "registry.example/doh-proxy:1", ports: [{containerPort: 5053, protocol: UDP}]}
  outcome: unchanged

air-gapped:
  from: coredns#5764
  vars: {noloop_air_gapped: true}
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [127.0.0.1]}
  outcome: fixed
  coredns: {example.com: none, kubernetes.default.svc.cluster.local: cluster}

split-dns-is-not-merged:
  from: rke2#7044
  hosts:
    cp1: {is: [debian, dnsmasq, kubeadm], dns: [/vpn.example/203.0.113.9, 198.51.100.53]}
  outcome: fixed
  finds: [{code: split-dns, says: [vpn.example, 203.0.113.9]}]
  pods: {cp1: [198.51.100.53]}
  coredns: {example.com: [198.51.100.53]}

cluster-domain-hides-nodes:
  hosts: &shadowed
    cp1.zone.example.org:
      is: [ubuntu, resolved]
      files:
        /etc/rancher/rke2/config.yaml: |
          token: SECRET-join-token
          tls-san:
            - zone.example.org
          cluster-domain: zone.example.org
          resolv-conf: '/run/systemd/resolve/resolv.conf'
  outcome: refused
  finds: [{code: domain-shadowed, says: [cp1.zone.example.org, tls-san, noloop_unshadow]}]

cluster-domain-unshadowed:
  vars: {noloop_unshadow: true}
  hosts: *shadowed
  outcome: fixed
  coredns:
    zone.example.org: [198.51.100.53]
    cp1.zone.example.org: [198.51.100.53]
    kubernetes.default.svc.zone.example.org: cluster

cluster-domain-accepted:
  vars: {noloop_accept: [domain-shadowed]}
  hosts: *shadowed
  outcome: unchanged
  finds: [{code: domain-shadowed}]

api-server-waits-for-coredns:
  story: The API server asks cluster DNS for etcd, and CoreDNS needs the API server.
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files:
        /etc/kubernetes/manifests/kube-apiserver.yaml:
          apiVersion: v1
          kind: Pod
          metadata: {name: kube-apiserver, namespace: kube-system}
          spec:
            hostNetwork: true
            dnsPolicy: ClusterFirstWithHostNet
            containers:
              - name: kube-apiserver
                command: [kube-apiserver, "--etcd-servers=https://etcd.corp.example:2379"]
  outcome: fixed
  finds: [{code: bootstrap-deadlock, moment: cold-start, says: [kube-apiserver, etcd.corp.example]}]
  apiserver: {cp1: {dnsPolicy: Default}}

oidc-issuer-is-a-service:
  story: Only a CoreDNS rewrite rule answers the issuer's name, and the API server is on node DNS.
  hosts: &oidc-hosts
    cp1:
      is: [debian, plain, kubeadm]
      files:
        /etc/kubernetes/manifests/kube-apiserver.yaml:
          apiVersion: v1
          kind: Pod
          metadata: {name: kube-apiserver, namespace: kube-system}
          spec:
            hostNetwork: true
            containers:
              - name: kube-apiserver
                command: [kube-apiserver, "--etcd-servers=https://127.0.0.1:2379", "--oidc-issuer-url=https://login.example.org"]
  manifests:
    - &oidc-rewrite
      object: coredns
      corefile: |
        .:53 {
            rewrite name login.example.org dex.auth.svc.cluster.local
            kubernetes cluster.local in-addr.arpa ip6.arpa
            forward . /etc/resolv.conf
        }
    - {object: service, name: dex, namespace: auth, cluster_ip: 10.96.0.100}
  outcome: fixed
  finds: [{code: needs-cluster-dns, says: [login.example.org]}]
  apiserver: {cp1: {hostAliases: [{ip: 10.96.0.100, hostnames: [login.example.org]}]}}

oidc-service-address-unknown:
  hosts: *oidc-hosts
  manifests: [*oidc-rewrite]
  outcome: refused
  finds: [{code: needs-cluster-dns, says: [login.example.org, ClusterIP]}]

occm-with-ip-auth-url:
  story: An address in auth-url hides the deadlock until the service catalog returns a name.
  vars: {noloop_installer: kubeadm, cloud_provider: external, external_cloud_provider: openstack}
  hosts:
    cp1: {is: [rocky, nm]}
  manifests:
    - {object: occm, dns_policy: ClusterFirstWithHostNet, auth_url: "https://203.0.113.5:5000/v3"}
  outcome: unchanged
  finds: [{code: bootstrap-deadlock}]
  occm: Default

another-cloud-controller:
  from: hcloud-cloud-controller-manager#560
  story: A controller on the pod network, with no dnsPolicy at all. A CSI driver beside it may wait for DNS.
  vars: {noloop_installer: kubeadm, cloud_provider: external}
  hosts:
    cp1: {is: [debian, plain]}
  manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: hcloud-cloud-controller-manager, namespace: kube-system}
      spec:
        template:
          spec:
            tolerations: [{key: node.cloudprovider.kubernetes.io/uninitialized, value: "true", effect: NoSchedule}]
            containers:
              - name: hcloud-cloud-controller-manager
                image: hetznercloud/hcloud-cloud-controller-manager:v1.19.0
                args: [--cloud-provider=hcloud]
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: csi-smb-node, namespace: kube-system}
      spec:
        template:
          spec:
            hostNetwork: true
            dnsPolicy: ClusterFirstWithHostNet
            tolerations: [{operator: Exists}]
            containers: [{name: smb, image: "registry.k8s.io/sig-storage/smbplugin:v1.16.0"}]
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [hcloud-cloud-controller-manager]}]
  workloads: {kube-system/hcloud-cloud-controller-manager: {dns_policy: Default}}

cni-waits-for-coredns:
  from: kubespray#6175
  story: The CNI finds the API server by name through cluster DNS, which needs the pod network.
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: calico-node, namespace: kube-system}
      spec:
        template:
          spec:
            hostNetwork: true
            dnsPolicy: ClusterFirstWithHostNet
            tolerations: [{operator: Exists}]
            containers:
              - name: calico-node
                image: quay.io/calico/node:v3.28.0
                env: [{name: KUBERNETES_SERVICE_HOST, value: api.corp.example}]
            volumes: [{name: cni-net-dir, hostPath: {path: /etc/cni/net.d}}]
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [calico-node, api.corp.example]}]
  workloads: {kube-system/calico-node: {dns_policy: Default}}

host-has-only-cluster-dns:
  from: kubespray#11416
  story: After a power cut nothing can pull an image. Mending that means editing the host's DNS.
  vars: {upstream_dns_servers: [198.51.100.53]}
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [10.96.0.10]}
  outcome: refused
  finds: [{code: bootstrap-deadlock, hosts: [cp1], moment: cold-start}]

k3s-would-use-a-public-resolver:
  story: k3s finds only loopback, and would send the site's names to 8.8.8.8.
  hosts:
    cp1:
      is: [rocky, nm-dnsmasq]
      files: {/etc/rancher/k3s/config.yaml: "token: SECRET-join-token\n"}
  outcome: fixed
  finds: [{code: resolv-conf-unusable, says: [8.8.8.8]}]
  configured: [cp1]
  pods: {cp1: [198.51.100.53]}
