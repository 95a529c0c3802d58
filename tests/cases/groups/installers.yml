---
# Each installer's own ways, and the settings that an operator gives.

our-file-follows-the-resolver:
  hosts:
    cp1:
      is: [debian, dnsmasq, kubeadm]
      resolv_conf: /etc/kubernetes/noloop-resolv.conf
      files: {/etc/kubernetes/noloop-resolv.conf: "nameserver 203.0.113.1\n"}
  outcome: fixed
  finds: [{code: upstream-drift, says: [203.0.113.1]}]
  pods: {cp1: [198.51.100.53]}

our-file-has-no-room-for-a-fourth-upstream:
  hosts:
    cp1:
      is: [debian, kubeadm]
      files:
        /etc/resolv.conf: |
          nameserver 127.0.0.1
          nameserver 198.51.100.51
          nameserver 198.51.100.52
          nameserver 198.51.100.53
          nameserver 198.51.100.54
  outcome: fixed
  finds: [{code: nameserver-limit, says: [noloop-resolv.conf leaves out 198.51.100.54]}]
  pods: {cp1: [198.51.100.51, 198.51.100.52, 198.51.100.53]}

our-file-keeps-a-search-domain-that-captures-names:
  story: The run that changes the file warns of the new one too.
  hosts:
    cp1:
      is: [debian, kubeadm]
      files: {/etc/resolv.conf: "nameserver 127.0.0.1\nnameserver 198.51.100.53\nsearch com\n"}
  outcome: fixed
  finds: [{code: search-list, says: [com in /etc/kubernetes/noloop-resolv.conf]}]

our-file-follows-the-search-list-too:
  hosts:
    cp1:
      is: [debian, kubeadm]
      resolv_conf: /etc/kubernetes/noloop-resolv.conf
      files:
        /etc/resolv.conf: "nameserver 127.0.0.1\nnameserver 198.51.100.53\nsearch new.example\n"
        /etc/kubernetes/noloop-resolv.conf: "nameserver 203.0.113.1\nsearch old.example\n"
  outcome: fixed
  lacks: [search-list]
  search: {cp1: [new.example]}

our-file-was-given-a-second-search-line:
  hosts:
    cp1:
      is: [debian, kubeadm]
      resolv_conf: /etc/kubernetes/noloop-resolv.conf
      files:
        /etc/resolv.conf: "nameserver 127.0.0.1\nnameserver 198.51.100.53\nsearch corp.example\n"
        /etc/kubernetes/noloop-resolv.conf: "nameserver 198.51.100.53\nsearch lab.example\nsearch corp.example\n"
  outcome: unchanged
  finds: [{code: search-list, says: [lab.example]}]

our-file-was-deleted:
  hosts:
    cp1: {is: [debian, dnsmasq, kubeadm], resolv_conf: /etc/kubernetes/noloop-resolv.conf}
  outcome: fixed
  pods: {cp1: [198.51.100.53]}

our-file-is-no-evidence:
  hosts:
    cp1:
      is: [debian, unbound, kubeadm]
      resolv_conf: /etc/kubernetes/noloop-resolv.conf
      files: {/etc/kubernetes/noloop-resolv.conf: "nameserver 203.0.113.1\n"}
  outcome: refused
  finds: [{code: no-upstream}]

chain-of-two-local-resolvers:
  hosts:
    cp1: {is: [debian, resolved, dnsmasq, kubeadm], files: {/etc/dnsmasq.d/upstream.conf: "server=127.0.0.53\n"}}
  outcome: fixed
  pods: {cp1: [198.51.100.53]}

upstream-on-another-port:
  hosts:
    cp1: {is: [debian, dnsmasq, kubeadm], dns: ["198.51.100.53#5353"]}
  outcome: refused
  finds: [{code: no-upstream, says: ["198.51.100.53:5353"]}]

loopback-in-fourth-place:
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [198.51.100.1, 198.51.100.2, 198.51.100.3, 127.0.0.1]}
  outcome: unchanged

