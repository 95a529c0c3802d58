---
# What RKE2 and k3s do by their source: the order of their settings, their versions, and server/manifests.

drop-in-cures-beside-another-kubelet-arg:
  hosts:
    cp1:
      is: [ubuntu, resolved]
      files:
        /etc/systemd/system/k3s.service: "[Service]\nExecStart=/usr/local/bin/k3s server --kubelet-arg=cluster-domain=cluster.local\n"
        /etc/rancher/k3s/config.yaml: "kubelet-arg: [resolv-conf=/etc/resolv.conf]\n"
  outcome: fixed
  pods: {cp1: [198.51.100.53]}

kubelet-arg-on-the-command-line-comes-last:
  hosts:
    cp1:
      is: [ubuntu, resolved]
      files:
        /etc/systemd/system/k3s.service: "[Service]\nExecStart=/usr/local/bin/k3s server --kubelet-arg=resolv-conf=/etc/resolv.conf\n"
        /etc/rancher/k3s/config.yaml: "kubelet-arg: [resolv-conf=/run/systemd/resolve/resolv.conf]\n"
  outcome: refused
  finds: [{code: forward-loop}, {code: change-blocked}]

names-of-the-file-and-the-command-line-both-count:
  hosts:
    cp1:
      is: [debian, plain]
      files:
        /etc/systemd/system/k3s.service: "[Service]\nExecStart=/usr/local/bin/k3s server --tls-san=api.other.example\n"
        /etc/rancher/k3s/config.yaml: "cluster-domain: k.example\ntls-san: [lb.k.example]\n"
  steps: [{play: audit, finds: [{code: domain-shadowed, says: [lb.k.example]}]}]

kubelet-config-loses-before-1-32:
  hosts: &kubelet-config
    cp1:
      is: [ubuntu, resolved]
      files:
        /etc/rancher/k3s/config.yaml: "kubelet-arg: [config=/etc/rancher/k3s/kubelet.yaml]\n"
        /etc/rancher/k3s/kubelet.yaml: "kind: KubeletConfiguration\nresolvConf: /etc/resolv.conf\n"
  manifests:
    - &old-node {apiVersion: v1, kind: Node, metadata: {name: cp1}, status: {nodeInfo: {kubeletVersion: v1.31.4+k3s1}}}
  outcome: unchanged
  finds: [{code: setting-ignored, says: ["1.32"]}]
  paths: {cp1: /run/systemd/resolve/resolv.conf}

kubelet-config-wins-from-1-32:
  hosts: *kubelet-config
  manifests:
    - &new-node {apiVersion: v1, kind: Node, metadata: {name: cp1}, status: {nodeInfo: {kubeletVersion: v1.33.4+k3s1}}}
  outcome: fixed
  finds: [{code: forward-loop}]

old-node-rejects-the-metadata-resolver:
  hosts:
    cp1: {is: [debian, plain, k3s], dns: [169.254.169.254]}
  manifests: [*old-node]
  outcome: fixed
  finds: [{code: resolv-conf-unusable, says: [8.8.8.8]}]
  pods: {cp1: [169.254.169.254]}

generated-file-shows-an-old-version:
  hosts: &generated
    cp1:
      is: [debian, plain, k3s]
      dns: [169.254.169.254]
      files: {/var/lib/rancher/k3s/agent/etc/resolv.conf: "nameserver 8.8.8.8\n"}
  outcome: fixed
  finds: [{code: resolv-conf-unusable}]

generated-file-is-older-than-the-node:
  hosts: *generated
  manifests: [*new-node]
  outcome: unchanged

generated-file-is-out-of-use:
  hosts:
    cp1:
      is: [debian, plain, k3s]
      dns: [169.254.169.254]
      files:
        /var/lib/rancher/k3s/agent/etc/resolv.conf: "nameserver 8.8.8.8\n"
        /var/lib/rancher/k3s/agent/etc/kubelet.conf.d/00-k3s-defaults.conf: "resolvConf: /etc/resolv.conf\n"
  outcome: unchanged

values-beat-values-content:
  hosts: &rke2
    cp1: {is: [debian, plain, rke2]}
  manifests:
    - &config
      apiVersion: helm.cattle.io/v1
      kind: HelmChartConfig
      metadata: {name: rke2-coredns, namespace: kube-system}
      spec:
        valuesContent: &good "servers: [{port: 53, plugins: [{name: kubernetes, parameters: ip6.arpa}, {name: forward, parameters: . /etc/resolv.conf}]}]"
        values: &looping
          servers: [{port: 53, plugins: [{name: kubernetes, parameters: ip6.arpa}, {name: forward, parameters: . 10.43.0.10}]}]
  outcome: fixed
  finds: [{code: forward-loop}]
  outputs: {"changes/helmchartconfig.*": ["  values:\n    servers:", 198.51.100.53]}

