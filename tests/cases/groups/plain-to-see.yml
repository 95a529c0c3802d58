---
# Installers and faults that show without a node that is set up.

k3s-imports-its-custom-config-map:
  manifests:
    - &custom
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: coredns-custom, namespace: kube-system}
      data: {lab.server: "lab.example {\n forward . 203.0.113.53\n}\n"}
  outcome: unchanged
  explain: [{name: wiki.lab.example, end: upstream, servers: [203.0.113.53]}]

custom-config-map-repeats-the-root-block:
  manifests: [{<<: *custom, data: {all.server: ".:53 {\n forward . 203.0.113.53\n}\n"}}]
  outcome: refused
  finds: [{code: corefile-broken, says: [all.server]}]

inventory-is-meant-for-k3s:
  story: Kubespray would add a node cache, whose port dnsmasq has. k3s would fall back to a public resolver.
  vars: {k3s_version: v1.33.4+k3s1}
  hosts:
    cp1: {is: [debian, dnsmasq]}
  steps: [{play: audit, lacks: [port-conflict], finds: [{code: resolv-conf-unusable, says: [k3s]}]}]

subnet-has-no-name-servers:
  manifests:
    - &cloud
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: OpenStackCluster
      metadata: {name: tenant, namespace: fleet}
      spec: {managedSubnets: [{cidr: 10.6.0.0/24}]}
  outcome: unchanged
  finds: [{code: no-upstream, severity: warning, says: [fleet/tenant, dnsNameservers]}]

subnet-is-not-the-providers:
  manifests: [{<<: *cloud, spec: {subnets: [{filter: {name: given}}]}}]
  outcome: unchanged
  lacks: [no-upstream]
