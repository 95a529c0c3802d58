---
# Files and variables as people really save and type them.

resolv-conf-from-windows:
  hosts:
    cp1:
      is: [debian, kubeadm]
      files:
        /etc/resolv.conf: "; réseau\r\n\r\nnameserver\t127.0.0.1 # cache\r\n  nameserver   198.51.100.53\r\nsearch corp.example\r\n"
  outcome: fixed
  pods: {cp1: [198.51.100.53]}
  search: {cp1: [corp.example]}

template-marks-in-a-host-file:
  story: Text from a node stays text.
  hosts:
    cp1:
      is: [debian, kubeadm]
      files:
        /etc/resolv.conf: "# {{ ansible_managed }} {% if %}\nnameserver 127.0.0.1\nnameserver {{ dns_server }}\nnameserver 198.51.100.53\n"
  outcome: fixed
  pods: {cp1: [198.51.100.53]}

upstreams-as-one-string:
  story: What `-e upstream_dns_servers=a,b` gives.
  vars: {upstream_dns_servers: "203.0.113.53, 203.0.113.54"}
  hosts:
    cp1: {is: [debian, unbound, kubeadm]}
  outcome: fixed
  coredns: {example.com: [203.0.113.53, 203.0.113.54]}

booleans-as-strings:
  story: What an INI inventory gives.
  vars: {enable_nodelocaldns: "False"}
  hosts:
    cp1: {is: [debian, plain], dns_after_install: [10.233.0.3, 198.51.100.53]}
  outcome: fixed
  finds: [{code: forward-loop, says: [10.233.0.3]}]
  coredns: {example.com: [198.51.100.53]}

mistyped-address:
  vars: {upstream_dns_servers: [198.51.100.533]}
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm]}
  outcome: refused
  finds: [{code: invalid-input, says: [upstream_dns_servers, 198.51.100.533]}]

corefile-with-an-open-brace:
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm]}
  manifests:
    - {object: coredns, corefile: ".:53 {\n    forward . 198.51.100.53 {\n    cache 30\n}\n"}
  outcome: refused
  finds: [{code: invalid-input, says: [Corefile, line]}]

broken-kubelet-config:
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm]}
    w1:
      is: [ubuntu, resolved, kubeadm]
      files: {/var/lib/kubelet/config.yaml: "kind: KubeletConfiguration\nclusterDNS: [10.96.0.10\nresolvConf: /etc/resolv.conf\n"}
  outcome: refused
  finds: [{code: invalid-input, hosts: [w1], says: [/var/lib/kubelet/config.yaml]}]

resolv-conf-links-to-itself:
  hosts:
    cp1: {is: [rocky, nm, kubeadm], files: {/etc/resolv.conf: -> resolv.conf}}
  outcome: fixed
  finds: [{code: resolv-conf-unusable}]
  pods: {cp1: [198.51.100.53]}

kubectl-list-saved-by-powershell:
  story: UTF-16 with a byte order mark, CRLF, and the objects inside a List.
  hosts:
    cp1: {is: [debian, plain, kubeadm]}
  manifests:
    - encoding: utf-16
      text: "apiVersion: v1\r\nkind: List\r\nitems:\r\n\
        - apiVersion: v1\r\n  kind: ConfigMap\r\n  metadata: {name: coredns, namespace: kube-system}\r\n\
        \  data:\r\n    Corefile: |\r\n      .:53 {\r\n          kubernetes cluster.local\r\n          forward . 10.96.0.10\r\n      }\r\n"
  outcome: fixed
  finds: [{code: forward-loop}]
  coredns: {example.com: [198.51.100.53]}

helm-output-with-empty-documents:
  vars: {noloop_installer: kubeadm, cloud_provider: external, external_cloud_provider: openstack}
  hosts:
    cp1: {is: [rocky, nm]}
  manifests:
    - text: "---\n# Source: chart/templates/servicemonitor.yaml\n---\n---\n"
    - {object: occm, dns_policy: ClusterFirstWithHostNet, auth_url: '"https://Keystone.Cloud.Example:5000/v3"'}
  outcome: fixed
  finds: [{code: bootstrap-deadlock, says: [keystone.cloud.example]}]
  occm: Default

unreachable-node:
  hosts:
    cp1: {is: [ubuntu, resolved, kubeadm]}
    w1: {is: [ubuntu, resolved, kubeadm], vars: {ansible_connection: ssh, ansible_host: 127.0.0.1, ansible_port: 1}}
  outcome: refused
  finds: [{code: not-inspected, hosts: [w1]}]
