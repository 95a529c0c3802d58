---
# Ports, files that a boot rewrites, and zones that only the node routes.

dnsmasq-binds-every-address:
  vars: &kubespray {upstream_dns_servers: [198.51.100.53], resolvconf_mode: none}
  hosts:
    cp1: {is: [debian, dnsmasq], files: {/etc/dnsmasq.d/own.conf: "listen-address=127.0.0.1\n"}}
    worker: {is: [debian, plain]}
  outcome: refused
  finds: [{code: port-conflict, severity: error, hosts: [cp1], moment: installed, at_most: 1, says: [bind-interfaces]}]

dnsmasq-binds-only-its-own-addresses:
  vars: *kubespray
  hosts:
    cp1:
      is: [debian, dnsmasq]
      files: {/etc/dnsmasq.d/own.conf: "bind-interfaces\n", /etc/resolv.conf: "nameserver 198.51.100.53\n"}
  outcome: unchanged
  lacks: [port-conflict]

dnsmasq-without-a-node-cache:
  vars: {enable_nodelocaldns: false, resolvconf_mode: none}
  hosts:
    cp1: {is: [debian, dnsmasq], files: {/etc/resolv.conf: "nameserver 198.51.100.53\n"}}
  outcome: unchanged
  lacks: [port-conflict]

unbound-does-not-share-its-port:
  vars: *kubespray
  hosts:
    cp1:
      is: [debian, unbound]
      files: {/etc/unbound/unbound.conf.d/local.conf: "server:\n  interface: 0.0.0.0\n  so-reuseport: no\n"}
  steps: [{play: audit, passes: false, finds: [{code: port-conflict, says: [unbound, 169.254.25.10]}]}]

cache-binds-the-stubs-address-too:
  hosts:
    cp1: &resolved {is: [ubuntu, resolved, kubeadm], resolv_conf: /run/systemd/resolve/resolv.conf}
  manifests:
    - &coredns {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"}
    - {object: node-cache, corefile: ".:53 {\n bind 0.0.0.0\n forward . 10.96.0.10\n}\n"}
  steps: [{play: audit, passes: false, finds: [{code: port-conflict, moment: now, says: [systemd-resolved, 127.0.0.53]}]}]

daemon-set-has-the-health-port:
  hosts: &cached
    cp1:
      is: [debian, plain, kubeadm]
      files:
        /var/lib/kubelet/config.yaml: "kind: KubeletConfiguration\nclusterDNS: [169.254.20.10]\nclusterDomain: cluster.local\n"
  manifests:
    - *coredns
    - &cache
      object: node-cache
      corefile: |
        cluster.local:53 {
            bind 169.254.20.10
            forward . 10.96.0.10
            health 169.254.20.10:8080
        }
        .:53 {
            bind 169.254.20.10
            forward . /etc/resolv.conf
        }
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: kured, namespace: kube-system}
      spec: {template: {spec: {hostNetwork: true, containers: &ports [{name: it, ports: [{containerPort: 8080}]}]}}}
  explain: [{name: example.org., end: timeout}]
  steps: [{play: audit, passes: false, finds: [{code: port-conflict, severity: error, says: [kured, 8080, health]}]}]

deployment-may-have-the-health-port:
  hosts: *cached
  manifests:
    - *coredns
    - *cache
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: proxy, namespace: edge}
      spec: {template: {spec: {hostNetwork: true, containers: *ports}}}
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: on-the-pod-network, namespace: edge}
      spec: {template: {spec: {containers: *ports}}}
  steps: [{play: audit, passes: true, finds: [{code: port-conflict, severity: warning, at_most: 1, says: [edge/proxy]}]}]

boot-takes-the-api-name-away:
  hosts:
    cp1:
      <<: *resolved
      files: &cloud
        /etc/hosts: "127.0.0.1 localhost\n192.0.2.11 cp1\n192.0.2.9 api.site.local api.corp.example\n"
        /etc/cloud/cloud.cfg: "manage_etc_hosts: false\ncloud_init_modules:\n# hosts\n - update-etc-hosts\n"
        /var/lib/cloud/instance/cloud-config.txt: "password: SECRET-cloud\r\nmanage_etc_hosts: True\r\n"
        /etc/cloud/templates/hosts.debian.tmpl: "## template:jinja\n127.0.1.1 {{ fqdn }} {{hostname}}\n127.0.0.1 localhost\n"
  manifests: &site-local
    - {apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration, controlPlaneEndpoint: "api.site.local:6443"}
  explain:
    - {name: api.site.local, from: node/cp1, end: static}
    - {name: api.site.local, from: node/cp1, moment: cold-start, end: servfail}
  steps:
    - play: audit
      passes: false
      finds: [{code: name-unresolved, severity: error, moment: cold-start, says: [cloud-config.txt, hosts.debian.tmpl]}]

