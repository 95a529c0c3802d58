# Set-ups that join several features, and look-alikes that must be left alone.

auth-url-is-an-address-in-the-inventory:
  vars:
    noloop_installer: kubeadm
    cloud_provider: external
    external_cloud_provider: openstack
    external_openstack_auth_url: 'https://203.0.113.5:5000/v3'
  hosts:
    cp1:
      is: [rocky, nm]
  manifests:
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: openstack-cloud-controller-manager, namespace: kube-system}
      spec:
        template:
          spec:
            hostNetwork: true
            dnsPolicy: ClusterFirstWithHostNet
            tolerations:
              - {operator: Exists}
            containers:
              - {name: c, image: 'registry.k8s.io/provider-os/openstack-cloud-controller-manager:v1'}
  outcome: unchanged
  finds:
    - code: bootstrap-deadlock
      says: [203.0.113.5]

auth-url-is-a-service-and-no-manifest-is-given:
  vars:
    noloop_installer: kubeadm
    cloud_provider: external
    external_cloud_provider: openstack
    external_openstack_auth_url: 'https://keystone.openstack.svc.cluster.local:5000/v3'
  hosts:
    cp1:
      is: [rocky, nm]
  outcome: refused
  finds:
    - {code: needs-cluster-dns}

kubespray-cannot-give-occm-an-alias:
  vars:
    cloud_provider: external
    external_cloud_provider: openstack
    upstream_dns_servers: [198.51.100.53]
    external_openstack_auth_url: https://keystone.openstack.svc.cluster.local:5000/v3
  hosts:
    cp1:
      is: [rocky, nm]
  manifests:
    - {object: service, name: keystone, namespace: openstack, cluster_ip: 10.233.0.50}
  outcome: refused
  finds:
    - code: change-blocked
      says: [hostAliases]

application-named-like-a-cloud-controller:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: nextcloud-controller, namespace: apps}
      spec:
        template:
          spec:
            containers:
              - {name: c, image: 'x.example/n:1'}
  outcome: unchanged

application-runs-its-own-etcd:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - apiVersion: v1
      kind: Pod
      metadata: {name: store, namespace: apps}
      spec:
        containers:
          - name: c
            image: quay.io/coreos/etcd:v3
            args: ['--initial-cluster=a=http://a.store.apps.svc:2380']
  outcome: unchanged

application-runs-its-own-coredns:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - kind: ConfigMap
      apiVersion: v1
      metadata: {name: edge-dns, namespace: apps}
      data:
        Corefile: |
          .:53 {
           kubernetes cluster.local
           forward . 10.96.0.10
          }
  outcome: unchanged

operator-that-installs-the-cni:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: kubernetes-services-endpoint, namespace: tigera-operator}
      data: {KUBERNETES_SERVICE_HOST: api.corp.example}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: tigera-operator, namespace: tigera-operator}
      spec:
        template:
          spec:
            hostNetwork: true
            dnsPolicy: ClusterFirstWithHostNet
            tolerations:
              - {operator: Exists}
            containers:
              - name: c
                image: quay.io/tigera/operator:v1
                envFrom:
                  - configMapRef: {name: kubernetes-services-endpoint}
  outcome: fixed
  finds:
    - code: bootstrap-deadlock
      says: [api.corp.example]

api-endpoint-in-a-mounted-kubeconfig:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: kube-proxy, namespace: kube-system}
      data:
        kubeconfig.conf: |
          clusters:
          - cluster:
              server: https://api.corp.example:6443
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: kube-proxy, namespace: kube-system}
      spec:
        template:
          spec:
            hostNetwork: true
            dnsPolicy: ClusterFirstWithHostNet
            tolerations:
              - {operator: Exists}
            containers:
              - {name: c, image: 'registry.k8s.io/kube-proxy:v1'}
            volumes:
              - name: k
                configMap: {name: kube-proxy}
  outcome: fixed
  finds:
    - code: bootstrap-deadlock
      says: [api.corp.example]

api-endpoint-in-a-static-pods-kubeconfig:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files:
        /etc/kubernetes/controller-manager.conf: |
          clusters:
          - cluster:
              server: https://api.corp.example:6443
          users:
          - user:
              client-key-data: SECRET-k
        /etc/kubernetes/manifests/kube-controller-manager.yaml:
          apiVersion: v1
          kind: Pod
          metadata: {name: kube-controller-manager, namespace: kube-system}
          spec:
            hostNetwork: true
            dnsPolicy: ClusterFirstWithHostNet
            containers:
              - name: c
                command: [kube-controller-manager, --kubeconfig=/etc/kubernetes/controller-manager.conf]
  outcome: fixed
  finds:
    - code: bootstrap-deadlock
      says: [api.corp.example]

