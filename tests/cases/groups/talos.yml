---
# Talos's machine configurations and patches, with no node to read.

generated-configuration:
  manifests:
    - &whole
      version: v1alpha1
      machine: &machine
        type: controlplane
        token: SECRET-machine
        ca: {key: U0VDUkVULWtleQ==}
        network: {nameservers: [198.51.100.53], extraHostEntries: [{ip: 192.0.2.9, aliases: [api.corp.example]}]}
        features: {hostDNS: {enabled: true, forwardKubeDNSToHost: true}}
      cluster:
        secret: SECRET-cluster
        controlPlane: {endpoint: "https://api.corp.example:6443"}
        network: {dnsDomain: k8s.example, serviceSubnets: [10.50.0.0/16]}
  outcome: unchanged
  lacks: [cluster-dns-mismatch, lost-at-next-run]
  explain:
    - {name: example.org, end: upstream, servers: [198.51.100.53]}
    - {name: kubernetes.default.svc.k8s.example., end: service}
    - {name: api.corp.example, from: node, end: static}

name-server-is-the-clusters-own:
  manifests:
    - *whole
    - {machine: {network: {nameservers: [10.50.0.10]}}}
  outcome: refused
  finds: [{code: forward-loop}]
  outputs: {changes/talos*: ["nameservers:\n    - 198.51.100.53\n", in the place of the list]}

resolver-document-names-only-the-cluster:
  vars: {upstream_dns_servers: [203.0.113.53]}
  manifests:
    - text: |
        cluster:
          network: {serviceSubnets: [10.96.0.0/12]}
        ---
        apiVersion: v1alpha1
        kind: ResolverConfig
        nameservers:
          - address: 10.96.0.10
        hostDNS: {enabled: false}
  outcome: refused
  finds: [{code: forward-loop}, {code: bootstrap-deadlock}]
  outputs: {changes/talos*: ["kind: ResolverConfig", "- address: 203.0.113.53", line 6]}

own-coredns-has-another-address:
  manifests:
    - &corefile {object: coredns, corefile: ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"}
    - &service {apiVersion: v1, kind: Service, metadata: {name: kube-dns}, spec: {clusterIP: 10.43.0.53}}
    - &own {cluster: {coreDNS: {disabled: true}, network: {serviceSubnets: [10.43.0.0/16]}}}
  outcome: refused
  finds: [{code: cluster-dns-mismatch, says: [10.43.0.10, 10.43.0.53, machine configuration]}]
  outputs: {changes/talos*: "machine:\n  kubelet:\n    clusterDNS:\n    - 10.43.0.53\n"}

json-patch-names-that-address:
  manifests:
    - *corefile
    - *service
    - *own
    - {text: "- {op: add, path: /machine/kubelet/clusterDNS, value: [10.43.0.53]}\n"}
  outcome: unchanged

patch-does-not-show-the-subnet:
  story: The base configuration, which is not given, may set any subnet.
  manifests: [*corefile, *service, {machine: {network: {nameservers: [198.51.100.53]}}}]
  outcome: unchanged

kubelets-miss-the-built-in-coredns:
  manifests: [*whole, {machine: {kubelet: {clusterDNS: [10.50.0.53]}}}]
  outcome: refused
  finds: [{code: cluster-dns-mismatch, says: [10.50.0.53, 10.50.0.10]}]
  outputs: {changes/talos*: "- 10.50.0.10"}

upgrade-puts-the-corefile-back:
  manifests: [*whole, {object: coredns, corefile: ".:53 {\n kubernetes k8s.example\n forward . 203.0.113.53\n}\n"}]
  outcome: unchanged
  finds: [{code: lost-at-next-run, says: [cluster.coreDNS.disabled]}]

built-in-coredns-is-off:
  manifests: [{apiVersion: v1alpha1, kind: KubeCoreDNSConfig, enabled: false}]
  outcome: unchanged
  finds: [{code: not-inspected, says: [no other DNS server]}]

two-clusters-and-an-open-value:
  manifests:
    - *corefile
    - *service
    - *own
    - {cluster: {network: {serviceSubnets: [10.44.0.0/16]}}}
    - {machine: {network: {nameservers: ["${DNS}"]}}}
  outcome: unchanged
  finds: [{code: not-inspected, says: [disagree on cluster.network.serviceSubnets, not filled in]}]

talhelper-gives-each-node-its-patches:
  vars: {noloop_manifests: [talos]}
  files:
    talos/talconfig.yaml: |
      clusterName: home
      endpoint: https://192.0.2.9:6443
      clusterSvcNets: [10.43.0.0/16]
      nodes:
        - {hostname: one, ipAddress: 192.0.2.11, controlPlane: true}
        - {hostname: two, ipAddress: 192.0.2.12, patches: ["@./patches/own.yaml"]}
      patches:
        - |-
          machine:
            network:
              nameservers: [198.51.100.53]
    talos/patches/own.yaml: "machine: {kubelet: {clusterDNS: [10.43.0.11]}}\n"
    talos/patches/unused.yaml: "machine: {network: {nameservers: [10.43.0.10]}}\n"
  outcome: refused
  finds: [{code: cluster-dns-mismatch, hosts: [Talos/two], says: ["own.yaml"]}]
  lacks: [forward-loop]

name-server-is-no-address:
  manifests: [{machine: {network: {nameservers: [dns.corp.example]}}}]
  outcome: refused
  finds: [{code: invalid-input, says: [dns.corp.example]}]

omni-template-names-the-clusters-own-dns:
  manifests:
    - text: |
        kind: Cluster
        name: home
        talos: {version: v1.11.0}
        patches:
          - name: resolver
            inline:
              machine:
                network:
                  nameservers: [198.51.100.53, 10.96.0.10]
        ---
        kind: ControlPlane
        machines: [one]
  outcome: refused
  finds: [{code: forward-loop, says: [line 9 of]}]

encrypted-with-sops:
  manifests: [{<<: *whole, sops: {version: 3.9.0}}, {machine: {network: {nameservers: ["ENC[AES256_GCM,data:AAAA]"]}}}]
  outcome: unchanged
  finds: [{code: not-inspected, says: [nameservers, encrypted]}]
  explain: [{name: kubernetes.default.svc.k8s.example., end: service}]

configuration-is-a-template:
  vars: {noloop_manifests: [talos]}
  files:
    talos/machineconfig.yaml.j2: |
      machine:
        type: {{ ENV.TYPE }}
        token: op://home/talos/SECRET-token
        network:
          nameservers: [{{ ENV.DNS }}]
        kubelet:
          {% if ENV.CONTROLLER %}
          clusterDNS: [10.96.0.11]
          {% else %}
          clusterDNS: [10.96.0.10]
          {% endif %}
  outcome: refused
  finds: [{code: cluster-dns-mismatch, says: [line 8 of]}, {code: not-inspected, says: [nameservers, not filled in]}]

endpoint-is-a-multicast-name:
  manifests: [*whole, {cluster: {controlPlane: {endpoint: "https://talos.local:6443"}}}]
  outcome: unchanged
  finds: [{code: name-unresolved, severity: warning, says: [talos.local, multicast]}]
