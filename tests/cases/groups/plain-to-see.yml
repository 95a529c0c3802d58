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

azimuths-cloud-controller-asks-cluster-dns:
  manifests:
    - &azimuth
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: tenant, namespace: fleet}
      spec:
        chart: &chart {spec: {chart: openstack-cluster, version: 0.14.1, sourceRef: {kind: HelmRepository, name: capi}}}
        values:
          clusterNetworking: &named {internalNetwork: {dnsNameservers: [198.51.100.53]}}
          addons: {openstack: {ccm: {values: &deadlock {dnsPolicy: ClusterFirstWithHostNet}}}}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [fleet/tenant]}]
  outputs: {changes/helmrelease*: "      openstack:\n        ccm:\n          values:\n            dnsPolicy: Default"}

azimuths-cloud-controller-is-off:
  manifests:
    - <<: *azimuth
      spec:
        chart: *chart
        values: {clusterNetworking: *named, addons: {openstack: {ccm: {enabled: false, values: *deadlock}}}}
  outcome: unchanged
  lacks: [bootstrap-deadlock, no-upstream]

azimuths-node-group-gets-the-stub:
  manifests:
    - <<: *azimuth
      spec:
        chart: *chart
        values:
          nodeGroups:
            - name: md-0
              kubeadmConfigSpec:
                joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {resolv-conf: /run/systemd/resolve/stub-resolv.conf}}}
  outcome: fixed
  finds: [{code: forward-loop}, {code: no-upstream, severity: warning}]
  outputs: {changes/values*: "resolv-conf: /run/systemd/resolve/resolv.conf"}