cni-dials-the-kubernetes-service-by-name:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: kube-flannel-ds, namespace: kube-flannel}
      spec:
        template:
          spec:
            hostNetwork: true
            containers:
              - name: c
                image: docker.io/flannel/flannel:v1
                args: ['--kube-api-url=https://kubernetes.default.svc']
  outcome: fixed
  finds:
    - code: needs-cluster-dns
      says: [10.96.0.1]

registry-in-the-inventory-is-a-service:
  vars:
    kube_image_repo: registry.kube-system.svc.cluster.local:5000
    upstream_dns_servers: [198.51.100.53]
  hosts:
    cp1:
      is: [rocky, nm]
  outcome: refused
  finds:
    - code: bootstrap-deadlock
      says: [registry.kube-system]

api-endpoint-in-the-inventory-is-a-service:
  vars: {noloop_installer: kubeadm, apiserver_loadbalancer_domain_name: lb.infra.svc.cluster.local}
  hosts:
    cp1:
      is: [rocky, nm]
  outcome: refused
  finds:
    - code: bootstrap-deadlock
      says: [lb.infra]

names-that-kubespray-adds-to-the-certificate:
  vars:
    upstream_dns_servers: [198.51.100.53]
  hosts:
    cp1:
      is: [debian, plain, kubespray]
      files:
        /etc/hosts: "192.0.2.11 cp1.cluster.local cp1\n"
  manifests:
    - apiVersion: kubeadm.k8s.io/v1beta4
      kind: ClusterConfiguration
      apiServer:
        certSANs: [kubernetes.default.svc.cluster.local, cp1, cp1.cluster.local, lb-apiserver.kubernetes.local]
  outcome: unchanged

issuer-in-an-authentication-file:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files:
        /etc/kubernetes/authn.yaml: |
          kind: AuthenticationConfiguration
          jwt:
          - issuer:
              url: https://guard.auth.svc.cluster.local
        /etc/kubernetes/manifests/kube-apiserver.yaml:
          apiVersion: v1
          kind: Pod
          metadata: {name: kube-apiserver, namespace: kube-system}
          spec:
            hostNetwork: true
            containers:
              - name: a
                command: [kube-apiserver, --authentication-config=/etc/kubernetes/authn.yaml]
  manifests:
    - {object: service, name: guard, namespace: auth, cluster_ip: 10.96.0.7}
  outcome: fixed
  finds:
    - code: needs-cluster-dns
      says: [guard.auth]

admission-webhook-url-is-a-service:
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
            containers:
              - name: a
                command: [kube-apiserver, '--service-account-issuer=https://kubernetes.default.svc.cluster.local']
  manifests:
    - {object: service, name: guard, namespace: auth, cluster_ip: 10.96.0.7}
    - kind: ValidatingWebhookConfiguration
      metadata: {name: g}
      webhooks:
        - name: a
          clientConfig: {url: 'https://guard.auth.svc/validate'}
  outcome: fixed
  finds:
    - code: needs-cluster-dns
      says: [guard.auth]

issuer-in-the-inventory-under-kubeadm:
  vars: {kube_oidc_auth: true, kube_oidc_url: 'https://dex.auth.svc.cluster.local'}
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  outcome: refused
  finds:
    - code: needs-cluster-dns
      says: [kube_oidc_url]

operator-pinned-the-corefile:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - object: coredns
      corefile: |
        .:53 {
         kubernetes cluster.local
         forward . 203.0.113.99
        }
  outcome: unchanged
  finds:
    - {code: upstream-drift}

only-the-pod-subnet-tells-the-family:
  vars: {kube_pods_subnet: 'fd00:10::/56', noloop_installer: kubeadm}
  hosts:
    cp1:
      is: [rocky, nm]
  outcome: refused
  finds:
    - code: upstream-unreachable
      says: [IPv4]

unsafe-upstream-that-reaches-no-corefile:
  vars:
    upstream_dns_servers: [10.43.0.10]
  hosts:
    cp1:
      is: [debian, plain]
      files:
        /etc/rancher/k3s/config.yaml: "token: SECRET-a\n"
  outcome: refused
  finds:
    - code: forward-loop
      says: [upstream_dns_servers]