only-the-fourth-server-is-real:
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [127.0.0.1, "::1", 0.0.0.0, 198.51.100.4]}
  outcome: fixed
  pods: {cp1: [198.51.100.4]}

nameserver-line-without-a-value:
  hosts:
    cp1: {is: [debian, kubeadm], files: {/etc/resolv.conf: "nameserver 198.51.100.53\nnameserver\n"}}
  outcome: fixed
  finds: [{code: resolv-conf-unusable, says: [line 2]}]
  pods: {cp1: [198.51.100.53]}

dual-stack-takes-both-families:
  vars: {kube_pods_subnet: "10.244.0.0/16,fd00:1::/56"}
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: ["2001:db8::53", 198.51.100.53]}
  outcome: unchanged

ipv6-only-kubespray:
  vars: {ipv4_stack: false, ipv6_stack: true, enable_nodelocaldns: false}
  hosts:
    cp1: {is: [debian, plain], dns: ["2001:db8::53"]}
  outcome: fixed
  finds: [{code: forward-loop, says: ["fd85:ee78:d8a6:8607::1003"]}]
  kubespray: {upstream_dns_servers: ["2001:db8::53"]}

search-list-limits:
  hosts:
    cp1: {is: [debian, plain, kubeadm], search: com a b c d e f g h i j k l m n o p q r s t u v w x y z a1 a2 a3 a4}
    w1: {is: [debian, kubeadm], files: {/etc/resolv.conf: "domain corp.example\nnameserver 198.51.100.53\n"}}
  outcome: unchanged
  finds: [{code: search-list, says: [drops a3 and a4, search domain com, domain corp.example]}]

accepted-on-one-host:
  vars: {noloop_accept: [{code: forward-loop, hosts: [w1], reason: runs no DNS pod}]}
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm]}
    w1: {is: [ubuntu, resolved, kubeadm]}
  outcome: fixed
  untouched: [w1]
  pods: {cp1: [198.51.100.53], w1: [127.0.0.53]}

excluded-host-blocks-nothing:
  vars: {noloop_exclude: [w1]}
  left_out: [w1]
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm]}
    w1: {is: [debian, kubeadm]}
  outcome: fixed
  finds: [{code: not-inspected, hosts: [w1]}]
  untouched: [w1]

misspelt-code:
  vars: {noloop_accept: [domain-shadow]}
  hosts: {cp1: {is: [debian, plain, kubeadm]}}
  outcome: refused
  finds: [{code: invalid-input, says: [domain-shadowed]}]

host-without-a-kubelet-and-no-groups:
  groups: false
  left_out: [jump]
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm]}
    jump: {is: [debian, unbound]}
  outcome: fixed
  untouched: [jump]
  pods: {cp1: [198.51.100.53]}

joining-node-follows-the-others:
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm], resolv_conf: /run/systemd/resolve/resolv.conf}
    w1: {is: [rocky, nm]}
  outcome: fixed
  finds: [{code: resolv-conf-unusable, hosts: [w1], moment: installed}]
  untouched: [cp1]
  written: {w1/etc/sysconfig/kubelet: --resolv-conf=/etc/resolv.conf}

upgrade-would-undo-a-hand-edit:
  story: The shared ConfigMap is mended, so no kubelet restarts.
  live: true
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm], resolv_conf: /run/systemd/resolve/resolv.conf}
    w1: {is: [rocky, nm, kubeadm]}
  manifests:
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: kubelet-config, namespace: kube-system}
      data: {kubelet: "kind: KubeletConfiguration\nresolvConf: /run/systemd/resolve/resolv.conf\nport: 1\n"}
  outcome: fixed
  finds: [{code: resolv-conf-unusable, hosts: [w1], moment: installed}]
  untouched: [cp1, w1]
  outputs: {changes/configmap.kube-system.kubelet-config.yaml: "port: 1"}