outside-dns-may-have-the-lost-name:
  hosts:
    cp1: {<<: *resolved, files: *cloud}
  manifests:
    - apiVersion: kubeadm.k8s.io/v1beta4
      kind: JoinConfiguration
      discovery: {bootstrapToken: {apiServerEndpoint: "api.corp.example:6443", token: SECRET-join}}
  steps: [{play: audit, passes: true, finds: [{code: name-unresolved, severity: warning, says: [api.corp.example]}]}]

boot-keeps-the-api-name:
  hosts:
    cp1:
      <<: *resolved
      files: {<<: *cloud, /etc/cloud/templates/hosts.debian.tmpl: "127.0.0.1 localhost\n192.0.2.9 api.site.local\n"}
    cp2: {<<: *resolved, files: {<<: *cloud, /etc/cloud/cloud-init.disabled: ""}}
    cp3: {<<: *resolved, files: {<<: *cloud, /var/lib/cloud/instance/cloud-config.txt: "manage_etc_hosts: localhost\n"}}
    cp4: {<<: *resolved, files: {<<: *cloud, /etc/cloud/cloud.cfg.d/own.cfg: "cloud_init_modules: [ssh]\n"}}
  manifests: *site-local
  outcome: unchanged
  lacks: [name-unresolved]

resolved-is-masked-and-still-runs:
  hosts:
    cp1: {<<: *resolved, files: {/etc/systemd/system/systemd-resolved.service: "-> /dev/null"}}
  manifests: [*coredns]
  outcome: fixed
  finds: [{code: resolv-conf-unusable, moment: cold-start, says: [masked, no pod can start, resolves no name]}]
  paths: {cp1: /etc/kubernetes/noloop-resolv.conf}

file-is-a-link-into-run:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      resolv_conf: /etc/pods.conf
      files: {/etc/pods.conf: "-> /run/own/resolv.conf", /run/own/resolv.conf: "nameserver 198.51.100.53\n"}
  manifests: [*coredns]
  outcome: unchanged
  finds: [{code: not-inspected, moment: cold-start, says: [/etc/pods.conf]}]

zone-goes-to-one-of-the-default-servers:
  hosts: &routing
    cp1:
      <<: *resolved
      dns: [203.0.113.53, 198.51.100.53]
      files: {/etc/systemd/resolved.conf.d/lab.conf: "[Resolve]\nDNS=203.0.113.53\nDomains=~lab.example\n"}
  manifests: [*coredns]
  outcome: unchanged
  finds: [{code: split-dns, says: ["zones: [lab.example], nameservers: [203.0.113.53]"]}]

pods-route-that-zone-too:
  hosts: *routing
  manifests:
    - object: coredns
      corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\nlab.example {\n forward . 203.0.113.53\n}\n"
  outcome: unchanged
  lacks: [split-dns]

cache-bypasses-upstreams-and-refusals:
  hosts: *cached
  manifests:
    - &particular
      object: coredns
      corefile: |
        .:53 {
            template ANY ANY ads.example {
                rcode NXDOMAIN
            }
            kubernetes cluster.local
            forward . 203.0.113.53
        }
        lab.example {
            forward . 203.0.113.54
        }
    - *cache
  outcome: unchanged
  finds: &bypassed [{code: setting-ignored, says: [ads.example, lab.example, "don't go to 203.0.113.53"]}]

cache-bypasses-them-on-unread-nodes:
  manifests:
    - *particular
    - *cache
    - {apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, clusterDNS: [169.254.20.10]}
  outcome: unchanged
  finds: *bypassed

cache-asks-coredns-for-everything:
  hosts: *cached
  manifests: [*particular, {object: node-cache, corefile: ".:53 {\n bind 169.254.20.10\n forward . 10.96.0.10\n}\n"}]
  outcome: unchanged
  lacks: [setting-ignored]

static-pod-has-the-health-port:
  hosts:
    cp1:
      is: [debian, plain, kubeadm]
      files:
        /etc/kubernetes/manifests/check.yaml: |
          apiVersion: v1
          kind: Pod
          metadata: {name: check, namespace: kube-system}
          spec: {hostNetwork: true, containers: [{name: it, image: check, ports: [{containerPort: 8080}]}]}
    worker: {is: [debian, plain, kubeadm]}
  manifests: [*coredns, *cache]
  steps: [{play: audit, passes: false, finds: [{code: port-conflict, hosts: [cp1], says: [manifests/check.yaml]}]}]