installer-contradicts-the-node:
  vars: {noloop_installer: kubeadm}
  hosts:
    cp1:
      is: [rocky, nm-dnsmasq]
      files:
        /etc/rancher/rke2/config.yaml: "token: SECRET-a\n"
  outcome: refused
  finds:
    - code: invalid-input
      says: [noloop_installer, rke2]

resolver-listens-on-a-bridge:
  hosts:
    cp1:
      is: [debian, dnsmasq, kubeadm]
      dns: [10.96.0.10, 198.51.100.53]
      files:
        /etc/dnsmasq.d/l.conf: "listen-address=172.17.0.1\n"
        /etc/resolv.conf: "nameserver 172.17.0.1\n"
  outcome: fixed
  finds:
    - {code: forward-loop}
  pods:
    cp1: [198.51.100.53]

forward-names-a-file-of-the-host:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - object: coredns
      corefile: |
        .:53 {
         kubernetes cluster.local
         forward . /run/systemd/resolve/resolv.conf
        }
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: coredns, namespace: kube-system}
      spec:
        template:
          spec:
            dnsPolicy: Default
            containers:
              - {name: c, image: 'registry.k8s.io/coredns/coredns:v1.11.3'}
  outcome: fixed
  finds:
    - code: upstream-unreachable
      says: [not mounted]
  coredns:
    example.com: [198.51.100.53]

sixteen-upstreams:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - object: coredns
      corefile: |
        .:53 {
         kubernetes cluster.local
         forward . 1.0.0.1 1.0.0.2 1.0.0.3 1.0.0.4 1.0.0.5 1.0.0.6 1.0.0.7 1.0.0.8 1.0.0.9 1.0.0.10 1.0.0.11 1.0.0.12 1.0.0.13 1.0.0.14 1.0.0.15 1.0.0.16
        }
  outcome: refused
  finds:
    - code: corefile-broken
      says: ['15']

import-of-an-unknown-file:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - object: coredns
      corefile: |
        .:53 {
         kubernetes cluster.local
         import nothing
         forward . /etc/resolv.conf
        }
  outcome: unchanged
  finds:
    - code: not-inspected
      says: [nothing]

loop-in-an-imported-file:
  hosts:
    cp1:
      is: [debian, plain]
      files:
        /etc/rancher/k3s/config.yaml: "token: SECRET-a\n"
  manifests:
    - kind: ConfigMap
      apiVersion: v1
      metadata: {name: coredns-custom, namespace: kube-system}
      data:
        a.server: |
          lab.example:53 {
           forward . 10.43.0.10
          }
  outcome: refused
  finds:
    - code: forward-loop
      says: [line 2 of /etc/coredns/custom/a.server]

node-cache-has-no-way-to-coredns:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - object: node-cache
      corefile: |
        cluster.local:53 {
         bind 169.254.20.10 10.96.0.10
         forward . 10.96.0.10
        }
        .:53 {
         bind 169.254.20.10 10.96.0.10
         forward . /etc/resolv.conf
        }
  outcome: refused
  finds:
    - {code: forward-loop}

node-cache-sends-the-cluster-zone-to-itself:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - object: node-cache
      corefile: |
        cluster.local:53 {
         bind 169.254.20.10
         forward . 169.254.20.10
        }
        .:53 {
         bind 169.254.20.10
         forward . /etc/resolv.conf
        }
  outcome: fixed
  node_cache:
    a.svc.cluster.local: [10.96.0.10]

coredns-pod-has-an-unusable-dns-config:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: coredns, namespace: kube-system}
      spec:
        template:
          spec:
            dnsPolicy: None
            dnsConfig:
              nameservers: ['2001:db8::53']
            containers:
              - {name: c, image: 'registry.k8s.io/coredns/coredns:v1.11.3'}
  outcome: fixed
  finds:
    - code: upstream-unreachable
      says: [dnsConfig]

two-search-lines:
  hosts:
    cp1:
      is: [debian, kubeadm]
      files:
        /etc/resolv.conf: |
          search a.example
          search b.example
          nameserver 198.51.100.53
  outcome: unchanged
  finds:
    - code: search-list
      says: [a.example]