kubeadm-configuration-before-init:
  hosts:
    cp1: {is: [debian, plain]}
  manifests:
    - apiVersion: kubeadm.k8s.io/v1beta4
      kind: ClusterConfiguration
      apiServer: {extraArgs: [{name: oidc-issuer-url, value: "https://dex.auth.svc.cluster.local"}]}
    - {object: service, name: dex, namespace: auth, cluster_ip: 10.96.0.100}
  vars: {noloop_installer: kubeadm}
  outcome: fixed
  written: {cp1/etc/kubernetes/patches/kube-apiserver-noloop+strategic.yaml: 10.96.0.100}

webhook-is-a-service:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files:
        /etc/kubernetes/hook.yaml: "clusters:\n- cluster: {server: 'https://guard.auth.svc:443/t?SECRET-x'}\n"
        /etc/kubernetes/manifests/kube-apiserver.yaml:
          apiVersion: v1
          kind: Pod
          metadata: {name: kube-apiserver, namespace: kube-system}
          spec:
            hostNetwork: true
            hostAliases: [{ip: 192.0.2.9, hostnames: [keep.example]}]
            containers:
              - name: kube-apiserver
                command:
                  - kube-apiserver
                  - --authentication-token-webhook-config-file=/etc/kubernetes/hook.yaml
                  - --service-account-issuer=https://kubernetes.default.svc.cluster.local
  manifests: [{object: service, name: guard, namespace: auth, cluster_ip: 10.96.0.7}]
  outcome: fixed
  apiserver:
    cp1: {hostAliases: [{ip: 192.0.2.9, hostnames: [keep.example]}, {ip: 10.96.0.7, hostnames: [guard.auth.svc]}]}

coredns-tolerates-the-taint:
  vars: &openstack {noloop_installer: kubeadm, cloud_provider: external, external_cloud_provider: openstack}
  hosts: &fresh
    cp1: {is: [rocky, nm]}
  manifests:
    - &occm {object: occm, dns_policy: ClusterFirstWithHostNet, auth_url: "https://keystone.cloud.example/v3"}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: coredns, namespace: kube-system}
      spec:
        template:
          spec: {dnsPolicy: Default, tolerations: [{operator: Exists}], containers: [{name: c, image: coredns}]}
  outcome: unchanged
  lacks: [bootstrap-deadlock]

an-initialised-node-hides-the-deadlock:
  vars: *openstack
  hosts: *fresh
  manifests: [*occm, {apiVersion: v1, kind: Node, metadata: {name: cp1}}]
  outcome: unchanged
  finds: [{code: bootstrap-deadlock, says: [rebuilt]}]

a-cordoned-node-does-not-hide-the-deadlock:
  vars: *openstack
  hosts: *fresh
  manifests:
    - *occm
    - {apiVersion: v1, kind: Node, metadata: {name: old}, spec: {taints: [{key: node.kubernetes.io/unschedulable}]}}
    - apiVersion: v1
      kind: Node
      metadata: {name: cp1}
      spec: {taints: [{key: node.cloudprovider.kubernetes.io/uninitialized}]}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [wait for each other]}]

a-reserved-node-does-not-hide-the-deadlock:
  vars: *openstack
  hosts: *fresh
  manifests:
    - *occm
    - &reserved
      {apiVersion: v1, kind: Node, metadata: {name: old}, spec: {taints: [{key: dedicated, value: gpu, effect: NoSchedule}]}}
    - &waiting
      {apiVersion: v1, kind: Node, metadata: {name: cp1}, spec: {taints: [{key: node.cloudprovider.kubernetes.io/uninitialized}]}}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [wait for each other]}]

a-reserved-node-that-takes-coredns-hides-the-deadlock:
  vars: *openstack
  hosts: *fresh
  manifests:
    - *occm
    - *reserved
    - *waiting
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: coredns, namespace: kube-system}
      spec:
        template:
          spec: {dnsPolicy: Default, tolerations: [{key: dedicated, value: gpu}], containers: [{name: c, image: coredns}]}
  outcome: unchanged
  finds: [{code: bootstrap-deadlock, says: [rebuilt]}]