secret-beats-values:
  hosts: *rke2
  manifests:
    - {<<: *config, spec: {values: *looping, valuesSecrets: &secrets [{name: dns, keys: [a.yaml]}]}}
    - &secret {apiVersion: v1, kind: Secret, metadata: {name: dns, namespace: kube-system}, stringData: {a.yaml: *good}}
  outcome: unchanged
  lacks: [not-inspected]

secret-in-a-deep-folder-holds-the-loop:
  hosts:
    cp1:
      is: [debian, plain, rke2]
      files:
        /var/lib/rancher/rke2/server/manifests/dns.yaml: {<<: *config, spec: {valuesSecrets: *secrets}}
        /var/lib/rancher/rke2/server/manifests/a/b/secret.yaml:
          <<: *secret
          stringData:
            a.yaml: |
              env: [{name: PASSWORD, value: SECRET-etcd}]
              servers: [{port: 53, plugins: [{name: kubernetes, parameters: ip6.arpa}, {name: forward, parameters: . 10.43.0.10}]}]
  outcome: refused
  finds: [{code: forward-loop}, {code: change-blocked, says: [Secret kube-system/dns]}]

secret-was-not-given:
  hosts: *rke2
  manifests: [{<<: *config, spec: {valuesSecrets: *secrets}}]
  outcome: unchanged
  verdict: incomplete
  finds: [{code: not-inspected, says: [Secret kube-system/dns]}]

tolerations-without-the-clouds:
  hosts: *rke2
  manifests:
    - {<<: *config, spec: {values: {tolerations: [{key: other, operator: Exists}]}}}
    - {object: occm, auth_url: "https://keystone.corp.example:5000/v3", dns_policy: ClusterFirstWithHostNet}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, severity: error}]

file-brings-the-loop-back:
  story: The live HelmChartConfig was mended, and the file that it came from was not.
  live: true
  hosts:
    cp1:
      is: [debian, plain, rke2]
      files:
        /var/lib/rancher/rke2/server/manifests/dns.yaml: {<<: *config, spec: {values: *looping}}
  manifests:
    - {<<: *config, spec: {valuesContent: *good}}
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: rke2-coredns-rke2-coredns, namespace: kube-system}
      data: {Corefile: &stock ".:53 {\n    kubernetes cluster.local\n    forward . /etc/resolv.conf\n}\nimport /etc/coredns/custom/*.server\n"}
  outcome: refused
  finds: [{code: forward-loop, moment: installed, says: [server/manifests/dns.yaml]}]

k3s-undoes-a-pinned-forward:
  live: true
  hosts:
    cp1:
      is: [ubuntu, resolved]
      files: {/etc/rancher/k3s/config.yaml: &stub "resolv-conf: /etc/resolv.conf\n"}
  manifests:
    - &pinned
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: coredns
        namespace: kube-system
        annotations: &addon {objectset.rio.cattle.io/owner-gvk: "k3s.cattle.io/v1, Kind=Addon", objectset.rio.cattle.io/owner-name: coredns}
      data: {Corefile: ".:53 {\n    kubernetes cluster.local\n    forward . 198.51.100.53\n}\n"}
  outcome: fixed
  finds: [{code: forward-loop, moment: installed}]
  pods: {cp1: [198.51.100.53]}

skipped-manifest-leaves-the-pinned-forward:
  live: true
  hosts:
    cp1:
      is: [ubuntu, resolved]
      files: {/etc/rancher/k3s/config.yaml: *stub, /var/lib/rancher/k3s/server/manifests/coredns.yaml.skip: ""}
  manifests: [*pinned]
  lacks: [forward-loop]
  outcome: [unchanged, fixed]

k3s-gets-its-stock-forward-back:
  live: true
  hosts: &k3s
    cp1: {is: [debian, plain, k3s]}
  manifests: [{<<: *pinned, data: {Corefile: ".:53 {\n    kubernetes cluster.local\n    forward . 10.43.0.10\n}\n"}}]
  outcome: fixed
  coredns: {example.com: [198.51.100.53]}

file-owns-coredns-custom:
  live: true
  vars: {coredns_external_zones: [{zones: [lab.example], nameservers: [203.0.113.53]}]}
  hosts:
    cp1:
      is: [debian, plain, k3s]
      files:
        /var/lib/rancher/k3s/server/manifests/custom.yaml: &custom
          {apiVersion: v1, kind: ConfigMap, metadata: {name: coredns-custom, namespace: kube-system}, data: {a.override: log}}
  manifests: [{<<: *pinned, data: {Corefile: *stock}}, *custom]
  outcome: refused
  finds: [{code: change-blocked, says: [server/manifests/custom.yaml]}]

addon-owns-the-cloud-controller:
  live: true
  vars: {cloud_provider: external}
  hosts: *k3s
  manifests:
    - {<<: *pinned, data: {Corefile: *stock}}
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: openstack-cloud-controller-manager
        namespace: kube-system
        annotations: {<<: *addon, objectset.rio.cattle.io/owner-name: occm}
      spec: {template: {spec: {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet, tolerations: [{operator: Exists}]}}}
  outcome: refused
  finds: [{code: change-blocked, says: [occm, server/manifests]}]