misspelt-kubelet-key:
  hosts:
    cp1:
      is: [ubuntu, resolved, kubeadm]
      files:
        /var/lib/kubelet/config.yaml: |
          kind: KubeletConfiguration
          clusterDNS: [10.96.0.10]
          clusterDomain: cluster.local
          resolveConf: /run/systemd/resolve/resolv.conf
  outcome: fixed
  finds:
    - code: setting-ignored
      says: [resolveConf]

kubelets-file-is-in-run:
  hosts:
    cp1:
      is: [ubuntu, resolved, kubeadm]
      resolv_conf: /run/mine.conf
      files:
        /run/mine.conf: "nameserver 198.51.100.53\n"
  outcome: unchanged
  finds:
    - code: not-inspected
      says: [reboot]

rewritten-names-stay-in-the-cluster:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - object: coredns
      corefile: |
        corp.example {
         rewrite name suffix .corp.example .default.svc.cluster.local
         forward . 127.0.0.1
        }
        . {
         kubernetes cluster.local
         forward . /etc/resolv.conf
        }
  outcome: fixed
  finds:
    - code: forward-loop
      says: [corp.example]
  coredns:
    corp.example: [198.51.100.53]
    web.corp.example: cluster

inventory-names-our-file:
  vars: {kube_resolv_conf: /etc/kubernetes/noloop-resolv.conf}
  hosts:
    cp1:
      is: [debian, plain]
  outcome: fixed
  kubespray: {upstream_dns_servers: null}

manual-dns-is-the-sites-own-server:
  vars: {dns_mode: manual, manual_dns_server: 198.51.100.53, enable_nodelocaldns: false}
  hosts:
    cp1:
      is: [debian, plain]
  outcome: unchanged

misspelt-kubelet-key-in-the-inventory:
  vars:
    kubelet_config_extra_args: {resolvconf: /etc/my.conf}
    resolvconf_mode: none
  hosts:
    cp1:
      is: [debian, plain]
  outcome: unchanged
  finds:
    - {code: setting-ignored}

k3s-takes-the-operators-upstreams-from-our-file:
  vars:
    upstream_dns_servers: [203.0.113.1]
  hosts:
    cp1:
      is: [rocky, nm-dnsmasq]
      files: {/etc/rancher/k3s/config.yaml: '{}'}
  outcome: fixed
  coredns:
    example.com: [203.0.113.1]

air-gapped-corefile-forwards-outside:
  vars: {noloop_air_gapped: true}
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      dns: []
  manifests:
    - object: coredns
      corefile: |
        .:53 {
         kubernetes cluster.local
         forward . 8.8.8.8
        }
  outcome: fixed
  coredns: {example.com: none}
  finds:
    - code: upstream-unreachable
      says: [8.8.8.8]

nodes-ask-coredns-through-a-load-balancer:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      dns: [192.0.2.200, 198.51.100.53]
  manifests:
    - kind: Service
      apiVersion: v1
      metadata: {name: dns-ext, namespace: kube-system}
      spec:
        type: LoadBalancer
        loadBalancerIP: 192.0.2.200
        selector: {k8s-app: kube-dns}
        ports:
          - {port: 53}
  outcome: fixed
  finds:
    - {code: forward-loop}

rke2-cache-does-not-hide-the-cluster-dns:
  hosts:
    cp1:
      is: [debian, plain]
      dns: [10.43.0.53, 198.51.100.53]
      files:
        /etc/rancher/rke2/config.yaml: |
          cluster-dns: 10.43.0.53
          kubelet-arg: [cluster-dns=169.254.20.10]
  outcome: fixed
  finds:
    - {code: forward-loop}

cloud-controller-has-no-resolver:
  vars: {noloop_installer: kubeadm, cloud_provider: external, external_cloud_provider: openstack}
  hosts:
    cp1:
      is: [rocky, nm]
  manifests:
    - {object: occm, dns_policy: None, auth_url: 'https://keystone.cloud.example:5000/v3'}
  outcome: fixed
  finds:
    - code: bootstrap-deadlock
      says: [dnsPolicy None]

byte-order-mark-hides-the-only-server:
  hosts:
    cp1:
      is: [debian, kubeadm]
      files:
        /etc/resolv.conf: "\uFEFFnameserver 198.51.100.53\n"
  outcome: refused
  finds:
    - code: nameserver-limit
      says: [byte order mark]