a-dead-node-does-not-hide-the-deadlock-whatever-coredns-tolerates:
  vars: *openstack
  hosts: *fresh
  manifests:
    - *occm
    - *waiting
    - {apiVersion: v1, kind: Node, metadata: {name: old}, spec: {taints: [{key: node.kubernetes.io/unreachable}]}}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: coredns, namespace: kube-system}
      spec:
        template:
          spec:
            dnsPolicy: Default
            tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists}]
            containers: [{name: c, image: coredns}]
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [wait for each other]}]

a-node-for-critical-addons-hides-the-deadlock:
  vars: *openstack
  hosts: *fresh
  manifests:
    - *occm
    - *waiting
    - {apiVersion: v1, kind: Node, metadata: {name: old}, spec: {taints: [{key: CriticalAddonsOnly, effect: NoExecute}]}}
  outcome: unchanged
  finds: [{code: bootstrap-deadlock, says: [rebuilt]}]

kubesprays-coredns-cannot-use-a-node-for-critical-addons:
  vars: {<<: *openstack, noloop_installer: kubespray, upstream_dns_servers: [198.51.100.53]}
  hosts:
    cp1: {is: [debian, plain]}
  manifests:
    - *occm
    - *waiting
    - {apiVersion: v1, kind: Node, metadata: {name: old}, spec: {taints: [{key: CriticalAddonsOnly}]}}
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: coredns, namespace: kube-system}
      data: {Corefile: ".:53 {\n  kubernetes cluster.local\n  forward . 198.51.100.53\n}\n"}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [wait for each other]}]

an-initialised-control-plane-hides-the-deadlock:
  vars: *openstack
  hosts: *fresh
  manifests:
    - *occm
    - *waiting
    - apiVersion: v1
      kind: Node
      metadata: {name: old}
      spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}, {key: spot, effect: PreferNoSchedule}]}
  outcome: unchanged
  finds: [{code: bootstrap-deadlock, says: [rebuilt]}]

keystone-in-the-hosts-file:
  vars: *openstack
  hosts:
    cp1: {is: [rocky, nm], files: {/etc/hosts: "203.0.113.5 keystone.cloud.example\n"}}
  manifests: [*occm]
  outcome: unchanged
  finds: [{code: bootstrap-deadlock, says: [catalog]}]

rke2-drop-in-and-kubelet-arg:
  hosts:
    cp1:
      is: [ubuntu, resolved]
      files:
        /etc/rancher/rke2/config.yaml: "token: SECRET-token\nkubelet-arg: [resolv-conf=/etc/resolv.conf]\n"
        /etc/rancher/rke2/config.yaml.d/zzz.yaml: "resolv-conf: /etc/resolv.conf\n"
  outcome: fixed
  finds: [{code: forward-loop, says: [kubelet-arg]}]
  pods: {cp1: [198.51.100.53]}

rke2-picks-the-uplink-file-itself:
  hosts:
    cp1: {is: [ubuntu, resolved], files: {/etc/rancher/rke2/config.yaml: "token: SECRET-token\n"}}
  outcome: unchanged
  paths: {cp1: /run/systemd/resolve/resolv.conf}

k3s-rejects-a-link-local-cloud-resolver:
  hosts:
    cp1: {is: [rocky, nm], dns: [169.254.169.253], files: {/etc/rancher/k3s/config.yaml: "token: SECRET-token\n"}}
  outcome: fixed
  finds: [{code: resolv-conf-unusable, says: [8.8.8.8]}]
  pods: {cp1: [169.254.169.253]}

