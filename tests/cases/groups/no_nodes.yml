# Objects alone: nothing is invented about nodes, subnets or the installer.

upstream-in-the-usual-service-range:
  manifests:
    - {object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . 10.100.0.2 2001:db8::53\n}\n"}
  outcome: unchanged
  verdict: incomplete
  finds: [{code: not-inspected, says: [No node], at_most: 1}]

another-cluster-domain:
  manifests:
    - {object: coredns, corefile: ".:53 {\n  kubernetes k8s.test in-addr.arpa\n  forward . /etc/resolv.conf\n}\n"}
  outcome: unchanged

forward-to-its-own-service:
  manifests:
    - {object: coredns, corefile: ".:53 {\n  kubernetes cluster.local\n  forward . 172.30.0.10\n}\n"}
    - {object: service, name: kube-dns, namespace: kube-system, cluster_ip: 172.30.0.10}
  outcome: fixed
  finds: [{code: forward-loop, hosts: []}]
  outputs: {Corefile: [forward . /etc/resolv.conf]}

cloud-controller-on-cluster-dns:
  manifests:
    - {object: occm, auth_url: "https://keystone.corp.example:5000/v3", dns_policy: ClusterFirstWithHostNet}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [keystone.corp.example]}]
  occm: Default

installer-is-named:
  vars: {noloop_installer: k3s}
  manifests:
    - {object: occm, auth_url: "https://keystone.corp.example:5000/v3", dns_policy: Default}
  outcome: unchanged
  lacks: [resolv-conf-unusable]

kubeconfig-that-leads-nowhere:
  story: Nothing was read, so a nightly job must not pass.
  files: {kubeconfig: "{apiVersion: v1, kind: Config, current-context: gone, contexts: []}"}
  steps:
    - {play: audit, args: [-e, noloop_kubeconfig=kubeconfig], passes: false, finds: [{code: invalid-input, says: [gone]}]}