logins-and-tokens-are-no-host-names:
  vars: {noloop_installer: kubeadm, cloud_provider: external}
  hosts:
    cp1: {is: [debian, plain]}
  manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: example-cloud-controller-manager, namespace: kube-system}
      spec:
        template:
          spec:
            tolerations: [{operator: Exists}]
            containers:
              - name: manager
                image: manager:1
                env:
                  - {name: WEBHOOK_AUTH, value: SECRET-a.b}
                  - {name: API_URL, value: "https://SECRET-c/d@api.cloud.example/v1"}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: ["for api.cloud.example (API_URL)"]}]

only-its-command-tells-a-cloud-controller:
  vars: {noloop_installer: kubeadm, cloud_provider: external}
  hosts:
    cp1:
      is: [rocky, nm]
  manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: node-initialiser, namespace: kube-system}
      spec:
        template:
          spec:
            tolerations:
              - {key: node.cloudprovider.kubernetes.io/uninitialized, value: 'true', effect: NoSchedule}
            containers:
              - name: c
                image: registry.example/acme:1
                command: [/acme-cloud-controller-manager]
  outcome: fixed
  finds:
    - code: bootstrap-deadlock
      says: [node-initialiser]

autoscaler-is-not-coredns:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: autoscaler-coredns, namespace: kube-system}
      spec:
        template:
          spec:
            containers:
              - {name: c, image: 'registry.k8s.io/cpa/cluster-proportional-autoscaler:1'}
  outcome: unchanged

host-asks-a-cache-with-placeholders:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      dns: [169.254.20.10, 198.51.100.53]
  manifests:
    - object: node-cache
      corefile: |
        cluster.local:53 {
         bind __PILLAR__LOCAL__DNS__
         forward . __PILLAR__CLUSTER__DNS__
        }
        .:53 {
         bind __PILLAR__LOCAL__DNS__
         forward . __PILLAR__UPSTREAM__SERVERS__
        }
  outcome: fixed
  finds:
    - code: forward-loop
      says: [169.254.20.10]

cache-address-stands-only-in-its-flags:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      dns: [169.254.20.10, 198.51.100.53]
  manifests:
    - object: node-cache
      corefile: |
        .:53 {
         bind 0.0.0.0
         forward . /etc/resolv.conf
        }
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: node-local-dns, namespace: kube-system}
      spec:
        template:
          spec:
            hostNetwork: true
            dnsPolicy: Default
            containers:
              - name: c
                image: k8s-dns-node-cache:1
                args: [-localip, 169.254.20.10]
  outcome: fixed
  finds:
    - code: forward-loop
      says: [169.254.20.10]

cache-forwards-to-an-empty-loopback:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
  manifests:
    - object: node-cache
      corefile: |
        cluster.local:53 {
         bind 169.254.20.10
         forward . 10.96.0.10
        }
        .:53 {
         bind 169.254.20.10
         forward . 127.0.0.1
        }
  outcome: fixed
  finds:
    - code: upstream-unreachable
      says: [127.0.0.1]

cache-may-use-the-hosts-stub:
  hosts:
    cp1:
      is: [ubuntu, resolved, kubeadm]
      resolv_conf: /run/systemd/resolve/resolv.conf
  manifests:
    - object: node-cache
      corefile: |
        cluster.local:53 {
         bind 169.254.20.10
         forward . 10.96.0.10
        }
        .:53 {
         bind 169.254.20.10
         forward . 127.0.0.53
        }
  outcome: unchanged

api-server-needs-two-names:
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
              - name: a
                command: [kube-apiserver, '--etcd-servers=https://etcd.corp.example', '--oidc-issuer-url=https://dex.auth.svc.cluster.local']
  manifests:
    - {object: service, name: dex, namespace: auth, cluster_ip: 10.96.0.7}
  outcome: fixed
  finds:
    - code: bootstrap-deadlock
      says: [etcd.corp.example, dex.auth]
  apiserver:
    cp1:
      dnsPolicy: Default
      hostAliases:
        - ip: 10.96.0.7
          hostnames: [dex.auth.svc.cluster.local]

cloud-controller-as-a-bare-pod:
  vars: {cloud_provider: external}
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - apiVersion: v1
      kind: Pod
      metadata: {name: openstack-cloud-controller-manager, namespace: kube-system}
      spec: {hostNetwork: true, containers: [{name: manager}]}
  outcome: unchanged

kind-in-lower-case:
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - kind: configmap
      metadata: {name: coredns}
      data: {Corefile: ". {\n  kubernetes cluster.local\n  forward . 10.96.0.10\n}\n"}
  outcome: fixed
  finds: [{code: forward-loop}]