k3s-unshadows-through-coredns-custom:
  vars: {noloop_unshadow: true}
  hosts:
    cp1: {is: [debian, plain], files: {/etc/rancher/k3s/config.yaml: "cluster-domain: k.example\ntls-san: lb.k.example\n"}}
  outcome: fixed
  coredns: {lb.k.example: [198.51.100.53]}
  outputs: {changes/configmap.kube-system.coredns-custom.yaml: noloop.server}

rke2-keeps-the-operators-values:
  vars: {upstream_dns_servers: [203.0.113.53]}
  hosts:
    cp1: {is: [debian, unbound], files: {/etc/rancher/rke2/config.yaml: "token: SECRET-token\n"}}
  manifests:
    - apiVersion: helm.cattle.io/v1
      kind: HelmChartConfig
      metadata: {name: rke2-coredns, namespace: kube-system}
      spec: {valuesContent: "replicaCount: 3\n"}
  outcome: fixed
  coredns: {example.com: [203.0.113.53]}
  outputs: {changes/helmchartconfig.kube-system.rke2-coredns.yaml: "replicaCount: 3"}

kubespray-behind-network-managers-dnsmasq:
  hosts:
    cp1: {is: [rocky, nm-dnsmasq], dns_after_install: [169.254.25.10, 198.51.100.53, 127.0.0.1]}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, moment: installed}]
  pods: {cp1: [198.51.100.53]}

kubespray-drops-the-hosts-servers:
  vars: {disable_host_nameservers: true, upstream_dns_servers: [198.51.100.53]}
  hosts: &fresh-plain
    cp1: {is: [debian, plain]}
  outcome: refused
  finds: [{code: bootstrap-deadlock, says: [disable_host_nameservers]}]

kubespray-operator-names-the-stub:
  vars: {kube_resolv_conf: /etc/resolv.conf, resolvconf_mode: none}
  hosts:
    cp1: {is: [debian, resolved]}
  outcome: refused
  finds: [{code: forward-loop, says: [kube_resolv_conf]}]

kubespray-ignores-the-file-on-ubuntu:
  vars: {kube_resolv_conf: /etc/resolv.conf, resolvconf_mode: none}
  hosts:
    cp1: {is: [ubuntu, resolved]}
  outcome: unchanged
  finds: [{code: setting-ignored, says: [kube_resolv_conf]}]

kubespray-dual-coredns:
  vars: {dns_mode: coredns_dual, enable_nodelocaldns: false}
  hosts: *fresh-plain
  outcome: fixed
  finds: [{code: forward-loop, says: [10.233.0.3, 10.233.0.4]}]

kubespray-manual-dns:
  vars: {dns_mode: manual, manual_dns_server: 10.233.0.9, enable_nodelocaldns: false}
  hosts: *fresh-plain
  outcome: unchanged

kubespray-kube-router:
  vars:
    upstream_dns_servers: [198.51.100.53]
    kube_network_plugin: kube-router
    apiserver_loadbalancer_domain_name: api.corp.example
  hosts: *fresh-plain
  outcome: fixed
  kubespray: {kube_router_dns_policy: Default}

kubespray-air-gap:
  vars: {noloop_air_gapped: true}
  hosts:
    cp1: {is: [debian, plain], dns: [], dns_after_install: [169.254.25.10]}
  outcome: fixed
  coredns: {example.com: none, a.b.svc.cluster.local: cluster}
  node_cache: {example.com: none}

kubespray-unshadow:
  vars: {dns_domain: k.example, noloop_unshadow: true, apiserver_loadbalancer_domain_name: lb.k.example}
  hosts: *fresh-plain
  outcome: fixed
  coredns: {lb.k.example: [198.51.100.53], a.b.svc.k.example: cluster}

kubespray-deployed-on-two-sites:
  hosts:
    cp1:
      is: [ubuntu, resolved, kubespray]
      dns: [169.254.25.10, 198.51.100.53]
      resolv_conf: /run/systemd/resolve/resolv.conf
    w1: {is: [rocky, nm, kubespray], dns: [169.254.25.10, 203.0.113.53]}
  outcome: fixed
  pods: {cp1: [198.51.100.53], w1: [203.0.113.53]}
  written:
    cp1/etc/kubernetes/kubelet.env: --resolv-conf=/etc/kubernetes/noloop-resolv.conf
    w1/etc/kubernetes/kubelet-config.yaml: 'resolvConf: "/etc/kubernetes/noloop-resolv.conf"'

kubespray-exported-pin-has-drifted:
  vars: {upstream_dns_servers: [203.0.113.1], noloop_exported_upstream_dns_servers: [203.0.113.1]}
  hosts: *fresh-plain
  outcome: fixed
  finds: [{code: upstream-drift, says: [203.0.113.1]}]
  kubespray: {upstream_dns_servers: [198.51.100.53]}

k3s-air-gap:
  story: k3s keeps its forward, which needs a file with a server in order to start, but no name reaches it.
  vars: {noloop_air_gapped: true}
  hosts:
    cp1: {is: [debian, plain], dns: [], files: {/etc/rancher/k3s/config.yaml: "token: SECRET-token\n"}}
  outcome: fixed
  pods: {cp1: [10.43.0.10]}
  coredns: {example.com: none, a.b.svc.cluster.local: cluster}
  outputs: {changes/configmap.kube-system.coredns-custom.yaml: noloop.override}

unknown-daemon-on-the-nodes-address:
  hosts:
    cp1: {is: [debian, plain, kubeadm], dns: [192.0.2.11]}
  outcome: unchanged
  finds: [{code: not-inspected, says: [own address]}]

kubespray-nameservers-join-the-upstreams:
  vars: {nameservers: [203.0.113.53]}
  hosts:
    cp1: {is: [debian, plain], dns_after_install: [169.254.25.10, 203.0.113.53, 198.51.100.53]}
  outcome: fixed
  coredns: {example.com: [203.0.113.53, 198.51.100.53]}

kubespray-nameservers-replace-the-upstreams:
  vars: {nameservers: [203.0.113.53], disable_host_nameservers: true}
  hosts:
    cp1: {is: [rocky, nm], dns_after_install: [169.254.25.10, 203.0.113.53]}
  outcome: fixed
  kubespray: {upstream_dns_servers: [203.0.113.53]}

kubespray-searchdomains-reach-our-file:
  vars: {searchdomains: [apps.example]}
  hosts:
    cp1: {is: [debian, plain]}
    w1: {is: [debian, plain], dns: [203.0.113.53]}
  outcome: fixed
  search: {w1: [corp.example, apps.example]}

kubespray-one-workers-upstreams-are-not-replaced:
  hosts:
    cp1: {is: [debian, plain]}
    w1: {is: [debian, plain], vars: {upstream_dns_servers: [203.0.113.53]}}
  outcome: fixed
  kubespray: {upstream_dns_servers: null}
  pods: {cp1: [198.51.100.53], w1: [203.0.113.53]}

kubespray-supersedes-the-lease-behind-resolved:
  from: kubespray#9948
  hosts:
    cp1:
      is: [ubuntu, resolved]
      files:
        /run/dhclient.eth0.pid: "612\n"
        /var/lib/dhcp/dhclient.eth0.leases: "lease {\n  option domain-name-servers 198.51.100.53;\n}\n"
  outcome: fixed
  finds: [{code: forward-loop, says: [127.0.0.53]}, {code: bootstrap-deadlock, moment: installed}]
  pods: {cp1: [198.51.100.53]}

kubespray-fresh-nodes-and-a-given-occm:
  vars: {upstream_dns_servers: [198.51.100.53], cloud_provider: external, external_cloud_provider: openstack}
  hosts:
    cp1: {is: [rocky, nm]}
  manifests:
    - {object: occm, dns_policy: ClusterFirstWithHostNet, auth_url: "https://keystone.cloud.example:5000/v3"}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [keystone.cloud.example]}]
  occm: Default
